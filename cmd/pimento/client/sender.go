package client

import (
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgproto3"
)

// sender passes COPY data to the server, beside the goroutine that reads its notices and errors.
type sender struct {
	conn io.Writer
	// isTyped is set if the data comes from the prompt.
	isTyped bool
	ended   chan struct{}

	mu        sync.Mutex
	isStopped bool
	// readErr is why the data could not be read.
	readErr atomic.Pointer[error]
}

func (x *exchange) send(isBinary bool) *sender {
	s, file := &sender{conn: x.conn.Conn(), ended: make(chan struct{})}, x.file
	if file == nil && x.in.isArgument {
		file = &copyFile{File: os.Stdin}
	}
	var data io.Reader = &scriptData{in: x.in, isBinary: isBinary}
	if file != nil {
		if data = file; isTerminal(file.File) {
			x.progress.end()
		}
	} else if s.isTyped = x.editor != nil && x.in == x.editor.in; s.isTyped {
		x.progress.end()
		x.say("Type the rows, and then a line with only \\.\n")
		x.editor.isCopying = true
	}
	go func() {
		defer close(s.ended)
		s.run(data)
	}()
	return s
}

func (f *copyFile) Read(p []byte) (int, error) {
	n, err := f.File.Read(p)
	f.moved.Add(int64(n))
	return n, err
}

func (s *sender) run(data io.Reader) {
	for chunk := make([]byte, copyChunk); ; {
		n, err := io.ReadFull(data, chunk)
		if n > 0 && !s.write(&pgproto3.CopyData{Data: chunk[:n]}) && !s.isTyped {
			return
		} else if err == io.EOF || err == io.ErrUnexpectedEOF {
			s.write(&pgproto3.CopyDone{})
			return
		} else if err != nil {
			s.readErr.Store(&err)
			s.write(&pgproto3.CopyFail{Message: err.Error()})
			return
		}
	}
}

// write reports whether the server takes more. A broken connection is for its reader to report.
func (s *sender) write(message pgproto3.FrontendMessage) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	encoded, err := message.Encode(nil)
	if err == nil && !s.isStopped {
		_, err = s.conn.Write(encoded)
	}
	return err == nil && !s.isStopped
}

// stop returns once nothing more will be written, with the error of reading the data, if there was one.
func (s *sender) stop() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isStopped = true; s.readErr.Load() != nil {
		return *s.readErr.Load()
	}
	return nil
}

// scriptData reads the lines that follow a COPY in its script.
type scriptData struct {
	in       *input
	isBinary bool
	line     string
}

func (d *scriptData) Read(p []byte) (_ int, err error) {
	if d.line == "" {
		d.line, err = d.in.CopyLine(d.isBinary)
	}
	n := copy(p, d.line)
	d.line = d.line[n:]
	return n, err
}
