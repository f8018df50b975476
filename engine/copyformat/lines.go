package copyformat

import "bytes"

// lineEnding is set by the first line, and every other line must agree.
type lineEnding uint8

const (
	endingUnknown lineEnding = iota
	endingLF
	endingCRLF
	endingCR
)

const byteOrderMark = "\xef\xbb\xbf"

// scannedLine describes the record at the start of some data.
type scannedLine struct {
	// length leaves out the line ending, and next includes it.
	length, next int
	// innerLines counts the line breaks inside quotes.
	innerLines int64
	// incomplete means that the data ends before the record is known to.
	incomplete bool
	// last means that nothing after the record is data.
	last bool
}

func (s *Splitter) splitLines(b *Block, pos int) (int, error) {
	if !s.started && !s.options.charset.Converts() && bytes.HasPrefix(b.data, []byte(byteOrderMark)) {
		pos = len(byteOrderMark)
	}
	s.started = true
	for pos < len(b.data) && !s.finished {
		if length, next := s.simpleLine(b.data[pos:]); next > 0 {
			s.addRecord(b, pos, pos+length)
			pos += next
			continue
		}
		line, err := s.scanLine(b.data[pos:])
		if line.incomplete {
			break
		}
		s.line += line.innerLines
		if err != nil {
			return pos, err
		}
		if line.length > 0 || !line.last {
			s.addRecord(b, pos, pos+line.length)
		}
		pos, s.finished = pos+line.next, line.last
	}
	return pos, nil
}

// simpleLine finds, with vectorized searches alone, a record that plainly ends
// at the next line feed. It returns zeros if it takes scanLine to tell.
func (s *Splitter) simpleLine(data []byte) (length, next int) {
	if s.ending != endingLF && s.ending != endingCRLF {
		return 0, 0
	}
	feed := bytes.IndexByte(data, '\n')
	if feed <= 0 {
		return 0, 0
	}
	line, wantReturn := data[:feed], -1
	if s.ending == endingCRLF {
		wantReturn = feed - 1
	}
	if bytes.IndexByte(line, '\r') != wantReturn {
		return 0, 0
	}
	if s.ending == endingCRLF {
		line = line[:wantReturn]
	}
	if o := s.options; o.Format == CSV {
		if data[0] == '\\' || bytes.Count(line, []byte{o.quote})%2 != 0 ||
			o.escape != o.quote && bytes.IndexByte(line, o.escape) >= 0 {
			return 0, 0
		}
	} else if i := bytes.IndexByte(line, '\\'); i >= 0 && (line[len(line)-1] == '\\' || bytes.Contains(line[i:], []byte(`\.`))) {
		return 0, 0
	}
	return len(line), feed + 1
}

// scanLine applies all of PostgreSQL's rules, a byte at a time.
func (s *Splitter) scanLine(data []byte) (line scannedLine, err error) {
	const lookahead = len(".\r\n")
	o, csv := s.options, s.options.Format == CSV
	innerBreak := byte('\r')
	if s.ending == endingLF {
		innerBreak = '\n'
	}
	inQuote, escaped := false, false
	for i := 0; i < len(data); i++ {
		c := data[i]
		if csv {
			isEscape := c == o.escape && o.escape != o.quote
			if c == o.quote && !escaped {
				inQuote = !inQuote
			}
			escaped = isEscape && inQuote && !escaped
			if inQuote && c == innerBreak {
				line.innerLines++
			}
		}
		if (c == '\r' || c == '\\') && i+lookahead >= len(data) && !s.inputEnded {
			return scannedLine{incomplete: true}, nil
		}
		switch {
		case (c == '\r' || c == '\n') && !inQuote:
			size, err := s.endLine(data[i:])
			line.length, line.next = i, i+size
			return line, err
		case c == '\\' && (!csv || i == 0):
			if line.last, err = s.isEndMarker(data[i+1:]); line.last || err != nil {
				line.length, line.next = i, len(data)
				return line, err
			}
			if !csv {
				i++
			}
		}
	}
	line.length, line.next, line.incomplete = len(data), len(data), !s.inputEnded
	return line, nil
}

// endLine returns the size of the line ending at the start of data.
func (s *Splitter) endLine(data []byte) (int, error) {
	ending, size := endingLF, 1
	if data[0] == '\r' {
		ending = endingCR
		if s.ending != endingCR && bytes.HasPrefix(data, []byte("\r\n")) {
			ending, size = endingCRLF, 2
		}
	}
	if s.ending == endingUnknown {
		s.ending = ending
	}
	if ending == s.ending {
		return size, nil
	}
	name, escape := "carriage return", `\r`
	if ending == endingLF {
		name, escape = "newline", `\n`
	}
	if s.options.Format == CSV {
		return 0, badFormat("unquoted %s found in data", name).WithHint("Use quoted CSV field to represent %s.", name)
	}
	return 0, badFormat("literal %s found in data", name).WithHint(`Use "%s" to represent %s.`, escape, name)
}

// isEndMarker reports whether what follows a backslash ends the data. In CSV,
// most near misses are ordinary data.
func (s *Splitter) isEndMarker(after []byte) (bool, error) {
	var padded [3]byte
	if copy(padded[:], after); padded[0] != '.' {
		return false, nil
	}
	const corrupt, mismatch = "end-of-copy marker corrupt", "end-of-copy marker does not match previous newline style"
	nearMiss := func(message string) (bool, error) {
		if s.options.Format == CSV {
			return false, nil
		}
		return false, badFormat("%s", message)
	}
	c := padded[1]
	if s.ending == endingCRLF {
		if c == '\n' {
			return nearMiss(mismatch)
		} else if c != '\r' {
			return nearMiss(corrupt)
		}
		c = padded[2]
	}
	if c != '\r' && c != '\n' {
		return nearMiss(corrupt)
	}
	if s.ending != endingUnknown && (c == '\r') != (s.ending == endingCR) {
		return false, badFormat(mismatch)
	}
	return true, nil
}
