package main

import (
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gobench/gobench/internal/testbed"
)

func TestColdPointsAreLeftOutOnTmpfs(t *testing.T) {
	var system unix.Statfs_t
	if err := unix.Statfs("/dev/shm", &system); err != nil || system.Type != unix.TMPFS_MAGIC {
		testbed.Unavailable(t, "/dev/shm is no tmpfs")
	}
	const args = "--bench write_all --sizes 4KiB --per-rank 64KiB --quick --dir /dev/shm --csv -"
	csv, messages := succeed(t, t.TempDir(), args)
	if !strings.Contains(csv, "warm") || strings.Contains(csv, "cold") || !strings.Contains(messages, "Left out 1 point of io") {
		t.Errorf("got\n%s\n%s", csv, messages)
	}
	if out, err := gobenchIn(t, t.TempDir(), args+" --cache cold").CombinedOutput(); err == nil || !strings.Contains(string(out), "no device to time") {
		t.Errorf("cold points alone gave %v\n%s", err, out)
	}
}
