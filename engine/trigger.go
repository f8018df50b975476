package engine

import (
	"slices"

	"pimento/catalog"
	"pimento/engine/keys"
	"pimento/engine/routine"
	"pimento/engine/trigger"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// NewTriggers implements keys.TriggerHost.
func (x *execution) NewTriggers(checker *keys.Checker) keys.Triggers {
	return trigger.New(checker, x.fire)
}

// fire implements trigger.Caller.
func (s *Session) fire(env *types.Env, event *trigger.Event) (trigger.Row, error) {
	if err := s.takeTurn(env); err != nil {
		return nil, err
	}
	defer s.endTurn(env)
	s.firing = append(s.firing, event)
	defer func() { s.firing = s.firing[:len(s.firing)-1] }()
	definition := event.Trigger
	p, err := s.program(env, definition.Function, nil, nil, event.Table)
	if err != nil {
		return nil, err
	} else if p.tableRow == nil || p.Table != event.Table {
		p.Table, p.tableRow = event.Table, event.Table.RowType()
	}
	rowType, h := p.tableRow, &host{caller: env, event: event}
	h.call.Trigger = &routine.Trigger{Name: definition.Name, When: definition.Type.Timing(), Level: definition.Type.Level(),
		Operation: event.Operation.Operations()[0], Table: event.Table, Arguments: definition.Arguments,
		RowType: rowType, New: recordOf(rowType, event.New), Old: recordOf(rowType, event.Old)}
	var result trigger.Row
	h.call.Return = func(v routine.Value) error {
		result = fieldsOf(rowType, v.Value)
		return nil
	}
	err = s.invoke(h, p, nil)
	return result, err
}

func recordOf(t *types.Type, row trigger.Row) vector.Value {
	if row == nil {
		return vector.Value{}
	}
	fields := t.FieldVectors()
	for i, field := range fields {
		field.PushValue(row[i])
	}
	return vector.Value{Kind: vector.Bytes, Data: types.AppendRecord(nil, fields, 0)}
}

func fieldsOf(t *types.Type, record vector.Value) trigger.Row {
	if record.IsNull() {
		return nil
	}
	fields, row := t.FieldVectors(), make(trigger.Row, len(t.Fields))
	types.DecodeRecord(t, record.Data, fields)
	for i, field := range fields {
		row[i] = field.Get(0)
	}
	return row
}

// isInUse reports whether a cursor reads a table, or one of its triggers is running.
func (s *Session) isInUse(table catalog.OID) bool {
	return s.isInCursor(table) || slices.ContainsFunc(s.firing, func(e *trigger.Event) bool { return e.Table.OID == table })
}

func (s functionSession) TriggerDepth() int { return len(s.firing) }
