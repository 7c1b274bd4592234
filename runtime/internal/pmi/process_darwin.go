package pmi

import "net"

// macOS has no use for the launcher's process ID, and no launcher there
// leaves the survivors of a failed job running.

func socketCreator(int) int { return 0 }

func sameUser(*net.UnixConn) bool { return false }

func processSpace() string { return "" }

func awaitExit(int) bool { return false }
