package launch

import (
	"fmt"
	"os"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

const canBind = true

// bindThread confines the calling thread, and the processes that it starts.
func bindThread(cpus []int) error {
	set := unix.NewCPUSet(slices.Max(cpus) + 1)
	for _, cpu := range cpus {
		set.Set(cpu)
	}
	if err := unix.SchedSetaffinityDynamic(0, set); err != nil {
		return fmt.Errorf("binding to %s: %w (the binding none avoids this)", numbered("CPU", cpus), err)
	}
	return nil
}

// processAttributes gives a rank a process group, not a session: the scheduler
// may treat each session apart, and then ranks cannot yield to each other.
func processAttributes(input *os.File) *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Setpgid: true, Pdeathsig: unix.SIGKILL}
	if input != nil {
		// Outside the foreground group, reading the controlling terminal stops
		// a process. One that has given the terminal up can read it.
		_, err := unix.IoctlGetUint32(int(input.Fd()), unix.TIOCGPGRP)
		attributes.Noctty = err == nil
	}
	return attributes
}

// tieGroup has the kernel kill a process group when the other end of the pipe
// closes, as it does however the launcher ends. Nothing is ever written to the
// pipe. This reaches a rank's children, which Pdeathsig does not; where a
// sandbox refuses it, the rank itself still dies.
func tieGroup(lifeline *os.File, group int) {
	fd := lifeline.Fd()
	_, _ = unix.FcntlInt(fd, unix.F_SETOWN, -group)
	_, _ = unix.FcntlInt(fd, unix.F_SETSIG, int(unix.SIGKILL))
	_, _ = unix.FcntlInt(fd, unix.F_SETFL, unix.O_ASYNC)
}

// loginAttributes takes the terminal from ssh, and ends it with the launcher.
func loginAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: unix.SIGTERM}
}
