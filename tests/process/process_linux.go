package process

import (
	"fmt"
	"os"
	"syscall"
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
