package memory

import "golang.org/x/sys/unix"

// adviseHuge is only a hint. Go's large objects start on a page.
func adviseHuge(object []byte) { _ = unix.Madvise(object, unix.MADV_HUGEPAGE) }
