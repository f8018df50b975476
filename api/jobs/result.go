package jobs

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"strings"
	"time"

	"pimento/sql/pgerror"
)

// Result is a job and, if it has Succeeded, its file, which stays readable until Close even if it expires.
type Result struct {
	Job
	file *os.File
}

// OpenResult is Get with the job's result.
func (s *Store) OpenResult(owner, id string) (*Result, error) {
	s.mu.Lock() // keeps the file from being swept
	defer s.mu.Unlock()
	e, err := s.find(owner, id)
	if err != nil {
		return nil, err
	}
	r := &Result{Job: e.at(time.Now())}
	if r.Status == Succeeded {
		if r.file, err = os.Open(s.path(id + resultSuffix)); err != nil {
			return nil, readFailure(err)
		}
	}
	return r, nil
}

// Close ends the use of what Schema and Chunk have returned.
func (r *Result) Close() {
	if r.file != nil {
		_ = r.file.Close() // nothing was written
	}
}

// Schema returns what Begin was given.
func (r *Result) Schema() (*io.SectionReader, error) { return r.part(0) }

// Chunk returns a JSON array of rows. A result without rows has an empty chunk 0.
func (r *Result) Chunk(index int64) (*io.SectionReader, error) {
	if r.Rows == 0 {
		return io.NewSectionReader(strings.NewReader("[]"), 0, 2), nil
	}
	return r.part(index + 1)
}

var errDamaged = pgerror.New(pgerror.DataCorrupted, "the file of the query's result is damaged").WithHint("Check the disk, and submit the query again.")

// part reads a part once to check it, so that no damaged byte is sent and none is held in memory.
func (r *Result) part(number int64) (*io.SectionReader, error) {
	var entries [2 * entryBytes]byte // that of the part before, which for the first is zero, and its own
	indexStart, skipped := r.Bytes-(r.Chunks()+1)*entryBytes, entryBytes*(1-min(number, 1))
	if indexStart < 0 {
		return nil, errDamaged
	} else if _, err := r.file.ReadAt(entries[skipped:], indexStart+(number-1)*entryBytes+skipped); err != nil {
		return nil, readFailure(err)
	}
	start, end := binary.LittleEndian.Uint64(entries[:]), binary.LittleEndian.Uint64(entries[entryBytes:])
	if start >= end || end > uint64(indexStart) {
		return nil, errDamaged
	}
	part, checksum := io.NewSectionReader(r.file, int64(start), int64(end-start)), crc32.New(castagnoli)
	if _, err := io.CopyN(checksum, part, part.Size()); err != nil {
		return nil, readFailure(err)
	} else if checksum.Sum32() != binary.LittleEndian.Uint32(entries[entryBytes+8:]) {
		return nil, errDamaged
	}
	return io.NewSectionReader(part.Outer()), nil
}

func readFailure(err error) error {
	if errors.Is(err, io.EOF) {
		return errDamaged
	}
	return pgerror.New(pgerror.IOError, "could not read the query's result: %w", err)
}
