package cores

import "syscall"

// Yield lets another thread have the core.
func Yield() { _, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0) }
