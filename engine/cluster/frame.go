package cluster

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"io"
	"net/http"
	"sync"

	"pimento/sql/vector"
	"pimento/sql/vector/arrowvec"
)

// A reply is frames, each a byte of its kind, a 32-bit length and that many bytes.
const (
	// rowsFrame is an Arrow IPC stream of one batch, and outcomeFrame an outcome in gob.
	rowsFrame, outcomeFrame = 'r', 'o'
	// pulseFrame is empty. It tells a task that takes long from a link that is cut.
	pulseFrame = 'p'
	// openFrame answers a publication. It has the executor's certificate in DER, if that has one.
	openFrame = 'l'

	frameHeaderBytes = 5
	frameBytes       = 1 << 20
)

// frameWriter takes pulses on any goroutine, and the rest on one at a time.
type frameWriter struct {
	mu   sync.Mutex
	to   http.ResponseWriter
	rows vector.Batch
}

func (w *frameWriter) write(kind byte, body []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, err := w.to.Write(binary.LittleEndian.AppendUint32([]byte{kind}, uint32(len(body)))); err != nil {
		return err
	} else if _, err := w.to.Write(body); err != nil {
		return err
	}
	return http.NewResponseController(w.to).Flush()
}

func (w *frameWriter) push(batch *vector.Batch) error {
	if w.rows.Rows+batch.Rows > vector.BatchRows || w.rows.Size() > frameBytes {
		if err := w.flush(); err != nil {
			return err
		}
	}
	w.rows.Append(batch)
	return nil
}

func (w *frameWriter) flush() error {
	if w.rows.Rows == 0 {
		return nil
	}
	encoded, err := arrowvec.Marshal(&w.rows)
	if err != nil {
		return err
	} else if w.rows.Reset(); w.rows.Size() > frameBytes {
		w.rows = vector.Batch{}
	}
	return w.write(rowsFrame, encoded)
}

func (w *frameWriter) end(o outcome) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(o); err != nil {
		return err
	} else if err := w.flush(); err != nil {
		return err
	}
	return w.write(outcomeFrame, encoded.Bytes())
}

// readFrame takes no more memory than the bytes that have come.
func readFrame(from io.Reader) (kind byte, _ *bytes.Buffer, _ error) {
	var header [frameHeaderBytes]byte
	if _, err := io.ReadFull(from, header[:]); err != nil {
		return 0, nil, err
	}
	size := int64(binary.LittleEndian.Uint32(header[1:]))
	body := bytes.NewBuffer(make([]byte, 0, min(size, 2*frameBytes)+bytes.MinRead))
	_, err := io.CopyN(body, from, size)
	return header[0], body, err
}
