package activity

import (
	"io"
	"sync/atomic"

	"pimento/catalog"
)

// Copy is the progress of a COPY.
type Copy struct {
	// Table is 0 for a query, and TotalBytes unless a file is read.
	Table          catalog.OID
	IsFrom, IsFile bool
	TotalBytes     int64
	// Excluded counts the rows that WHERE has left out.
	Bytes, Rows, Excluded atomic.Int64
}

// ShowCopy lets other sessions see a COPY until end is called. One that a trigger runs hides its caller's for that time.
func (b *Backend) ShowCopy(c *Copy) (end func()) {
	outer := b.Copy.Swap(c)
	return func() { b.Copy.Store(outer) }
}

// Reader returns one that counts the bytes that it reads.
func (c *Copy) Reader(r io.Reader) io.Reader { return countedReader{r, c} }

// Writer returns one that counts the bytes that it writes.
func (c *Copy) Writer(w io.Writer) io.Writer { return countedWriter{w, c} }

type countedReader struct {
	io.Reader
	progress *Copy
}

func (r countedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.progress.Bytes.Add(int64(n))
	return n, err
}

type countedWriter struct {
	io.Writer
	progress *Copy
}

func (w countedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.progress.Bytes.Add(int64(n))
	return n, err
}
