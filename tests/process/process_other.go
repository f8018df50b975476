//go:build !linux

package process

import (
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// maxrssUnit is the size in bytes of the unit of Rusage.Maxrss on macOS.
const maxrssUnit = 1

// dieWithParent does nothing: only Linux ties a process's life to its parent's.
func dieWithParent(*syscall.SysProcAttr) {}

// RSS returns the bytes of memory that the running process holds.
func (p *Process) RSS() (int64, error) {
	output, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(p.PID())).Output()
	if err != nil {
		return 0, err
	}
	var kibibytes int64
	_, err = fmt.Sscan(string(output), &kibibytes)
	return kibibytes << 10, err
}

// CPUTime is measured only on Linux.
func (p *Process) CPUTime() (time.Duration, error) { return 0, errors.ErrUnsupported }
