package pgwire

import (
	"encoding/binary"
	"io"
	"sync"

	"github.com/jackc/pgproto3/v2"
)

const (
	// flushBytes is how much output may wait for the end of its statement.
	flushBytes = 64 << 10
	// keptOutputBytes is the largest buffer that a connection holds on to.
	keptOutputBytes = 4 * flushBytes
)

// output buffers whole messages for a client. Its first error is final, so a
// caller that cannot act on one may leave it to a later call.
type output struct {
	// mu lets a notice come from a worker while another sends rows.
	mu     sync.Mutex
	writer io.Writer
	buffer []byte
	err    error
}

// send buffers a message.
func (o *output) send(m pgproto3.BackendMessage) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if buffer, err := m.Encode(o.buffer); err != nil {
		o.err = errConnectionLost().WithDetail("A message could not be encoded: %v.", err)
	} else {
		o.commit(buffer)
	}
}

// sendEach buffers n messages of one type, whose bodies appendBody makes. If it
// panics, the buffer still ends with a whole message.
func (o *output) sendEach(kind byte, n int, appendBody func(dst []byte, i int) []byte) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	for i := 0; i < n && o.err == nil; i++ {
		lengthAt := len(o.buffer) + 1
		buffer := appendBody(append(o.buffer, kind, 0, 0, 0, 0), i)
		binary.BigEndian.PutUint32(buffer[lengthAt:], uint32(len(buffer)-lengthAt))
		o.commit(buffer)
	}
	return o.err
}

// sendMessages buffers runs of whole messages, or writes a long one from where it is.
func (o *output) sendMessages(runs ...[]byte) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, run := range runs {
		if len(run) < flushBytes {
			o.commit(append(o.buffer, run...))
			continue
		}
		if o.write(); o.err == nil {
			if _, err := o.writer.Write(run); err != nil {
				o.err = errConnectionLost()
			}
		}
	}
	return o.err
}

func (o *output) commit(buffer []byte) {
	if o.buffer = buffer; len(buffer) >= flushBytes {
		o.write()
	}
}

func (o *output) flush() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.write()
	return o.err
}

func (o *output) write() {
	if len(o.buffer) > 0 && o.err == nil {
		if _, err := o.writer.Write(o.buffer); err != nil {
			o.err = errConnectionLost()
		}
	}
	if o.buffer = o.buffer[:0]; cap(o.buffer) > keptOutputBytes {
		o.buffer = nil
	}
}
