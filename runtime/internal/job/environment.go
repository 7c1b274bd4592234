package job

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/gobench/gobench/runtime/internal/pmi"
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
	if settings.HostTimeout, err = pmi.HostTimeout(0); err != nil {
		return env, err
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
