package engine

import (
	"slices"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/engine/keys"
	"pimento/engine/trigger"
	"pimento/planner/plan"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// NewTriggers implements keys.TriggerHost.
func (x *execution) NewTriggers(checker *keys.Checker) keys.Triggers {
	return trigger.New(checker, x.fire)
}

// fire implements trigger.Caller.
func (s *Session) fire(env *types.Env, event *trigger.Event) (trigger.Row, error) {
	s.firing = append(s.firing, event)
	defer func() { s.firing = s.firing[:len(s.firing)-1] }()
	return nil, pgerror.Unsupported("a trigger function")
}

// isInUse reports whether a cursor reads a table, or one of its triggers is running.
func (s *Session) isInUse(table catalog.OID) bool {
	return s.isInCursor(table) || slices.ContainsFunc(s.firing, func(e *trigger.Event) bool { return e.Table.OID == table })
}

func (s functionSession) TriggerDepth() int { return len(s.firing) }

// openLoad starts COPY's inserts. The caller counts the rows, and the writer takes those that triggers skip off the count.
func (x *execution) openLoad(table *catalog.Table, count *int64) (exec.Writer, error) {
	if !table.HasTriggers() {
		return x.openLoadWriter(table)
	}
	checker := x.keys()
	checker.Hold()
	w, err := checker.Triggers().Open(exec.Target{Table: table, Operations: catalog.OnInsert})
	return &triggeredLoad{w, checker, count}, err
}

type triggeredLoad struct {
	exec.Triggered
	checker *keys.Checker
	count   *int64
}

func (l *triggeredLoad) Insert(rows *vector.Batch) error {
	made, _, err := l.Apply(exec.Changes{Actions: slices.Repeat([]plan.Action{plan.Insert}, rows.Rows), RowIDs: make([]int64, rows.Rows), New: rows})
	*l.count -= int64(rows.Rows - len(made))
	return err
}

func (l *triggeredLoad) Finish() error {
	if err := l.Triggered.Finish(); err != nil {
		return err
	}
	return l.checker.Resume()
}
