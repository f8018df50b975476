package postgres

import (
	"bytes"
	"encoding/binary"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// copyHeader is the signature of binary COPY, with no flags and no extension.
const copyHeader = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"

// decoder turns blocks of whole rows in binary COPY's form into batches.
type decoder struct {
	env            *types.Env
	columns        []source.Column
	batch          *vector.Batch
	started, ended bool
}

func newDecoder(columns []source.Column) *decoder {
	kinds := make([]vector.Kind, len(columns))
	for i, column := range columns {
		kinds[i] = column.Type.Kind
	}
	return &decoder{env: types.DefaultEnv(), columns: columns, batch: vector.NewBatch(kinds)}
}

func errCopyData() error {
	return pgerror.New(pgerror.BadCopyFileFormat, "PostgreSQL sent malformed COPY data")
}

// decode replaces the batch's rows with a block's.
func (d *decoder) decode(data []byte) error {
	d.batch.Reset()
	if !d.started {
		if data, d.started = bytes.CutPrefix(data, []byte(copyHeader)); !d.started {
			return errCopyData()
		}
	}
	for len(data) >= 2 && !d.ended {
		count := int(int16(binary.BigEndian.Uint16(data)))
		if data, d.ended = data[2:], count == -1; d.ended {
			break
		} else if count != len(d.columns) {
			return errCopyData()
		}
		for i, out := range d.batch.Columns {
			if len(data) < 4 {
				return errCopyData()
			}
			size := int(int32(binary.BigEndian.Uint32(data)))
			if data = data[4:]; size == -1 {
				out.PushNull()
				continue
			} else if size < 0 || size > len(data) {
				return errCopyData()
			}
			column := &d.columns[i]
			parse := column.Type.ParseBinary
			if source.HoldsEnum(column.Type) {
				parse = column.Type.ParseText
			}
			if (column.Type == types.Interval || column.Type.Element == types.Interval) && hasInfiniteInterval(data[:size]) {
				return pgerror.Unsupported("an infinite interval").Within("column " + column.Name)
			} else if err := parse(d.env, data[:size], column.Mod, out); err != nil {
				return pgerror.From(err).Within("column " + column.Name)
			}
			data = data[size:]
		}
		d.batch.Rows++
	}
	if len(data) > 0 {
		return errCopyData()
	}
	return nil
}

// hasInfiniteInterval finds the values that PostgreSQL has since version 17, which would pass for finite ones.
func hasInfiniteInterval(data []byte) bool {
	return bytes.Contains(data, []byte("\x7f\xff\xff\xff\xff\xff\xff\xff"+"\x7f\xff\xff\xff"+"\x7f\xff\xff\xff")) ||
		bytes.Contains(data, []byte("\x80\x00\x00\x00\x00\x00\x00\x00"+"\x80\x00\x00\x00"+"\x80\x00\x00\x00"))
}
