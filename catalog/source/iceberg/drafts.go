package iceberg

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"sync"
	"time"

	iceio "github.com/apache/iceberg-go/io"
	icetable "github.com/apache/iceberg-go/table"
)

const (
	// putTimeout bounds the upload of one file, and removalTimeout the removal of all that a transaction leaves.
	putTimeout, removalTimeout = 5 * time.Minute, 10 * time.Second
)

// drafts are files that have been written, and that no commit names.
type drafts struct {
	mu    sync.Mutex
	files map[string]*storage
}

func (d *drafts) put(ctx context.Context, s *storage, path string, data []byte) error {
	d.mu.Lock()
	if d.files == nil {
		d.files = map[string]*storage{}
	}
	d.files[path] = s
	d.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, putTimeout)
	defer cancel()
	return s.put(ctx, path, data, false)
}

// keep says that a commit names a file, or may.
func (d *drafts) keep(path string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.files, path)
}

func (d *drafts) take() (files map[string]*storage) {
	d.mu.Lock()
	defer d.mu.Unlock()
	files, d.files = d.files, nil
	return files
}

// remove does what it can. A file that stays is an orphan, which no reader sees.
func (d *drafts) remove() {
	ctx, cancel := context.WithTimeout(context.Background(), removalTimeout)
	defer cancel()
	for path, s := range d.take() {
		_ = s.remove(ctx, path)
	}
}

// libraryTable returns a table through which iceberg-go writes drafts.
func (d *drafts) libraryTable(ctx context.Context, t *table, metadata icetable.Metadata) *icetable.Table {
	return icetable.New(nil, metadata, t.path, func(context.Context) (iceio.IO, error) { return draftIO{ctx, t.storage, d}, nil }, nil)
}

// draftIO is an iceio.WriteFileIO. Its files are small enough for memory.
type draftIO struct {
	ctx     context.Context
	storage *storage
	drafts  *drafts
}

func (o draftIO) Open(path string) (iceio.File, error) {
	data, err := o.storage.get(o.ctx, path)
	if err != nil {
		return nil, err
	}
	return readFile{bytes.NewReader(data)}, nil
}

// Remove leaves that to the transaction's end.
func (draftIO) Remove(string) error { return nil }

func (o draftIO) WriteFile(path string, data []byte) error {
	return o.drafts.put(o.ctx, o.storage, path, data)
}

func (o draftIO) Create(path string) (iceio.FileWriter, error) {
	f := &writtenFile{}
	f.close = sync.OnceValue(func() error { return o.WriteFile(path, f.Bytes()) })
	return f, nil
}

type readFile struct{ *bytes.Reader }

func (readFile) Stat() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }
func (readFile) Close() error               { return nil }

type writtenFile struct {
	bytes.Buffer
	close func() error
}

func (f *writtenFile) Close() error { return f.close() }
