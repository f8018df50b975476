// Package ranged reads a remote object of known size through requests for its byte ranges.
// A transfer that breaks or stalls resumes where it stopped. A read never ends short: it fails instead.
package ranged

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// maxResumes is how many transfers in a row may break before their first byte.
const maxResumes = 3

// ErrChanged is the error of an object that is no longer the one that was listed.
var ErrChanged = errors.New("the file changed while it was being read")

// Object is one version of a remote object.
type Object struct {
	Size int64
	// Stall is the longest wait for more of a transfer.
	Stall time.Duration
	// Fetch starts a transfer of the bytes from first to last, both included. It
	// does its own retries, and fails with ErrChanged if the version is gone.
	Fetch func(ctx context.Context, first, last int64) (io.ReadCloser, error)
}

// Open reads the object from its start.
func (o Object) Open(ctx context.Context) io.ReadCloser {
	return &stream{object: o, ctx: ctx, end: o.Size}
}

type stream struct {
	object      Object
	ctx         context.Context
	offset, end int64
	body        io.ReadCloser
}

func (s *stream) Read(p []byte) (int, error) {
	if s.offset >= s.end {
		return 0, io.EOF
	} else if len(p) == 0 {
		return 0, nil
	}
	for resumes := 0; ; resumes++ {
		if s.body == nil {
			ctx, cancel := context.WithCancel(s.ctx)
			body, err := s.object.Fetch(ctx, s.offset, s.end-1)
			if err != nil {
				cancel()
				return 0, err
			}
			s.body = Watch(body, s.object.Stall, cancel)
		}
		n, err := s.body.Read(p[:min(int64(len(p)), s.end-s.offset)])
		if s.offset += int64(n); err == nil {
			return n, nil
		}
		_ = s.Close() // the transfer is over, and the offset says how it went
		switch {
		case n > 0:
			return n, nil
		case s.ctx.Err() != nil:
			return 0, context.Cause(s.ctx)
		case resumes == maxResumes:
			// The cause is not wrapped, or a decoder might take it for the file's end.
			return 0, fmt.Errorf("the transfer broke off at byte %d of %d: %s", s.offset, s.object.Size, err.Error())
		}
	}
}

func (s *stream) Close() error {
	body := s.body
	if s.body = nil; body == nil {
		return nil
	}
	return body.Close()
}

// Reader reads an Object at any offset. It is safe for concurrent use.
type Reader struct {
	object Object
	ctx    context.Context
}

// OpenRanges opens the object for reads that ctx governs.
func (o Object) OpenRanges(ctx context.Context) *Reader { return &Reader{o, ctx} }

// ReadAt implements io.ReaderAt with one request.
func (r *Reader) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, fmt.Errorf("cannot read at offset %d", offset)
	}
	s := &stream{object: r.object, ctx: r.ctx, offset: offset, end: min(offset+int64(len(p)), r.object.Size)}
	n, err := io.ReadFull(s, p)
	_ = s.Close() // it has nothing to say about bytes that have arrived
	if err == io.ErrUnexpectedEOF {
		err = io.EOF
	}
	return n, err
}

// Size returns the object's.
func (r *Reader) Size() int64 { return r.object.Size }

// Close does nothing, as no transfer outlives its read.
func (r *Reader) Close() error { return nil }

// Watch returns a body that calls cancel, which must end its transfer, when one read waits
// longer than stall and when it is closed. Time between reads does not count.
func Watch(body io.ReadCloser, stall time.Duration, cancel func()) io.ReadCloser {
	return watched{body, stall, cancel}
}

type watched struct {
	body   io.ReadCloser
	stall  time.Duration
	cancel func()
}

func (w watched) Read(p []byte) (int, error) {
	timer := time.AfterFunc(w.stall, w.cancel)
	n, err := w.body.Read(p)
	if !timer.Stop() && err != nil && err != io.EOF {
		err = fmt.Errorf("no data came for %s (client_timeout)", w.stall)
	}
	return n, err
}

func (w watched) Close() error {
	defer w.cancel()
	return w.body.Close()
}

// ContentRange is the header with which a server answers a request for the bytes from first to last.
func ContentRange(first, last, size int64) string {
	return fmt.Sprintf("bytes %d-%d/%d", first, last, size)
}
