package catalog

import (
	"cmp"
	"slices"
	"strconv"

	"pimento/catalog/form"
	"pimento/sql/expr"
)

// Trigger is a trigger's definition. Its table or view holds it.
type Trigger struct {
	OID       OID         `json:"oid"`
	Name      string      `json:"name"`
	Type      TriggerType `json:"type"`
	Firing    Firing      `json:"firing,omitempty"`
	Function  OID         `json:"function"`
	Arguments []string    `json:"arguments,omitempty"`
	// Columns is the list of UPDATE OF.
	Columns []expr.ColumnID `json:"columns,omitempty"`
	// When is nil, or names columns as OldColumn and NewColumn do. Form shows it.
	When *expr.Expr `json:"-"`
	Form form.Form  `json:"form,omitempty"`
	// OldTable and NewTable are the names of the transition tables, or empty.
	OldTable string `json:"old_table,omitempty"`
	NewTable string `json:"new_table,omitempty"`
	// Constraint is 0 unless this is a constraint trigger, and From is then the table that its FROM names, or 0.
	Constraint OID `json:"constraint,omitempty"`
	From       OID `json:"from,omitempty"`
	Deferral
	// Parent is 0, or the trigger of a partition's parent of which this is a copy.
	Parent  OID    `json:"parent,omitempty"`
	Comment string `json:"comment,omitempty"`
}

// TriggerType says when a trigger fires, in the bits of pg_trigger.tgtype.
type TriggerType int16

// The bits. A trigger that is neither Before nor Instead fires after.
const (
	ForEachRow TriggerType = 1 << iota
	Before
	OnInsert
	OnDelete
	OnUpdate
	OnTruncate
	Instead

	AnyOperation = OnInsert | OnDelete | OnUpdate | OnTruncate
)

// Has reports whether t has any of some bits.
func (t TriggerType) Has(bits TriggerType) bool { return t&bits != 0 }

// Timing returns BEFORE, AFTER or INSTEAD OF.
func (t TriggerType) Timing() string {
	switch {
	case t.Has(Before):
		return "BEFORE"
	case t.Has(Instead):
		return "INSTEAD OF"
	}
	return "AFTER"
}

// Level returns ROW or STATEMENT.
func (t TriggerType) Level() string {
	if t.Has(ForEachRow) {
		return "ROW"
	}
	return "STATEMENT"
}

// Operations returns the keyword of each operation in t.
func (t TriggerType) Operations() (words []string) {
	for i, word := range [...]string{"INSERT", "DELETE", "UPDATE", "TRUNCATE"} {
		if t.Has(OnInsert << i) {
			words = append(words, word)
		}
	}
	return words
}

// Firing says under which session_replication_role a trigger fires, in pg_trigger's letters.
type Firing string

// The settings. pg_trigger shows the first as O.
const (
	FiresOnOrigin  Firing = ""
	FiresOnReplica Firing = "R"
	FiresAlways    Firing = "A"
	FiresNever     Firing = "D"
)

// In reports whether the trigger fires in a session.
func (f Firing) In(replica bool) bool {
	return f == FiresAlways || f != FiresNever && replica == (f == FiresOnReplica)
}

// OldColumn is the ID by which a trigger's WHEN reads a column of OLD.
func OldColumn(id expr.ColumnID) expr.ColumnID { return 2 * id }

// NewColumn is the ID by which a trigger's WHEN reads a column of NEW.
func NewColumn(id expr.ColumnID) expr.ColumnID { return 2*id + 1 }

// WhenColumns returns the columns that WHEN names. A whole row names none.
func (t *Trigger) WhenColumns() (ids []expr.ColumnID) {
	for _, piece := range t.Form {
		if piece.Kind == form.Column && !slices.Contains(ids, piece.Column) {
			ids = append(ids, piece.Column)
		}
	}
	return ids
}

// Uses reports whether the trigger names a column of its table.
func (t *Trigger) Uses(column expr.ColumnID) bool {
	return slices.Contains(t.Columns, column) || slices.Contains(t.WhenColumns(), column)
}

// Needs returns the objects, other than its table, without which the trigger cannot exist.
func (t *Trigger) Needs() []OID {
	return slices.DeleteFunc(slices.Concat([]OID{t.Function, t.From}, TypesOf(t.When), NamedBy(t.When)), func(oid OID) bool { return oid < FirstOID })
}

// Trigger returns a trigger by name, or nil.
func (t *Table) Trigger(name string) *Trigger {
	return find(t.Triggers, func(trigger *Trigger) bool { return trigger.Name == name })
}

// TriggerByOID returns one of the table's triggers, or nil.
func (t *Table) TriggerByOID(oid OID) *Trigger {
	return find(t.Triggers, func(trigger *Trigger) bool { return trigger.OID == oid })
}

// HasTriggers reports whether a write to the table may fire any.
func (t *Table) HasTriggers() bool { return len(t.Triggers) > 0 || t.TriggersBelow != 0 }

// HasTrigger reports whether a trigger, enabled or not, has all of some bits.
func (t *Table) HasTrigger(bits TriggerType) bool {
	return find(t.Triggers, func(trigger *Trigger) bool { return trigger.Type&bits == bits }) != nil
}

// InterceptsRows reports whether a trigger may change a row, or take it over, before it is written.
func (t *Table) InterceptsRows() bool {
	return t.TriggersBelow.Has(Before) || t.HasTrigger(ForEachRow|Before) || t.HasTrigger(Instead)
}

