package datafile

import (
	"errors"
	"fmt"
	"io"

	"pimento/storage/cayenne/codec"
	"pimento/storage/objstore"
)

// Objects yields each of the file's objects with its size.
func (f *File) Objects(yield func(objstore.Object, int64) bool) {
	more := yield(f.object, int64(f.Size))
	for i := 0; more && i < len(f.runs); i++ {
		more = yield(f.runs[i].Object, int64(f.runs[i].Size))
	}
}

// Verify checks the size and the checksums of the Vortex file.
func (f *File) Verify() error {
	opened, err := f.open()
	if err != nil {
		return err
	} else if err := opened.Verify(); err != nil {
		return codec.ReadError(f.object, err)
	}
	return CheckEnd(f.object, f.Size)
}

// CheckEnd fails if an object goes on past its size, which no reader would notice.
func CheckEnd(object objstore.Object, size int) error {
	switch n, err := object.ReadAt(make([]byte, 1), int64(size)); {
	case n > 0:
		return codec.ReadError(object, fmt.Errorf("%w: it is longer than the file that was committed", codec.ErrMalformed))
	case !errors.Is(err, io.EOF):
		return codec.ReadError(object, err)
	}
	return nil
}
