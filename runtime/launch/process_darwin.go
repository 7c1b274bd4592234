package launch

import (
	"errors"
	"os"
	"syscall"
)

const canBind = false

func bindThread([]int) error { return errors.ErrUnsupported }

// processAttributes gives a rank a session, from which it can read the terminal.
func processAttributes(*os.File) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true}
}

// tieGroup would need F_SETSIG. Without it, only ranks that have started the
// runtime notice that the launcher was killed.
func tieGroup(*os.File, int) {}

// loginAttributes takes the terminal from ssh.
func loginAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