// AsTransition returns the definition of a transition table of t. Only its name identifies it.
func (t *Table) AsTransition(name string) *Table {
	return &Table{Database: t.Database, Name: name, Columns: t.Columns, LastColumn: t.LastColumn, IsTransition: true}
}

const triggerLink = "trigger" // to a table from each of its triggers, and from what they need

func (t *Table) triggerLinks() (links []link) {
	for _, trigger := range t.Triggers {
		for _, oid := range append(trigger.Needs(), trigger.OID) {
			links = append(links, link{Key{oid, triggerLink}, t.OID})
		}
		if trigger.Constraint != 0 {
			links = append(links, link{Key{t.Namespace, trigger.Name}, t.OID}, link{Key{trigger.Constraint, constraintLink}, t.OID})
		}
	}
	return links
}

// Triggered returns the tables with a trigger that has an OID, or that needs the object which has it.
func (c *Catalog) Triggered(oid OID) []*Table { return linked[*Table](c, Key{oid, triggerLink}) }

type triggerRecord struct {
	Trigger
	Condition storedExpr `json:"when,omitempty"`
}

// KeyDuty is a part of enforcing a key that can be switched off. PostgreSQL has an internal trigger for each.
type KeyDuty uint8

// The duties. The first two are the referenced table's, and the last is a deferrable unique key's.
const (
	ParentDeleted KeyDuty = iota + 1
	ParentUpdated
	ChildInserted
	ChildUpdated
	UniqueRechecked
)

// dutyRange gives each duty OIDs above those of stored objects. All have ten digits, so names sort as the duties do.
const dutyRange = 500_000_000

// Of returns the OID of the internal trigger that does the duty for a constraint.
func (d KeyDuty) Of(constraint OID) OID { return constraint + OID(d+1)*dutyRange }

// ConstraintOfKeyTrigger is the inverse of KeyDuty.Of.
func ConstraintOfKeyTrigger(oid OID) OID { return oid % dutyRange }

// KeyTrigger is an internal trigger. It is only shown and switched: package keys does its work.
type KeyTrigger struct {
	Trigger
	Duty KeyDuty
	// Index is the constraint's, or the one that it refers to. Key is nil for a unique key.
	Index OID
	Key   *ForeignKey
}

// actionFunctions has the OID of the function that pg_proc lists for an action on delete. That for an update follows it.
var actionFunctions = map[Action]OID{Cascade: 1646, Restrict: 1648, SetNull: 1650, SetDefault: 1652, NoAction: 1654}

// The other functions of internal triggers.
const recheckFunction, insertCheckFunction, updateCheckFunction OID = 1250, 1644, 1645

// KeyTriggers returns a table's internal triggers, in the order of their names.
func (c *Catalog) KeyTriggers(t *Table) (list []KeyTrigger) {
	add := func(prefix string, duty KeyDuty, constraint OID, trigger Trigger, index OID, key *ForeignKey) {
		trigger.OID, trigger.Constraint = duty.Of(constraint), constraint
		trigger.Name, trigger.Firing = prefix+strconv.Itoa(int(trigger.OID)), t.KeyFiring[trigger.OID]
		trigger.Type |= ForEachRow
		list = append(list, KeyTrigger{trigger, duty, index, key})
	}
	for _, child := range c.Referencing(t.OID) {
		for _, key := range child.ForeignKeys {
			for i, action := range []Action{key.OnDelete, key.OnUpdate} {
				trigger := Trigger{Type: OnDelete << i, Function: actionFunctions[action] + OID(i), From: child.OID}
				if action == NoAction {
					trigger.Deferral = key.Deferral
				}
				if key.Table == t.OID {
					add("RI_ConstraintTrigger_a_", ParentDeleted+KeyDuty(i), key.OID, trigger, key.Index, &key)
				}
			}
		}
	}
	for _, key := range t.ForeignKeys {
		const prefix = "RI_ConstraintTrigger_c_"
		add(prefix, ChildInserted, key.OID, Trigger{Type: OnInsert, Function: insertCheckFunction, From: key.Table, Deferral: key.Deferral}, key.Index, &key)
		add(prefix, ChildUpdated, key.OID, Trigger{Type: OnUpdate, Function: updateCheckFunction, From: key.Table, Deferral: key.Deferral}, key.Index, &key)
	}
	for _, index := range t.Indexes {
		prefix := "Unique_ConstraintTrigger_"
		if index.Primary {
			prefix = "PK_ConstraintTrigger_"
		}
		if index.Deferrable {
			add(prefix, UniqueRechecked, index.Constraint, Trigger{Type: OnInsert | OnUpdate, Function: recheckFunction, Deferral: index.Deferral}, index.OID, nil)
		}
	}
	slices.SortFunc(list, func(a, b KeyTrigger) int { return cmp.Compare(a.Name, b.Name) })
	return list
}

// The trigger functions that are built in.
const (
	SuppressRedundantUpdates OID = 1291
	UpdateDocument           OID = 3752
	UpdateDocumentByColumn   OID = 3753
)

// BuiltinTriggerFunctions has them by name.
var BuiltinTriggerFunctions = map[string]OID{
	"suppress_redundant_updates_trigger": SuppressRedundantUpdates,
	"tsvector_update_trigger":            UpdateDocument,
	"tsvector_update_trigger_column":     UpdateDocumentByColumn,
}
