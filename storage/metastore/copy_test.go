package metastore

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func FuzzCheckLog(f *testing.F) {
	path := filepath.Join(f.TempDir(), "cayenne.db")
	db, err := Open("", path)
	if err != nil {
		f.Fatal(err)
	}
	err = db.Commit([]*Change{{CreatedTables: []uint32{1}}})
	log, readErr := os.ReadFile(path + walSuffix)
	if err := errors.Join(err, readErr, db.Close(), checkLog(bytes.NewReader(log))); err != nil {
		f.Fatal(err)
	}
	f.Add(log, uint(len(log)/2))
	f.Fuzz(func(t *testing.T, log []byte, size uint) {
		// A crash may leave any beginning of a sound log.
		if checkLog(bytes.NewReader(log)) == nil && checkLog(bytes.NewReader(log[:min(size, uint(len(log)))])) != nil {
			t.Errorf("its first %d bytes are taken for damaged", size)
		}
	})
}
