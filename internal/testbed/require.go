// Package testbed serves tests that need more than Go: other programs, root,
// or several hosts.
package testbed

import (
	"os"
	"os/exec"
	"testing"
)

// Unavailable skips the test with a reason, or fails it if GOBENCH_REQUIRE_TOOLS=1.
func Unavailable(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("GOBENCH_REQUIRE_TOOLS") == "1" {
		t.Fatalf("GOBENCH_REQUIRE_TOOLS=1, but "+format, args...)
	}
	t.Skipf(format, args...)
}

// Require calls [Unavailable] unless all the programs are installed.
func Require(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			Unavailable(t, "%s is not installed", program)
		}
	}
}

// RequireRoot calls [Unavailable] unless the test runs as root.
func RequireRoot(t testing.TB) {
	t.Helper()
	if os.Geteuid() != 0 {
		Unavailable(t, "this test needs root")
	}
}
