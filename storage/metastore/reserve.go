package metastore

import (
	"errors"
	"os"
	"syscall"
)

// reserveBytes is room in the WAL for about 250 pages.
const reserveBytes = 1 << 20

// reserve is a file that holds on to some of the disk. Data is removed only
// after a commit says so, and a full disk would otherwise refuse that commit.
type reserve struct {
	path   string
	filled bool
}

func openReserve(path string) reserve {
	info, err := os.Stat(path)
	r := reserve{path: path, filled: err == nil && info.Size() == reserveBytes}
	r.fill()
	return r
}

// fill takes the space if there is any.
func (r *reserve) fill() {
	if r.filled {
		return
	}
	if r.filled = os.WriteFile(r.path, make([]byte, reserveBytes), 0o600) == nil; !r.filled {
		r.release()
	}
}

// release reports whether it gave any space back.
func (r *reserve) release() bool {
	r.filled = false
	return os.Remove(r.path) == nil
}

func lacksSpace(err error) bool {
	return !errors.Is(err, ErrUnknownOutcome) && (errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT))
}

// makesRoom reports whether the change removes segments and adds none.
func (c *Change) makesRoom() bool { return len(c.RemovedSegments) > 0 && len(c.AddedSegments) == 0 }
