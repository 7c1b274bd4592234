package pmi

import (
	"cmp"
	"fmt"
	"os"
	"time"
)

// HostTimeoutVariable tells launchers and ranks how long a host may be silent.
const HostTimeoutVariable = "GOBENCH_HOST_TIMEOUT"

// HostTimeout checks a chosen timeout or, if that is 0, returns the variable's or the default.
func HostTimeout(chosen time.Duration) (timeout time.Duration, err error) {
	const usual, least = 30 * time.Second, 2 * time.Second // a shorter one would take a busy host for a dead one
	timeout = cmp.Or(chosen, usual)
	if text := os.Getenv(HostTimeoutVariable); chosen == 0 && text != "" {
		if timeout, err = time.ParseDuration(text); err != nil {
			return 0, fmt.Errorf("%s=%s: want a time with a unit, such as 10s or 2m", HostTimeoutVariable, text)
		}
	}
	if timeout < least {
		return 0, fmt.Errorf("the host timeout is %v, and must be at least %v", timeout, least)
	}
	return timeout, nil
}
