package io

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

const canEvict = false

func evict(*os.File) error { return errors.ErrUnsupported }

func inMemory(*unix.Statfs_t) bool { return false }
