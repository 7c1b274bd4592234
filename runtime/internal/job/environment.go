package job

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/gobench/gobench/runtime/internal/shm"
)

// environment is what a rank's variables say, beside its Settings.
type environment struct {
	host       string
	onlyTCP    bool
	interfaces string
}

func readEnvironment(settings *Settings) (env environment, err error) {
	name, _ := os.Hostname()
	env.host = cmp.Or(os.Getenv("GOBENCH_HOST_NAME"), os.Getenv("SLURMD_NODENAME"), name, "localhost")
	env.interfaces = os.Getenv("GOBENCH_INTERFACES")
	switch text := os.Getenv("GOBENCH_TRANSPORT"); strings.ToLower(text) {
	case "", "auto":
	case "tcp":
		env.onlyTCP = true
	default:
		return env, fmt.Errorf("GOBENCH_TRANSPORT is %q; it must be auto or tcp", text)
	}
	if text := os.Getenv("GOBENCH_HOST_TIMEOUT"); text != "" {
		if settings.HostTimeout, err = time.ParseDuration(text); err != nil || settings.HostTimeout < 2*time.Second {
			return env, fmt.Errorf("GOBENCH_HOST_TIMEOUT is %q; it must be a time such as 30s, and at least 2s", text)
		}
	}
	if text := os.Getenv("GOBENCH_SINGLE_COPY"); text != "" {
		allowed, err := strconv.ParseBool(text)
		if err != nil {
			return env, fmt.Errorf("GOBENCH_SINGLE_COPY is %q; it must be 0 or 1", text)
		}
		if !allowed {
			settings.Access = shm.Access{}
		}
	}
	return env, nil
}
