package metastore

import (
	"os"
	"syscall"
)

// syncData leaves out the file's times, whose update would cost the file system a commit of its own.
func syncData(file *os.File) error {
	for {
		if err := syscall.Fdatasync(int(file.Fd())); err != syscall.EINTR {
			return os.NewSyscallError("fdatasync", err)
		}
	}
}
