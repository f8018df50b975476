package cluster

import (
	"pimento/planner/plan"
	"pimento/sql/datetime"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/storage/cayenne/guest"
)

// task is what an executor is asked. Its shares and its lease may hold secrets.
type task struct {
	Program *program
	// Run is that of the scheduler. Shares has one for each of Tables.
	Run    string
	Shares []guest.Share
	// Lease is set if the plan is a Write.
	Lease *guest.Lease
	// Publication, if set, is all that the task has.
	Publication *publication
}

// bufferRows counts the rows that it carries.
func (t *task) bufferRows() (rows int64) {
	for i := range t.Shares {
		rows += int64(t.Shares[i].BufferRows)
	}
	if t.Publication != nil {
		for _, leaf := range t.Publication.Leaves {
			rows += leaf.Task.bufferRows()
		}
	}
	return rows
}

// program is the part of a task that is the same for all executors.
type program struct {
	Root   node
	Tables []definition
	// Types has the OID of each column's, or 0 if the fragment does not use it.
	Types []uint32

	Zone                           string
	DateStyle                      datetime.DateStyle
	DateOrder                      datetime.DateOrder
	IntervalStyle                  datetime.IntervalStyle
	ExtraFloatDigits               int
	ByteaEscape                    bool
	TransactionTime, StatementTime int64
	NoIndexes, NoShortcuts         bool
}

// expression is what catalog.MarshalExpr returns.
type expression = []byte

// node has the fields of every kind of plan.Node that an executor runs.
type node struct {
	Kind   string
	Inputs []node
	Exprs  []expression
	// Columns is its own list: an output, keys, ties or the new row.
	Columns []expr.ColumnID

	Table, Hidden, Rows    int
	Positions              []int
	Calls                  []call
	Order                  []plan.SortKey
	Join                   uint8
	Mark                   expr.ColumnID
	ByPartition, LeftFirst bool
	Action                 int16
	Repeats                uint8
	ActionColumn, RowID    expr.ColumnID
}

type call struct {
	Function       string
	Signature      []uint32
	Args           []expr.ColumnID
	Output, Filter expr.ColumnID
	Distinct       bool
	Order          []plan.SortKey
}

// outcome ends a reply.
type outcome struct {
	// Error is the statement's. Refusal says why this executor cannot run the task, which another may.
	Error   *pgerror.Error
	Refusal string
	// ReadClock is set if the rows depend on the time.
	ReadClock bool
	// These are a Write's, and Count a publication's too. Deleted is a roaring64 bitmap of addresses.
	Count   int64
	Files   []guest.StagedFile
	Deleted []byte
}
