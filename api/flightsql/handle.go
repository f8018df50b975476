package flightsql

import (
	"encoding/binary"

	"github.com/klauspost/compress/zstd"

	"pimento/sql/pgerror"
)

const (
	// handleMark starts a handle. Neither SQL nor a protobuf message can start with it.
	handleMark = 0
	// maxParamBytes bounds all of a handle but its SQL. With maxSQLBytes, it fits a message from a client.
	maxParamBytes = 3 << 20
	maxSQLBytes   = 60 << 20
	// SQL of more than maxPlainBytes is compressed, since some clients take no message above 4 MiB.
	maxPlainBytes = 512 << 10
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
	// isCompressed is set only in the encoded form.
	isCompressed
)

func appendBytes[T string | []byte](dst []byte, data T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(data))), data...)
}

func errParamsTooLarge() error {
	return pgerror.New(pgerror.ProgramLimitExceeded, "the parameters of a query may have at most %d MiB", maxParamBytes>>20)
}

func (st *statement) encode() ([]byte, error) {
	flags, sql := st.flags, []byte(st.sql)
	if len(sql) > maxSQLBytes {
		return nil, pgerror.New(pgerror.ProgramLimitExceeded, "a query or a prepared statement may have at most %d MiB", maxSQLBytes>>20)
	} else if len(sql) > maxPlainBytes {
		compressor, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		flags, sql = flags|isCompressed, compressor.EncodeAll(sql, nil)
	}
	data := append(make([]byte, 0, len(sql)+64), handleMark)
	data = appendBytes(binary.AppendUvarint(data, flags), sql)
	sqlEnd := len(data)
	data = appendBytes(appendBytes(data, st.transaction), st.inferred)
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
	if len(data)-sqlEnd > maxParamBytes {
		return nil, errParamsTooLarge()
	}
	return data, nil
}

func isHandle(data []byte) bool { return len(data) > 0 && data[0] == handleMark }

func decodeStatement(data []byte) (*statement, error) {
	if !isHandle(data) {
		return nil, errBadHandle()
	}
	d := decoder{data: data[1:]}
	flags, sql := d.number(), d.bytes()
	if flags&isCompressed != 0 {
		sql = d.decompress(sql)
	}
	if len(sql) > maxSQLBytes || len(d.data) > maxParamBytes {
		return nil, errBadHandle()
	}
	st := &statement{flags: flags &^ isCompressed, sql: string(sql), transaction: string(d.bytes()), inferred: d.bytes()}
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

func (d *decoder) decompress(compressed []byte) (sql []byte) {
	decompressor, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxSQLBytes))
	if err == nil {
		defer decompressor.Close()
		sql, err = decompressor.DecodeAll(compressed, nil)
	}
	if err != nil {
		d.data, d.failed = nil, true
		return nil
	}
	return sql
}
