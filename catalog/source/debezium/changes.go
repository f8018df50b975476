package debezium

import (
	"slices"

	"pimento/catalog/source"
	"pimento/catalog/source/document"
	"pimento/catalog/source/files"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// Changes turns one table's events into changes, on one goroutine.
type Changes struct {
	reader *Reader
	table  source.Followed
	emit   func(*source.Change) error
	report func([]source.Column) error

	names   []string
	places  map[string]int
	implied []*field
	// identifying has the places of the columns by which a row is found.
	identifying       []int
	typed, sampled    *document.Decoder
	identifyingValues *document.Decoder
	row               document.Value
	unchanged         []bool

	// held is the row of a delete that may be the first half of a key's change, and heldPlace its event's logPlace.
	held      []vector.Value
	heldPlace string
}

// NewChanges takes emit, which may keep nothing of a change. report is told of the columns that an event without a schema
// needs, as source.Sink is. If it is nil, a field that the dataset does not declare is an error.
func (r *Reader) NewChanges(table source.Followed, emit func(*source.Change) error, report func([]source.Column) error) *Changes {
	c := &Changes{reader: r, table: table, emit: emit, report: report, places: map[string]int{}, unchanged: make([]bool, len(table.Columns))}
	var declaredNames []string
	for _, declared := range r.dataset.Columns {
		declaredNames = append(declaredNames, declared.Name)
	}
	var identifying []source.Column
	for i, column := range table.Columns {
		declaredType := ""
		if at := files.FindColumn(declaredNames, column.Name); at >= 0 {
			declaredType = r.dataset.Columns[at].Type
		}
		c.names, c.places[column.Name], c.implied = append(c.names, column.Name), i, append(c.implied, implied(column.Type, column.Mod, declaredType))
		if len(table.Key) == 0 || slices.Contains(table.Key, i) {
			c.identifying, identifying = append(c.identifying, i), append(identifying, column)
		}
	}
	c.typed, c.sampled, c.identifyingValues = document.NewTypedDecoder(table.Columns), r.layout.NewDecoder(table.Columns), document.NewTypedDecoder(identifying)
	return c
}

// Add emits what an event changes, except that a delete waits for the next event or for End. If it cannot decode the event, it emits nothing.
func (c *Changes) Add(e *Event) error {
	switch e.Op {
	case Note:
		return nil
	case Truncate:
		return c.after(&source.Change{Operation: source.Truncate})
	case Delete, Tombstone:
		return c.delete(e)
	}
	row, err := c.newRow(e)
	if err != nil {
		return err
	}
	change := source.Change{Operation: source.Insert, New: row}
	if slices.Contains(c.unchanged, true) {
		change.Operation, change.Unchanged = source.Update, c.unchanged
	}
	if e.Op == Update {
		change.Operation = source.Update
		if change.Old, err = c.oldRow(e.before); err != nil {
			return err
		}
	} else if change.Unchanged != nil && c.held != nil && c.heldPlace == e.logPlace { // only the deleted row has those values
		change.Old, c.held = c.held, nil
	}
	if err := c.checkIdentified(&change); err != nil {
		return err
	}
	return c.after(&change)
}

// End emits a delete that waits.
func (c *Changes) End() error {
	old := c.held
	if c.held = nil; old == nil {
		return nil
	}
	return c.emit(&source.Change{Operation: source.Delete, Old: old})
}

func (c *Changes) after(change *source.Change) error {
	if err := c.End(); err != nil {
		return err
	}
	return c.emit(change)
}

func (c *Changes) delete(e *Event) (err error) {
	var old []vector.Value
	if len(c.table.Key) > 0 {
		old, err = c.oldRow(e.Key)
	}
	if err == nil && old == nil {
		old, err = c.oldRow(e.before)
	}
	switch {
	case err != nil:
		return err
	case e.Op == Tombstone && (old == nil || c.held != nil && c.isHeld(old)):
		return nil
	case e.Op == Tombstone: // compaction may have removed its delete
		return c.emit(&source.Change{Operation: source.Delete, Old: old})
	case old == nil:
		return c.errUnidentified()
	}
	err = c.End()
	c.held, c.heldPlace = old, e.logPlace
	return err
}

func (c *Changes) isHeld(old []vector.Value) bool {
	return !slices.ContainsFunc(c.table.Key, func(at int) bool {
		t := c.table.Columns[at].Type
		return !slices.Equal(t.AppendValueKey(nil, old[at]), t.AppendValueKey(nil, c.held[at]))
	})
}

func (c *Changes) errUnidentified() error {
	return errEvent(`"before" lacks the values by which to find the row`).
		WithHint("Give the dataset the source's primary key, or have the source log whole rows, as PostgreSQL's REPLICA IDENTITY FULL does.")
}

func (c *Changes) checkIdentified(change *source.Change) error {
	if len(c.table.Key) == 0 && change.Operation == source.Update && (change.Old == nil || change.Unchanged != nil) {
		return c.errUnidentified()
	}
	for _, at := range c.table.Key {
		if change.New[at].IsNull() && (!c.unchanged[at] || change.Old == nil) {
			return pgerror.New(pgerror.NotNullViolation, `"after" has no value for the key column "%s"`, c.names[at])
		}
	}
	return nil
}

// oldRow returns a row of its own with the identifying values, or nil if a message lacks them.
func (c *Changes) oldRow(m Message) ([]vector.Value, error) {
	if m.value.Kind != document.Object {
		return nil, nil
	}
	var found document.Value
	found.Kind = document.Object
	for i, key := range m.value.Keys {
		if at := c.placeOf(key, m.value.Keys); slices.Contains(c.identifying, at) {
			v, err := c.decode(m, i, at)
			if found.Set(c.names[at], v); err != nil {
				return nil, err
			}
		}
	}
	values, err := c.identifyingValues.Row(found)
	if err != nil || len(c.table.Key) > 0 && slices.ContainsFunc(values, vector.Value.IsNull) {
		return nil, err
	}
	row := make([]vector.Value, len(c.names))
	for i, at := range c.identifying {
		row[at] = values[i].Clone()
	}
	return row, nil
}

// newRow also marks what is unchanged.
func (c *Changes) newRow(e *Event) ([]vector.Value, error) {
	m := e.after
	clear(c.unchanged)
	c.row = document.Value{Kind: document.Object, Keys: c.row.Keys[:0], Items: c.row.Items[:0]}
	for i, key := range m.value.Keys {
		switch at, v := c.placeOf(key, m.value.Keys), &m.value.Items[i]; {
		case at < 0 && c.report == nil && !c.reader.layout.IsDeclared(key):
			return nil, pgerror.New(pgerror.UndefinedColumn, `the dataset has no column "%.100s"`, key).
				WithHint("Declare it under columns. refresh_sql can then leave it out.")
		case e.Op != Read && c.reader.isPlaceholder(v):
			if at >= 0 {
				c.unchanged[at] = true
			}
		case at < 0:
			c.row.Set(key, *v)
		default:
			decoded, err := c.decode(m, i, at)
			if c.row.Set(c.names[at], decoded); err != nil {
				return nil, err
			}
		}
	}
	if m.schema != nil || c.report == nil {
		return c.typed.Row(c.row)
	}
	return c.sampled.Changed(c.row, c.report)
}

// placeOf returns that of a field's column, or -1. Only a declared column may differ from its field in case.
func (c *Changes) placeOf(key string, siblings []string) int {
	if at, found := c.places[document.ColumnName(key)]; found {
		return at
	} else if at := files.FindColumn(c.names, key); at >= 0 && c.reader.layout.IsDeclared(key) && !slices.Contains(siblings, c.names[at]) {
		return at
	}
	return -1
}

// decode takes the number of a message's field, and the place of its column.
func (c *Changes) decode(m Message, number, at int) (document.Value, error) {
	f, to := m.schema.member(m.value.Keys[number]), c.table.Columns[at].Type
	if f == nil || !f.explains(to) {
		f = c.implied[at]
	}
	v, err := c.reader.decode(m.value.Items[number], f, to)
	if err != nil {
		return v, Within(err, `column "%s"`, c.names[at])
	}
	return v, nil
}
