package trigger

import (
	"context"
	"slices"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/engine/keys"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Row has a value for each of a table's columns. It is nil if there is no row.
type Row []vector.Value

// Event is one firing of a trigger.
type Event struct {
	Table     *catalog.Table
	Trigger   *catalog.Trigger
	Operation catalog.TriggerType
	Old, New  Row
	// Assigned has the columns that an update sets.
	Assigned []expr.ColumnID
	// Transitions has the rows of each of the trigger's transition tables, by name.
	Transitions map[string]scan.Table
}

// Caller runs a trigger's function, and returns its result.
type Caller func(env *types.Env, event *Event) (Row, error)

// statement implements keys.Triggers.
type statement struct {
	*keys.Checker
	caller Caller
	// phases has the latest for each table and operation.
	phases map[phaseKey]*phase
	// writers is what Txn.Writers gives unless something other than the statement has written.
	writers int
	logs    []*rowLog
}

// New returns the triggers of the statement that a checker serves.
func New(checker *keys.Checker, caller Caller) keys.Triggers {
	return &statement{Checker: checker, caller: caller, phases: map[phaseKey]*phase{}, writers: checker.Txn.Writers()}
}

func (s *statement) Close() {
	for _, log := range s.logs {
		if !log.lasts {
			log.close()
		}
	}
}

func (s *statement) call(env *types.Env, event *Event) (Row, error) {
	if env.Context.Err() != nil {
		return nil, context.Cause(env.Context)
	}
	switch event.Trigger.Function {
	case catalog.SuppressRedundantUpdates:
		return suppressRedundant(event)
	case catalog.UpdateDocument, catalog.UpdateDocumentByColumn:
		return updateDocument(env, event)
	}
	return s.caller(env, event)
}

func suppressRedundant(e *Event) (Row, error) {
	var demand string
	switch kind := e.Trigger.Type; {
	case e.Operation != catalog.OnUpdate:
		demand = "on update"
	case !kind.Has(catalog.Before):
		demand = "before update"
	case !kind.Has(catalog.ForEachRow):
		demand = "for each row"
	case slices.EqualFunc(e.Old, e.New, keys.Identical):
		return nil, nil
	default:
		return e.New, nil
	}
	return nil, pgerror.New(pgerror.TriggerProtocolViolated, "suppress_redundant_updates_trigger: must be called %s", demand)
}

const timingAndLevel = catalog.Before | catalog.Instead | catalog.ForEachRow

// fires reports whether a trigger is enabled for an operation of a write.
func (s *statement) fires(trigger *catalog.Trigger, target *exec.Target, operation catalog.TriggerType) bool {
	isAssigned := func(id expr.ColumnID) bool { return slices.Contains(target.Assigned, id) }
	return trigger.Type.Has(operation) && trigger.Firing.In(s.IsReplica) &&
		(operation != catalog.OnUpdate || len(trigger.Columns) == 0 || slices.ContainsFunc(trigger.Columns, func(id expr.ColumnID) bool {
			generated := target.Table.Columns[target.Table.Position(id)].Generated
			return isAssigned(id) || generated != nil &&
				(target.Table.HasTrigger(catalog.Before|catalog.ForEachRow|catalog.OnUpdate) || slices.ContainsFunc(generated.Columns().List(), isAssigned))
		}))
}

// eachDue visits the statement triggers of a timing that fire for an operation, and whose conditions hold.
func (s *statement) eachDue(target *exec.Target, timing, operation catalog.TriggerType, visit func(*catalog.Trigger) error) (err error) {
	for i := 0; i < len(target.Table.Triggers) && err == nil; i++ {
		trigger, holds := &target.Table.Triggers[i], vector.BoolValue(true)
		if trigger.Type&timingAndLevel != timing || !s.fires(trigger, target, operation) {
			continue
		} else if trigger.When != nil {
			holds, err = expr.Evaluate(trigger.When, &expr.Scope{Env: s.Env})
		}
		if err == nil && !holds.IsNull() && vector.As[bool](holds) {
			err = visit(trigger)
		}
	}
	return err
}

// fireNow runs the statement triggers of a timing.
func (s *statement) fireNow(target *exec.Target, timing, operation catalog.TriggerType) error {
	return s.eachDue(target, timing, operation, func(trigger *catalog.Trigger) error {
		row, err := s.call(s.Env, &Event{Table: target.Table, Trigger: trigger, Operation: operation})
		if row != nil && timing == catalog.Before {
			return pgerror.New(pgerror.TriggerProtocolViolated, "BEFORE STATEMENT trigger cannot return a value")
		}
		return err
	})
}

const after catalog.TriggerType = 0

func (s *statement) Truncating(table *catalog.Table, before bool) error {
	timing := after
	if before {
		timing = catalog.Before
	}
	return s.fireNow(&exec.Target{Table: table}, timing, catalog.OnTruncate)
}

// phase is all that a statement does to a table by one operation, until a trigger has seen its transition tables.
type phase struct {
	phaseKey
	// old and new are nil unless a trigger names them.
	old, new *rowLog
	seen     bool
	// ending is the only one of the phase's that still fires.
	ending *ending
}

type phaseKey struct {
	table     catalog.OID
	operation catalog.TriggerType
}

// enter returns the phase to which a write belongs. A new one begins with its BEFORE STATEMENT triggers.
func (s *statement) enter(target *exec.Target, operation catalog.TriggerType) (*phase, error) {
	key := phaseKey{target.Table.OID, operation}
	if p := s.phases[key]; p != nil && !p.seen {
		return p, nil
	}
	p := &phase{phaseKey: key}
	for _, trigger := range target.Table.Triggers {
		if trigger.Type.Has(operation) && trigger.OldTable != "" && p.old == nil {
			p.old = s.newLog()
		}
		if trigger.Type.Has(operation) && trigger.NewTable != "" && p.new == nil {
			p.new = s.newLog()
		}
	}
	s.phases[key] = p
	return p, s.fireNow(target, catalog.Before, operation)
}

// transitions returns the tables that a trigger names.
func (p *phase) transitions(trigger *catalog.Trigger) map[string]scan.Table {
	if trigger.OldTable == "" && trigger.NewTable == "" {
		return nil
	}
	tables := map[string]scan.Table{trigger.OldTable: p.old, trigger.NewTable: p.new}
	delete(tables, "")
	p.seen = true
	return tables
}

// ending is the keys.Occasion of AFTER STATEMENT triggers.
type ending struct {
	statement *statement
	phase     *phase
	table     *catalog.Table
}

// leave queues a phase's AFTER STATEMENT triggers, in place of any that an earlier write has queued.
func (s *statement) leave(target *exec.Target, p *phase) error {
	p.ending = &ending{s, p, target.Table}
	return s.eachDue(target, after, p.operation, func(trigger *catalog.Trigger) error {
		s.Queue(target.Table, trigger, p.ending)
		return nil
	})
}

func (e *ending) Fire(env *types.Env, triggers []*catalog.Trigger) (err error) {
	for i := 0; i < len(triggers) && err == nil && e.phase.ending == e; i++ {
		_, err = e.statement.call(env, &Event{Table: e.table, Trigger: triggers[i], Operation: e.phase.operation, Transitions: e.phase.transitions(triggers[i])})
	}
	return err
}
