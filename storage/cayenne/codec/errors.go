package codec

import (
	"errors"
	"io"
	"io/fs"

	"pimento/sql/pgerror"
	"pimento/storage/objstore"
	"pimento/storage/vortex"
)

// ReadError words a failure to read an object, with its name: XX001 if the
// object is damaged or gone, and an I/O error otherwise.
func ReadError(object objstore.Object, err error) error {
	for _, damage := range []error{ErrMalformed, vortex.ErrCorrupt, vortex.ErrUnsupported, io.EOF, fs.ErrNotExist} {
		if errors.Is(err, damage) {
			return pgerror.New(pgerror.DataCorrupted, "data file \"%s\" is corrupt: %w", object, err)
		}
	}
	return pgerror.New(pgerror.IOError, "could not read data file \"%s\": %w", object, err)
}
