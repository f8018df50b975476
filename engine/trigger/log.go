package trigger

import (
	"context"

	"pimento/engine/exec/spill"
	"pimento/engine/keys"
	"pimento/sql/memory"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// tailBytes is the most that a log holds outside the memory budget, but for one batch.
const tailBytes = 64 << 10

// rowLog keeps rows in order: those of full, within the memory budget, and then those of tail.
// It is a scan.Table once no more are added.
type rowLog struct {
	checker *keys.Checker
	// lasts makes it end with the transaction, and not with the statement.
	lasts   bool
	rows    int
	full    spill.Queue
	tail    vector.Batch
	space   spill.Space
	account memory.Account
}

func (s *statement) newLog() *rowLog {
	l := &rowLog{checker: s.Checker, space: spill.Space{Dir: s.SpillDir}, account: memory.Account{Budget: s.Memory}}
	s.logs = append(s.logs, l)
	return l
}

// add appends the chosen rows of a batch. l may be nil.
func (l *rowLog) add(batch *vector.Batch, chosen []uint32) error {
	if l == nil || len(chosen) == 0 {
		return nil
	}
	if l.tail.Rows > 0 && (l.tail.Rows+len(chosen) > vector.BatchRows || l.tail.Size() > tailBytes) {
		if l.full.Space == nil {
			l.full = spill.Queue{Space: &l.space, Held: l.account.Reserve()}
			l.checker.Pending.OnClose(l.close)
		}
		if err := l.full.Push(&l.tail); err != nil {
			return err
		}
		l.tail = vector.Batch{}
	}
	l.tail.AppendRows(batch, chosen)
	l.rows += len(chosen)
	return nil
}

// batch returns one of the log's batches, or nil past the last.
func (l *rowLog) batch(i int) (*vector.Batch, error) {
	if i < l.full.Len() {
		return l.full.Read(i)
	} else if i == l.full.Len() && l.tail.Rows > 0 {
		return &l.tail, nil
	}
	return nil, nil
}

func (l *rowLog) close() {
	if l.full.Space != nil {
		l.full.Close()
		l.space.Close()
		l.account.Close()
	}
	l.full, l.tail = spill.Queue{}, vector.Batch{}
}

func (l *rowLog) Statistics() *scan.Statistics { return &scan.Statistics{Rows: float64(l.rows)} }

func (l *rowLog) Scan(_ context.Context, request scan.Request) (scan.Scan, error) {
	return &logScan{l, request.Columns}, nil
}

type logScan struct {
	log     *rowLog
	columns []int
}

func (*logScan) Exact(int) bool           { return false }
func (*logScan) Splits() int              { return 1 }
func (*logScan) Counters() scan.Counters  { return scan.Counters{} }
func (s *logScan) NewReader() scan.Reader { return &logReader{logScan: s} }

type logReader struct {
	*logScan
	next  int
	block *vector.Batch
}

func (r *logReader) Open(int) error {
	r.next = 0
	return nil
}

func (r *logReader) Next() (_ []uint32, err error) {
	if r.block, err = r.log.batch(r.next); r.block == nil {
		return nil, err
	}
	r.next++
	return vector.Identity(r.block.Rows), nil
}

func (r *logReader) Read(column int, rows []uint32, out *vector.Vector) error {
	if r.columns[column] != scan.RowID {
		out.Gather(r.block.Columns[r.columns[column]], rows)
		return nil
	}
	addresses := vector.Alloc[int64](out, vector.Int64, len(rows))
	for i, row := range rows {
		addresses[i] = int64(r.next)*vector.BatchRows + int64(row)
	}
	return nil
}

func (*logReader) Close() {}
