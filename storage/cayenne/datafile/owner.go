package datafile

import (
	"errors"
	"io"
	"io/fs"
	"strings"

	"pimento/storage/objstore"
)

// OwnerName is the object of a data location that has the identity of the metastore which owns it, and a newline.
const OwnerName = "cayenne.owner"

// ReadOwner returns "" if a location has none.
func ReadOwner(objects objstore.Store) (string, error) {
	var text [256]byte
	n, err := objects.ReadAt(OwnerName, text[:], 0)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	// A claim without its newline was cut short by a crash.
	if owner, whole := strings.CutSuffix(string(text[:n]), "\n"); whole {
		return owner, nil
	}
	return "", nil
}
