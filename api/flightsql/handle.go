package flightsql

import (
	"encoding/binary"

	"pimento/sql/pgerror"
)

const (
	// handleMark starts a handle. Neither SQL nor a protobuf message can start with it.
	handleMark = 0
	// maxHandleBytes leaves room for a schema in a message that a client takes.
	maxHandleBytes = 3 << 20
)

// statement is the content of a ticket, or of a prepared statement's handle.
type statement struct {
	sql, transaction string
	flags            uint64
	// inferred has a 1 for each parameter to which the SQL gives a type other than text.
	inferred []byte
	oids     []uint32
	// rows has the text of each bound parameter, or nil for NULL.
	rows [][][]byte
}

// The flags.
const (
	isPrepared = 1 << iota
	// hasRun is for a statement that GetFlightInfo has run.
	hasRun
	// onlyReads is for one that may be given up with no loss.
	onlyReads
)

func appendBytes[T string | []byte](dst []byte, data T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(data))), data...)
}

func errHandleTooLarge() error {
	return pgerror.New(pgerror.ProgramLimitExceeded, "a query or a prepared statement may have at most %d MiB, with its parameters", maxHandleBytes>>20)
}

func (st *statement) encode() ([]byte, error) {
	data := append(make([]byte, 0, len(st.sql)+64), handleMark)
	data = appendBytes(appendBytes(appendBytes(binary.AppendUvarint(data, st.flags), st.sql), st.transaction), st.inferred)
	data = binary.AppendUvarint(data, uint64(len(st.oids)))
	for _, oid := range st.oids {
		data = binary.AppendUvarint(data, uint64(oid))
	}
	for _, row := range st.rows {
		for _, text := range row {
			if text == nil {
				data = append(data, 0)
			} else {
				data = appendBytes(append(data, 1), text)
			}
		}
	}
	if len(data) > maxHandleBytes {
		return nil, errHandleTooLarge()
	}
	return data, nil
}

func isHandle(data []byte) bool { return len(data) > 0 && data[0] == handleMark }

func decodeStatement(data []byte) (*statement, error) {
	if !isHandle(data) || len(data) > maxHandleBytes {
		return nil, errBadHandle()
	}
	d := decoder{data: data[1:]}
	st := &statement{flags: d.number(), sql: string(d.bytes()), transaction: string(d.bytes()), inferred: d.bytes()}
	for count := d.number(); count > 0 && !d.failed; count-- {
		st.oids = append(st.oids, uint32(d.number()))
	}
	for len(st.oids) > 0 && len(d.data) > 0 && !d.failed {
		row := make([][]byte, len(st.oids))
		for i := range row {
			if d.number() != 0 {
				row[i] = d.bytes()
			}
		}
		st.rows = append(st.rows, row)
	}
	if d.failed || len(d.data) > 0 {
		return nil, errBadHandle()
	}
	return st, nil
}

func errBadHandle() error { return badRequest("the ticket or handle is not one of this server's") }

// decoder gives zeros once it has failed.
type decoder struct {
	data   []byte
	failed bool
}

func (d *decoder) number() uint64 {
	x, size := binary.Uvarint(d.data)
	if size <= 0 {
		d.data, d.failed = nil, true
		return 0
	}
	d.data = d.data[size:]
	return x
}

func (d *decoder) bytes() []byte {
	size := d.number()
	if size > uint64(len(d.data)) {
		d.data, d.failed = nil, true
		return nil
	}
	data := d.data[:size:size]
	d.data = d.data[size:]
	return data
}
