package trigger

import (
	"slices"

	"pimento/catalog"
	"pimento/catalog/partition"
	"pimento/engine/exec"
	"pimento/engine/partitioned"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/vector"
)

// member is a table whose row triggers a write fires: its target or, if that is partitioned, one of its leaves.
// A writer keeps rows in the target's order of columns.
type member struct {
	table *catalog.Table
	// positions has the place in table of each of the target's columns. It is nil if table is the target.
	positions     []int
	before, after []*rowTrigger
	// assigned has the columns of table that an update sets.
	assigned []expr.ColumnID
}

// rowTrigger is a row trigger that fires for some of a write's operations.
type rowTrigger struct {
	*catalog.Trigger
	member     *member
	operations catalog.TriggerType
	// condition is nil, or reads the old row and then the new.
	condition *expr.Program
	// number is an AFTER trigger's place in the writer's list, and isDue is set once a change calls for it.
	number int
	isDue  bool
}

func (w *writer) newMember(table *catalog.Table, positions []int) *member {
	m, target := &member{table: table, positions: positions}, w.Target
	ids := table.ColumnIDs()
	if positions != nil {
		target.Table, target.Assigned = table, nil
		for i, position := range positions {
			if ids[i] = table.Columns[position].ID; slices.Contains(w.Assigned, w.Table.Columns[i].ID) {
				target.Assigned = append(target.Assigned, ids[i])
			}
		}
		if target.Operations.Has(catalog.OnUpdate) { // a row that moves is deleted and inserted
			target.Operations |= catalog.OnDelete | catalog.OnInsert
		}
	}
	m.assigned = target.Assigned
	for i := range table.Triggers {
		if trigger := &table.Triggers[i]; trigger.Type.Has(catalog.ForEachRow) {
			w.arm(&rowTrigger{Trigger: trigger, member: m}, &target, ids)
		}
	}
	return m
}

// arm adds a trigger to its member's, if the write fires it. ids are the member's for the columns of the writer's rows.
func (w *writer) arm(t *rowTrigger, target *exec.Target, ids []expr.ColumnID) {
	for _, action := range actions {
		if operation := action.Operation(); target.Operations.Has(operation) && w.fires(t.Trigger, target, operation) {
			t.operations |= operation
		}
	}
	if t.operations == 0 {
		return
	} else if t.When != nil {
		columns := slices.Repeat(ids, 2)
		for i, id := range ids {
			columns[i], columns[len(ids)+i] = catalog.OldColumn(id), catalog.NewColumn(id)
		}
		t.condition = expr.Compile(t.When, &expr.Scope{Env: w.Env, Columns: columns})
	}
	if t.Type.Has(catalog.Before | catalog.Instead) {
		t.member.before = append(t.member.before, t)
	} else {
		t.number, t.member.after, w.after = len(w.after), append(t.member.after, t), append(w.after, t)
	}
}

// event returns the trigger's, for rows in the writer's order.
func (t *rowTrigger) event(action plan.Action, old, row Row) *Event {
	e := &Event{Table: t.member.table, Trigger: t.Trigger, Operation: action.Operation(), Assigned: t.member.assigned}
	if action != plan.Insert {
		e.Old = arranged(t.member, old)
	}
	if action != plan.Delete {
		e.New = arranged(t.member, row)
	}
	return e
}

// arranged puts the columns of the writer's rows in a member's order.
func arranged[Column any](m *member, row []Column) []Column {
	if m.positions == nil {
		return row
	}
	own := make([]Column, len(row))
	for i, position := range m.positions {
		own[position] = row[i]
	}
	return own
}

// restore is the inverse of arranged.
func (m *member) restore(own Row) Row {
	if m.positions == nil {
		return own
	}
	row := make(Row, len(own))
	for i, position := range m.positions {
		row[i] = own[position]
	}
	return row
}

// stray stands for the leaf of a row that belongs in none, and which the write then refuses.
var stray = &member{}

func (w *writer) memberAt(leaf *partition.Node) *member {
	if leaf == nil || leaf.Table.IsPartitioned() {
		return stray
	} else if w.leaves[leaf.Table.OID] == nil {
		w.leaves[leaf.Table.OID] = w.newMember(leaf.Table, leaf.Positions)
	}
	return w.leaves[leaf.Table.OID]
}

// sources returns the member that holds the row at each address.
func (w *writer) sources(addresses []int64) ([]*member, error) {
	members := slices.Repeat([]*member{w.whole}, len(addresses))
	if w.whole != nil {
		return members, nil
	}
	owners, err := w.pieces.Indexed.(*partitioned.Table).Owners(addresses)
	for i, leaf := range owners {
		members[i] = w.memberAt(leaf)
	}
	return members, err
}

// destinations returns the member in which each of some rows belongs.
func (w *writer) destinations(rows *vector.Batch) ([]*member, error) {
	members := slices.Repeat([]*member{w.whole}, rows.Rows)
	if w.whole != nil {
		return members, nil
	}
	tree := w.pieces.Indexed.(*partitioned.Table).Tree()
	if w.router == nil {
		w.router = tree.NewRouter(w.Env)
	}
	groups, err := w.router.Route(tree.Keys(rows))
	for _, group := range groups {
		for _, row := range group.Rows {
			members[row] = w.memberAt(group.Node)
		}
	}
	return members, err
}

func (w *writer) destination(row Row) (*member, error) {
	if w.whole != nil {
		return w.whole, nil
	}
	rows, err := w.generated(w.batchOf(row))
	if err != nil {
		return nil, err
	}
	members, err := w.destinations(rows)
	return members[0], err
}
