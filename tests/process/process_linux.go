package process

import (
	"fmt"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// maxrssUnit is the size in bytes of the unit of Rusage.Maxrss.
const maxrssUnit = 1024

// dieWithParent keeps a test that panics or times out from leaving servers behind.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }

// RSS returns the bytes of memory that the running process holds.
func (p *Process) RSS() (int64, error) {
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", p.PID()))
	if err != nil {
		return 0, err
	}
	var mapped, resident int64
	_, err = fmt.Sscan(string(statm), &mapped, &resident)
	return resident * int64(os.Getpagesize()), err
}

// CPUTime returns the processor time that all threads of the running process have used.
func (p *Process) CPUTime() (time.Duration, error) {
	var used unix.Timespec
	err := unix.ClockGettime(int32(^p.PID()<<3|2), &used) // the clock that clock_getcpuclockid names
	return time.Duration(used.Nano()), err
}
