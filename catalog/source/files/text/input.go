package text

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pimento/sql/pgerror"
)

const (
	// maxRecordBytes bounds a record after decompression, and so the memory of a reader.
	maxRecordBytes = 64 << 20
	windowBytes    = 256 << 10
)

// input is a window on a file's text. A reader takes whole records from its front.
type input struct {
	ctx    context.Context
	from   io.Reader
	buffer []byte
	// unread is the end of what the buffer holds, and starts on the line nextLine.
	unread   []byte
	nextLine int
	atEnd    bool
	// line is where the current record starts, and taken counts the bytes before unread.
	line  int
	taken int64
	// isUnicode is set if the file or the dataset names the encoding.
	isUnicode bool
}

// newInput decodes a stream from an encoding, which may be nil, unless the stream starts by naming its own.
func newInput(ctx context.Context, stream io.Reader, declared encoding.Encoding) (*input, error) {
	buffered := bufio.NewReader(stream)
	start, err := buffered.Peek(4)
	if err != nil && err != io.EOF {
		return nil, err
	}
	in := &input{ctx: ctx, from: buffered, nextLine: 1, line: 1, isUnicode: true}
	switch {
	case bytes.HasPrefix(start, []byte("\xef\xbb\xbf")):
		if _, err := buffered.Discard(3); err != nil {
			return nil, err
		}
	case bytes.HasPrefix(start, []byte("\xff\xfe")) || len(start) > 1 && start[0] != 0 && start[1] == 0:
		in.from = transform.NewReader(buffered, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder())
	case bytes.HasPrefix(start, []byte("\xfe\xff")) || len(start) > 1 && start[0] == 0 && start[1] != 0:
		in.from = transform.NewReader(buffered, unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder())
	case bytes.Equal(start, []byte("PK\x03\x04")):
		return nil, malformed("it is a ZIP archive or a workbook, not text").WithHint("Unpack it, or save it as CSV.")
	case declared == nil:
		in.isUnicode = false
	case declared != unicode.UTF8:
		in.from = transform.NewReader(buffered, declared.NewDecoder())
	}
	return in, in.more()
}

func malformed(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.BadCopyFileFormat, format, args...)
}

// more lengthens unread, or sets atEnd. It fills the whole buffer, so that a long record is scanned only a few times.
func (in *input) more() error {
	if err := in.ctx.Err(); err != nil {
		return err
	} else if len(in.unread) >= maxRecordBytes {
		return pgerror.New(pgerror.ProgramLimitExceeded, "line %d: a record is longer than %d MiB", in.nextLine, maxRecordBytes>>20).
			WithHint("Look for a quote that is not closed. If one JSON object holds all the rows, set json_pointer.")
	}
	if len(in.unread) >= len(in.buffer)/2 {
		in.buffer = make([]byte, min(max(2*len(in.buffer), windowBytes), maxRecordBytes))
	}
	filled := copy(in.buffer, in.unread)
	for filled < len(in.buffer) && !in.atEnd {
		n, err := in.from.Read(in.buffer[filled:])
		if filled, in.atEnd = filled+n, err == io.EOF; err != nil && !in.atEnd {
			return err
		}
	}
	in.unread = in.buffer[:filled]
	return nil
}

// take removes n bytes, in which some lines end, from the front.
func (in *input) take(n, lines int) {
	in.unread, in.taken = in.unread[n:], in.taken+int64(n)
	in.line, in.nextLine = in.nextLine, in.nextLine+lines
}

// isClean reports whether text can be a value as it is.
func isClean(text []byte) bool { return utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 }

// foreignRun is the number of bytes beyond ASCII in a row that Western languages do not reach, and other scripts do.
const foreignRun = 4

// decode reads what is not UTF-8 as Windows-1252, if it can well be that.
func (in *input) decode(text []byte) ([]byte, error) {
	if isClean(text) {
		return text, nil
	}
	decoded, run := make([]byte, 0, 2*len(text)), 0
	for i, c := range text {
		if run++; c < utf8.RuneSelf {
			run = 0
		}
		r := charmap.Windows1252.DecodeByte(c)
		if c == 0 {
			return nil, malformed("line %d has a zero byte, which text cannot hold", in.line).WithHint("Check file_format and file_encoding.")
		} else if _, size := utf8.DecodeRune(text[i:]); in.isUnicode || run >= foreignRun || r == utf8.RuneError || size > 2 {
			return nil, malformed("line %d is not valid UTF-8", in.line).WithHint("Set file_encoding, for example to windows-1251 or shift_jis.")
		}
		decoded = utf8.AppendRune(decoded, r)
	}
	return decoded, nil
}
