package pgwire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"

	"github.com/jackc/pgproto3/v2"

	"pimento/sql/pgerror"
)

const (
	inputBufferBytes = 32 << 10
	// maxSmallMessage bounds startup packets and messages that carry at most a name.
	maxSmallMessage = 10_000
	// maxLargeMessage bounds messages that carry SQL or parameters.
	maxLargeMessage = 256 << 20
	// maxCopyMessage bounds CopyData, which is never held whole.
	maxCopyMessage = 1 << 30
)

// The types of a client's messages.
const (
	typeBind         = 'B'
	typeClose        = 'C'
	typeCopyData     = 'd'
	typeCopyDone     = 'c'
	typeCopyFail     = 'f'
	typeDescribe     = 'D'
	typeExecute      = 'E'
	typeFlush        = 'H'
	typeFunctionCall = 'F'
	typeParse        = 'P'
	typeQuery        = 'Q'
	typeSync         = 'S'
	typeTerminate    = 'X'
)

// input frames a client's messages. All its errors are fatal, and the first is final.
type input struct {
	reader *bufio.Reader
	// unread is what is left of the current message's body.
	unread int
	err    error
	// maxLarge and maxCopy are the constants, except in tests.
	maxLarge, maxCopy int64
}

func newInput(r io.Reader) input {
	return input{reader: bufio.NewReaderSize(r, inputBufferBytes), maxLarge: maxLargeMessage, maxCopy: maxCopyMessage}
}

// startupPacket returns the body of a message that has no type.
func (in *input) startupPacket() ([]byte, error) {
	header, err := in.take(4)
	if err != nil {
		return nil, err
	}
	length := int64(binary.BigEndian.Uint32(header))
	if length < 8 || length > maxSmallMessage {
		return nil, fatal(pgerror.ProtocolViolation, "invalid length of startup packet")
	}
	return in.take(int(length) - 4)
}

// next skips the rest of the current message and returns the type of the next.
func (in *input) next() (byte, error) {
	if in.err == nil && in.unread > 0 {
		_, err := in.reader.Discard(in.unread)
		in.noteReadError(err)
	}
	header, err := in.take(5)
	if err != nil {
		return 0, err
	}
	kind, length := header[0], int64(binary.BigEndian.Uint32(header[1:]))
	var limit int64
	switch kind {
	case typeCopyData:
		limit = in.maxCopy
	case typeQuery, typeParse, typeBind, typeFunctionCall:
		limit = in.maxLarge
	case typeClose, typeCopyDone, typeCopyFail, typeDescribe, typeExecute, typeFlush, typeSync, typeTerminate:
		limit = maxSmallMessage
	default:
		in.err = fatal(pgerror.ProtocolViolation, "invalid frontend message type %d", kind)
		return 0, in.err
	}
	if length < 4 || length > limit {
		in.err = fatal(pgerror.ProtocolViolation, "invalid message length").
			WithDetail("A message of type %q may have from 4 to %d bytes, not %d.", kind, limit, length)
		return 0, in.err
	}
	in.unread = int(length) - 4
	return kind, nil
}

// take returns the next n bytes, which are valid until the next read.
func (in *input) take(n int) ([]byte, error) {
	if in.err != nil {
		return nil, in.err
	}
	if n > inputBufferBytes {
		// Memory grows with the bytes that arrive, not with the length that was claimed.
		var large bytes.Buffer
		_, err := io.CopyN(&large, in.reader, int64(n))
		in.noteReadError(err)
		return large.Bytes(), in.err
	}
	data, err := in.reader.Peek(n)
	if err == nil {
		_, err = in.reader.Discard(n)
	}
	in.noteReadError(err)
	return data[:len(data):len(data)], in.err
}

// readBody reads part of the current message.
func (in *input) readBody(p []byte) (int, error) {
	n, err := in.reader.Read(p[:min(len(p), in.unread)])
	in.unread -= n
	in.noteReadError(err)
	return n, in.err
}

func (in *input) noteReadError(err error) {
	if err != nil {
		in.err = errConnectionLost()
	}
}

// decode reads the current message into m, which may point into it until the next read.
func (in *input) decode(m pgproto3.FrontendMessage) (err error) {
	body, err := in.take(in.unread)
	if in.unread = 0; err != nil {
		return err
	}
	// pgproto3 panics on some malformed bodies, such as a negative length in Bind.
	defer func() {
		if recover() != nil || err != nil {
			err = pgerror.New(pgerror.ProtocolViolation, "invalid message format")
		}
	}()
	return m.Decode(body)
}
