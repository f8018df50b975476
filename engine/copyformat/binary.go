package copyformat

import (
	"bytes"
	"encoding/binary"

	"pimento/sql/vector"
)

const (
	binarySignature = "PGCOPY\n\xff\r\n\x00"
	flagWithOIDs    = 1 << 16
	// noLine is the errLine of a fault that comes before the first row.
	noLine = -1
)

func int32At(data []byte) int { return int(int32(binary.BigEndian.Uint32(data))) }

// binaryHeaderSize also reports whether more data might mend its error.
func binaryHeaderSize(data []byte) (size int, short bool, err error) {
	const flagsAt, lengthAt, fixedSize = len(binarySignature), len(binarySignature) + 4, len(binarySignature) + 8
	switch {
	case !bytes.HasPrefix(data, []byte(binarySignature)):
		return 0, len(data) < flagsAt, badFormat("COPY file signature not recognized")
	case len(data) < lengthAt:
		return 0, true, badFormat("invalid COPY file header (missing flags)")
	case int32At(data[flagsAt:])&flagWithOIDs != 0:
		return 0, false, badFormat("invalid COPY file header (WITH OIDS)")
	case int32At(data[flagsAt:])>>16 != 0:
		return 0, false, badFormat("unrecognized critical flags in COPY file header")
	case len(data) < fixedSize || int32At(data[lengthAt:]) < 0:
		return 0, len(data) < fixedSize, badFormat("invalid COPY file header (missing length)")
	case len(data)-fixedSize < int32At(data[lengthAt:]):
		return 0, true, badFormat("invalid COPY file header (wrong length)")
	}
	return fixedSize + int32At(data[lengthAt:]), false, nil
}

func (s *Splitter) splitBinary(b *Block, pos int) (int, error) {
	if !s.started {
		size, short, err := binaryHeaderSize(b.data)
		if short && !s.inputEnded {
			return 0, nil
		} else if err != nil {
			b.errLine = noLine
			return 0, err
		}
		pos, s.started = size, true
	}
	for len(b.data)-pos >= 2 {
		switch count := int(int16(binary.BigEndian.Uint16(b.data[pos:]))); {
		case count == -1 && len(b.data) > pos+2:
			return pos, badFormat("received copy data after EOF marker")
		case count == -1: // stays in the carry until the input ends
			return pos, nil
		case count != s.columns:
			return pos, badFormat("row field count is %d, expected %d", count, s.columns)
		}
		size, short := binaryFieldsSize(b.data[pos+2:], s.columns)
		if short && !s.inputEnded {
			break
		} else if size < 0 {
			// The Parser will come upon the fault, and can name its column.
			size, s.finished = len(b.data)-pos-2, true
		}
		s.addRecord(b, pos+2, pos+2+size)
		pos += 2 + size
	}
	return pos, nil
}

// binaryFieldsSize returns -1 if the fields are malformed or data is too short.
func binaryFieldsSize(data []byte, fields int) (size int, short bool) {
	for range fields {
		if len(data)-size < 4 {
			return -1, true
		}
		length := int32At(data[size:])
		if length < -1 {
			return -1, false
		}
		if size += 4 + max(length, 0); size > len(data) {
			return -1, true
		}
	}
	return size, false
}

func (p *Parser) parseBinaryRow(row []byte) *fault {
	for i := range p.columns {
		column := &p.columns[i]
		var err error
		if row, err = p.parseBinaryField(row, column, p.batch.Columns[i]); err != nil {
			return &fault{err: err, where: ", column " + column.Name}
		}
	}
	return nil
}

func (p *Parser) parseBinaryField(row []byte, column *inputColumn, out *vector.Vector) (rest []byte, err error) {
	if len(row) < 4 || len(row)-4 < int32At(row) {
		return nil, badFormat("unexpected EOF in COPY data")
	}
	length, row := int32At(row), row[4:]
	switch {
	case length < -1:
		return nil, badFormat("invalid field size")
	case length == -1:
		out.PushNull()
		return row, nil
	}
	return row[length:], column.parse(p.env, row[:length], column.Mod, out)
}
