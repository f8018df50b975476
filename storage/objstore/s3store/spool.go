package s3store

import (
	"bytes"
	"io"
	"os"
)

// spoolMemory is small because a load has a file open for each of its partitions.
const spoolMemory = 64 << 10

// spool holds one request's body, so that it can be sent again: in memory, or past spoolMemory in a nameless file.
type spool struct {
	dir    string
	memory []byte
	file   *os.File
	size   int64
}

func (s *spool) write(p []byte) (err error) {
	s.size += int64(len(p))
	if s.size <= spoolMemory {
		s.memory = append(s.memory, p...)
		return nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp(s.dir, "cayenne.upload-"); err != nil {
			return err
		} else if err := os.Remove(s.file.Name()); err != nil {
			return err
		} else if _, err := s.file.Write(s.memory); err != nil {
			return err
		}
		s.memory = nil
	}
	_, err = s.file.Write(p)
	return err
}

func (s *spool) reader() io.ReadSeeker {
	if s.file == nil {
		return bytes.NewReader(s.memory)
	}
	return io.NewSectionReader(s.file, 0, s.size)
}

func (s *spool) release() {
	if s.file != nil {
		_ = s.file.Close() // its contents are no longer wanted
	}
}
