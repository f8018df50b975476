package copyformat

import (
	"cmp"
	"io"
	"sync"

	"pimento/engine/parallel"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// minShareRows is the fewest rows that are worth a goroutine.
const minShareRows = 512

// Writer encodes rows in parallel and writes them in order, with one Write for
// each, as clients expect of CopyData messages. It is not safe for concurrent use.
type Writer struct {
	options  *Options
	out      io.Writer
	encoders []*encoder
}

// NewWriter returns a Writer of batches with the given columns, which uses up to that many workers.
func NewWriter(env *types.Env, options *Options, columns []Column, out io.Writer, workers int) *Writer {
	w := &Writer{options: options, out: out}
	for range max(min(workers, vector.BatchRows/minShareRows), 1) {
		w.encoders = append(w.encoders, newEncoder(env, options, columns))
	}
	return w
}

// Start precedes the rows.
func (w *Writer) Start() error {
	e := w.encoders[0]
	if w.options.Format == Binary {
		// There are no flags and no extension. The header goes out with what follows it.
		e.data = append([]byte(binarySignature), 0, 0, 0, 0, 0, 0, 0, 0)
	}
	if w.options.header == noHeader {
		return nil
	}
	if err := e.addHeader(); err != nil {
		return err
	}
	return w.write(e)
}

// WriteRows takes a batch with vectors of any shape.
func (w *Writer) WriteRows(b *vector.Batch) error {
	if b.Rows == 0 {
		return nil
	}
	failures := make([]error, min(len(w.encoders), max(b.Rows/minShareRows, 1)))
	encodeShare := func(i int) {
		defer parallel.RecoverInto(&failures[i])
		failures[i] = w.encoders[i].addRows(b, b.Rows*i/len(failures), b.Rows*(i+1)/len(failures))
	}
	var others sync.WaitGroup
	for i := 1; i < len(failures); i++ {
		others.Go(func() { encodeShare(i) })
	}
	encodeShare(0)
	others.Wait()
	for i, failure := range failures {
		if err := cmp.Or(w.write(w.encoders[i]), failure); err != nil {
			return err
		}
	}
	return nil
}

// Finish follows the rows.
func (w *Writer) Finish() (err error) {
	if w.options.Format == Binary {
		_, err = w.out.Write(append(w.encoders[0].data, 0xff, 0xff))
	}
	return err
}

func (w *Writer) write(e *encoder) error {
	start := 0
	for _, end := range e.ends {
		if _, err := w.out.Write(e.data[start:end]); err != nil {
			return err
		}
		start = end
	}
	e.data, e.ends = e.data[:0], e.ends[:0]
	return nil
}
