package scan

import (
	"context"

	"pimento/sql/vector"
)

// Row is a Table of one row, without NULLs, at the address 0. It applies no filter.
type Row []vector.Value

// Statistics implements Table.
func (Row) Statistics() *Statistics { return &Statistics{Rows: 1} }

// Scan implements Table.
func (r Row) Scan(_ context.Context, request Request) (Scan, error) {
	return rowScan{row: r, columns: request.Columns}, nil
}

type rowScan struct {
	row     Row
	columns []int
}

func (rowScan) Exact(int) bool      { return false }
func (rowScan) Splits() int         { return 1 }
func (rowScan) Counters() Counters  { return Counters{} }
func (s rowScan) NewReader() Reader { return &rowReader{rowScan: s} }

type rowReader struct {
	rowScan
	unread []uint32
}

func (r *rowReader) Open(int) error {
	r.unread = vector.Identity(1)
	return nil
}

func (r *rowReader) Next() (rows []uint32, _ error) {
	rows, r.unread = r.unread, nil
	return rows, nil
}

func (r *rowReader) Read(column int, rows []uint32, out *vector.Vector) error {
	value := vector.ValueOf(vector.Int64, int64(0))
	if r.columns[column] != RowID {
		value = r.row[r.columns[column]]
	}
	out.SetConstant(value.Kind, value, len(rows))
	return nil
}

func (*rowReader) Close() {}
