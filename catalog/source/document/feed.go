package document

import (
	"pimento/catalog/source"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// Feed passes the changes of a table that has a key to a Sink. The position that it is given is only for its errors.
type Feed struct {
	sink       source.Sink
	table      int
	key        []int
	rows, keys *Decoder
	old        []vector.Value
}

// NewFeed takes a table and its place among those that are followed.
func (l *Layout) NewFeed(sink source.Sink, place int, table source.Followed) *Feed {
	var key []source.Column
	for _, at := range table.Key {
		key = append(key, table.Columns[at])
	}
	return &Feed{sink: sink, table: place, key: table.Key, rows: l.NewDecoder(table.Columns), keys: l.NewDecoder(key), old: make([]vector.Value, len(table.Columns))}
}

// Put inserts or updates a whole document, after reporting what the columns lack.
func (f *Feed) Put(operation source.Operation, document Value, at source.Position) error {
	var refusal error
	row, err := f.rows.Changed(document, func(columns []source.Column) error {
		refusal = f.sink.Columns(f.table, columns)
		return refusal
	})
	if refusal != nil {
		return refusal
	} else if err != nil {
		return f.Stop(err, at)
	}
	return f.sink.Change(&source.Change{Table: f.table, Operation: operation, New: row})
}

// Delete takes a document that has at least the key.
func (f *Feed) Delete(document Value, at source.Position) error {
	key, err := f.keys.Row(document)
	if err != nil {
		return f.Stop(err, at)
	}
	for i, place := range f.key {
		f.old[place] = key[i]
	}
	return f.sink.Change(&source.Change{Table: f.table, Operation: source.Delete, Old: f.old})
}

// Stop returns the error that takes the table off its stream, at an event that cannot be read.
func (f *Feed) Stop(err error, at source.Position) error {
	cause := pgerror.From(err)
	failure := pgerror.New(pgerror.DataException, "cannot apply the change at %s: %s", at, cause.Message)
	failure.Detail, failure.Hint = cause.Detail, cause.Hint
	return &source.TableError{Table: f.table, Err: failure}
}
