//go:build !windows

package main

import (
	"errors"
	"syscall"
)

func isClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }

// enableColor reports whether the terminal on standard error takes escape codes.
func enableColor() bool { return true }
