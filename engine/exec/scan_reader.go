package exec

import (
	"slices"
	"sync"

	"pimento/sql/cores"
	"pimento/sql/expr"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// scanReader reads a block one filter at a time, so that each column is decoded
// only for the rows that are still wanted when it is first needed.
type scanReader struct {
	run    *run
	source scan.Reader
	emit   push
	steps  []scanStep
	// outputs counts the leading columns that the scan returns.
	outputs int
	// batch has nil for a column that is not loaded.
	batch, out vector.Batch
	// A column is read into vectors. Its values move between its spares as rows are dropped.
	vectors  []vector.Vector
	spares   [][2]vector.Vector
	courtesy cores.Courtesy
	rows     []uint32
}

type scanStep struct {
	filter interface {
		Select(*vector.Batch) ([]uint32, error)
	}
	columns []int
	// An optional step is a key filter, which is given up if it drops little.
	optional   bool
	seen, kept int
}

// A key filter is judged on this many rows, and must drop one in minKeyFilterGain.
const (
	keyFilterTrialRows = 8 * vector.BatchRows
	minKeyFilterGain   = 3
)

// spareScanReaders spares a lookup most of what it would allocate.
var spareScanReaders = sync.Pool{New: func() any { return new(scanReader) }}

func (rd *scanReader) close() {
	rd.source.Close()
	clear(rd.vectors)
	clear(rd.batch.Columns)
	*rd = scanReader{vectors: rd.vectors[:0], batch: vector.Batch{Columns: rd.batch.Columns[:0]}}
	spareScanReaders.Put(rd)
}

func (s *tableScan) newReader(emit push) *scanReader {
	columns := s.node.Output
	rd := spareScanReaders.Get().(*scanReader)
	rd.run, rd.source, rd.emit, rd.outputs = s.run, s.scan.NewReader(), emit, len(columns)-s.node.Hidden
	rd.vectors, rd.batch.Columns = slices.Grow(rd.vectors, len(columns))[:len(columns)], slices.Grow(rd.batch.Columns, len(columns))[:len(columns)]
	// A long string costs more to read than most conditions save.
	boundIsFirst := s.bound.topBound != nil && (s.bound.typ.Kind != vector.Bytes || len(s.residual) == 0)
	boundStep := scanStep{columns: []int{slices.Index(columns, s.bound.column)}}
	if s.bound.topBound != nil {
		boundStep.filter = &boundTester{boundFilter: s.bound, run: s.run, columns: columns}
	}
	if boundIsFirst {
		rd.steps = append(rd.steps, boundStep)
	}
	for _, f := range s.keyFilters {
		at := positionsOf(f.columns, columns)
		rd.steps = append(rd.steps, scanStep{columns: at, optional: true,
			filter: &keyTester{set: f.join.table.Keys, coder: f.join.newCoder(), at: at}})
	}
	for _, condition := range s.residual {
		at := slices.DeleteFunc(positionsOf(condition.Columns().List(), columns), func(position int) bool { return position < 0 })
		rd.steps = append(rd.steps, scanStep{columns: at, filter: expr.Compile(condition, s.run.scope(columns))})
	}
	if s.bound.topBound != nil && !boundIsFirst {
		rd.steps = append(rd.steps, boundStep)
	}
	return rd
}

func (rd *scanReader) read(split int) error {
	if err := rd.source.Open(split); err != nil {
		return err
	}
	for {
		rows, err := rd.source.Next()
		if err != nil || len(rows) == 0 {
			return err
		}
		if err := rd.run.cancelled(); err != nil {
			return err
		}
		if err := rd.readBlock(rows); err != nil {
			return err
		}
		rd.reviewKeyFilters()
		rd.courtesy.Step()
	}
}

func (rd *scanReader) readBlock(rows []uint32) error {
	clear(rd.batch.Columns)
	for i := range rd.steps {
		step := &rd.steps[i]
		rd.batch.Rows = len(rows)
		for _, column := range step.columns {
			if err := rd.load(column, rows); err != nil {
				return err
			}
		}
		kept, err := step.filter.Select(&rd.batch)
		step.seen, step.kept = step.seen+len(rows), step.kept+len(kept)
		if err != nil || len(kept) == 0 {
			return err
		}
		if len(kept) < len(rows) {
			rows = rd.narrow(rows, kept, rd.steps[i+1:])
		}
	}
	for column := range rd.outputs {
		if err := rd.load(column, rows); err != nil {
			return err
		}
	}
	rd.out.Columns, rd.out.Rows = rd.batch.Columns[:rd.outputs], len(rows)
	return rd.emit(&rd.out)
}

func (rd *scanReader) load(column int, rows []uint32) error {
	if rd.batch.Columns[column] != nil {
		return nil
	}
	rd.batch.Columns[column] = &rd.vectors[column]
	return rd.source.Read(column, rows, rd.batch.Columns[column])
}

// narrow keeps some of rows, in the loaded columns too if the output or a later step reads them.
func (rd *scanReader) narrow(rows, kept []uint32, later []scanStep) []uint32 {
	if rd.spares == nil {
		rd.spares = make([][2]vector.Vector, len(rd.vectors))
	}
	for column, loaded := range rd.batch.Columns {
		if loaded == nil || column >= rd.outputs &&
			!slices.ContainsFunc(later, func(step scanStep) bool { return slices.Contains(step.columns, column) }) {
			continue
		}
		narrowed := &rd.spares[column][0]
		if loaded == narrowed {
			narrowed = &rd.spares[column][1]
		}
		narrowed.Gather(loaded, kept)
		rd.batch.Columns[column] = narrowed
	}
	narrowed := vector.Resize(rd.rows, len(kept))
	for i, position := range kept {
		narrowed[i] = rows[position]
	}
	rd.rows = narrowed
	return narrowed
}

// reviewKeyFilters drops the key filters that do not pay, and moves the most selective first.
func (rd *scanReader) reviewKeyFilters() {
	rd.steps = slices.DeleteFunc(rd.steps, func(step scanStep) bool {
		return step.optional && step.seen >= keyFilterTrialRows && minKeyFilterGain*(step.seen-step.kept) < step.seen
	})
	for i := 1; i < len(rd.steps); i++ {
		if a, b := &rd.steps[i-1], &rd.steps[i]; a.optional && b.optional && float64(b.kept)*float64(a.seen) < float64(a.kept)*float64(b.seen) {
			*a, *b = *b, *a
		}
	}
}
