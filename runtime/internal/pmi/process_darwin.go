package pmi

import (
	"errors"
	"os"
)

// macOS has no use for the launcher's process ID, and no launcher there
// leaves the survivors of a failed job running.

func socketCreator(int) int { return 0 }

func processSpace() string { return "" }

func awaitExit(int) bool { return false }

// Nor has it abstract sockets.

func listenLocal(string) (*os.File, error) { return nil, errors.ErrUnsupported }

func acceptLocal(*os.File) (*os.File, error) { return nil, errors.ErrUnsupported }

func dialLocal(string) (*os.File, error) { return nil, errors.ErrUnsupported }

func sameUser(*os.File) bool { return false }
