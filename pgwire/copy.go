package pgwire

import (
	"io"
	"slices"

	"github.com/jackc/pgproto3/v2"

	"pimento/sql/pgerror"
)

func copyFormats(binary bool, columns int) (overall byte, each []uint16) {
	if binary {
		overall = pgproto3.BinaryFormat
	}
	return overall, slices.Repeat([]uint16{uint16(overall)}, columns)
}

// CopyIn implements engine.Client.
func (c *connection) CopyIn(binary bool, columns int) (io.Reader, error) {
	overall, each := copyFormats(binary, columns)
	c.out.send(&pgproto3.CopyInResponse{OverallFormat: overall, ColumnFormatCodes: each})
	return &copyReader{in: &c.in}, c.out.flush()
}

// copyReader joins the bodies of CopyData messages. Whatever it leaves unread,
// the connection drops.
type copyReader struct {
	in *input
	// end is io.EOF or the reason that the copy failed.
	end error
	// inData is set while the current message is a CopyData.
	inData bool
}

func (r *copyReader) Read(p []byte) (int, error) {
	for r.end == nil {
		if r.inData && r.in.unread > 0 {
			return r.in.readBody(p)
		}
		var kind byte
		if kind, r.end = r.in.next(); r.end == nil {
			r.end, r.inData = r.accept(kind), kind == typeCopyData
		}
	}
	return 0, r.end
}

// accept returns how a message ends the copy, if it does.
func (r *copyReader) accept(kind byte) error {
	switch kind {
	case typeCopyData, typeFlush, typeSync: // clients send the last two before they know of the COPY
		return nil
	case typeCopyDone:
		return io.EOF
	case typeCopyFail:
		var m pgproto3.CopyFail
		if err := r.in.decode(&m); err != nil {
			return err
		}
		return pgerror.New(pgerror.QueryCanceled, "COPY from stdin failed: %s", m.Message)
	}
	return fatal(pgerror.ProtocolViolation, "unexpected message type 0x%02X during COPY from stdin", kind)
}

// CopyOut implements engine.Client.
func (c *connection) CopyOut(binary bool, columns int) (io.WriteCloser, error) {
	overall, each := copyFormats(binary, columns)
	c.out.send(&pgproto3.CopyOutResponse{OverallFormat: overall, ColumnFormatCodes: each})
	return copyWriter{&c.out}, nil
}

type copyWriter struct{ out *output }

func (w copyWriter) Write(p []byte) (int, error) {
	if err := w.out.sendEach(typeCopyData, 1, func(dst []byte, _ int) []byte { return append(dst, p...) }); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (w copyWriter) Close() error {
	w.out.send(&pgproto3.CopyDone{})
	return nil
}
