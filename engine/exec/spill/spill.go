package spill

import (
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"syscall"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
	"pimento/sql/vector/arrowvec"
)

var totalFiles, totalBytes atomic.Uint64

// Totals returns the files that the process has made, and the bytes written to them.
func Totals() (files, bytes uint64) { return totalFiles.Load(), totalBytes.Load() }

// Space is one statement's files. It is safe for concurrent use.
type Space struct {
	// Dir is where files are made; empty means the system's temporary directory.
	Dir   string
	mu    sync.Mutex
	files []*File
	// Written counts the bytes written to all files.
	Written atomic.Int64
}

// NewFile returns an empty file, which takes nothing until it is written.
func (s *Space) NewFile() *File {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files = append(s.files, &File{space: s})
	return s.files[len(s.files)-1]
}

// Close frees every file.
func (s *Space) Close() {
	for _, f := range s.files {
		f.Close()
	}
}

// File is a list of batches. Writes may be concurrent, and so may reads once writing has ended.
type File struct {
	space *Space
	mu    sync.Mutex
	file  *os.File
	// ends[i] is where batch i ends.
	ends []int64
	size int64
}

// Len returns the number of batches.
func (f *File) Len() int { return len(f.ends) }

// Write adds a batch that was built by appends, and so holds no bytes but its own rows'.
func (f *File) Write(batch *vector.Batch) error {
	encoded, err := arrowvec.Marshal(batch)
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil {
		file, err := os.CreateTemp(f.space.Dir, "spill")
		if err != nil {
			return failure("create", err)
		}
		f.file = file
		totalFiles.Add(1)
		if err := os.Remove(file.Name()); err != nil {
			return failure("unlink", err)
		}
	}
	if _, err := f.file.WriteAt(encoded, f.size); err != nil {
		return failure("write to", err)
	}
	f.size += int64(len(encoded))
	f.space.Written.Add(int64(len(encoded)))
	totalBytes.Add(uint64(len(encoded)))
	f.ends = append(f.ends, f.size)
	return nil
}

// Read returns batch i, which the caller owns.
func (f *File) Read(i int) (*vector.Batch, error) {
	var start int64
	if i > 0 {
		start = f.ends[i-1]
	}
	batch, err := arrowvec.Unmarshal(io.NewSectionReader(f.file, start, f.ends[i]-start))
	if err != nil {
		return nil, failure("read from", err)
	}
	return batch, nil
}

// Close frees the file's disk space.
func (f *File) Close() {
	if f.file != nil {
		_ = f.file.Close() // its contents are no longer wanted
		f.file, f.ends = nil, nil
	}
}

func failure(action string, err error) error {
	code := pgerror.IOError
	if errors.Is(err, syscall.ENOSPC) {
		code = pgerror.DiskFull
	}
	return pgerror.New(code, "could not %s temporary file: %w", action, err)
}
