package document

import (
	"errors"
	"slices"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// batchBytes ends a batch of long rows early.
const batchBytes = 4 << 20

// Decoder makes rows of some columns, on one goroutine. A row that it returns lasts until its next call.
type Decoder struct {
	layout  *Layout
	columns []converter
	places  map[string]int
	// fields are those of the latest document, and found has each column's among them.
	fields, found []field
	batch         *vector.Batch
	row           []vector.Value
	// others has the fields of a stream that are not among the columns.
	others *Sample
}

// NewDecoder takes the columns of a Request or of a Followed.
func (l *Layout) NewDecoder(columns []source.Column) *Decoder {
	d := &Decoder{layout: l, places: map[string]int{}, found: make([]field, len(columns)), row: make([]vector.Value, len(columns))}
	d.others = &Sample{layout: l, found: map[string]evidence{}}
	env, vectorKinds := types.DefaultEnv(), make([]vector.Kind, len(columns))
	for i, c := range columns {
		d.columns = append(d.columns, converter{Column: c, isDeclared: l.IsDeclared(c.Name), holds: heldBy(c.Type), env: env})
		d.places[c.Name], vectorKinds[i] = i, c.Type.Kind
	}
	d.batch = vector.NewBatch(vectorKinds)
	return d
}

// NewTypedDecoder is for documents whose schema is known. Each column takes what a declared one would.
func NewTypedDecoder(columns []source.Column) *Decoder {
	d := new(Layout).NewDecoder(columns)
	for i := range d.columns {
		d.columns[i].isDeclared = true
	}
	return d
}

// Add adds a document to a scan's batch, and emits that if it is full. The scan ends with Flush.
func (d *Decoder) Add(document Value, emit func(*vector.Batch) error) error {
	if err := d.match(&document); err != nil {
		return err
	} else if err := d.push(); err != nil {
		return err
	} else if rows := d.batch.Rows; rows == vector.BatchRows || rows%16 == 0 && d.batch.Size() > batchBytes {
		return d.Flush(emit)
	}
	return nil
}

// Flush emits the rows that have been added.
func (d *Decoder) Flush(emit func(*vector.Batch) error) error {
	if d.batch.Rows == 0 {
		return nil
	}
	defer d.batch.Reset()
	return emit(d.batch)
}

// Row returns a document's values, whatever other fields it has.
func (d *Decoder) Row(document Value) ([]vector.Value, error) {
	if err := d.match(&document); err != nil {
		return nil, err
	}
	return d.values()
}

// Changed is Row for a stream. If the document has a field that the columns lack or cannot hold, it first calls
// report, which is for source.Sink's Columns, and returns its error as it is.
func (d *Decoder) Changed(document Value, report func([]source.Column) error) ([]vector.Value, error) {
	if err := d.match(&document); err != nil {
		return nil, err
	}
	differs := false
	for _, f := range d.fields {
		if f.value.Kind == Null {
			continue
		} else if place, isColumn := d.places[f.name]; isColumn {
			differs = differs || !d.columns[place].takes(f.value)
		} else if !f.isUnnested {
			isNew, err := d.others.note(f)
			if differs = differs || isNew; err != nil {
				return nil, err
			}
		}
	}
	if differs {
		if err := report(slices.Concat(d.widened(), d.others.seen())); err != nil {
			return nil, err
		}
	}
	return d.values()
}

// widened returns the columns, with types that also hold the latest document.
func (d *Decoder) widened() []source.Column {
	columns := make([]source.Column, len(d.columns))
	for i, c := range d.columns {
		if v := d.found[d.places[c.Name]].value; v != nil && !c.takes(v) {
			c.Type = (c.holds | kindsOf(v)).columnType()
		}
		columns[i] = c.Column
	}
	return columns
}

func (d *Decoder) match(document *Value) (err error) {
	if d.fields, err = d.layout.fields(d.fields[:0], document); err != nil {
		return err
	}
	clear(d.found)
	for _, f := range d.fields {
		place, isColumn := d.places[f.name]
		if !isColumn {
			continue
		} else if other := d.found[place]; other.value != nil && other.parent != f.parent {
			return pgerror.New(pgerror.AmbiguousColumn, `two fields of a document make the column "%s"`, f.name).
				WithHint("One has a dot in its name. Declare the object that has the other as jsonb under columns.")
		}
		d.found[place] = f
	}
	return nil
}

func (d *Decoder) push() error {
	for i := range d.columns {
		c := &d.columns[i]
		v := d.found[d.places[c.Name]].value // a request may name a column twice
		if err := c.push(v, d.batch.Columns[i]); err != nil {
			return d.explain(err, c, v)
		}
	}
	d.batch.Rows++
	return nil
}

func (d *Decoder) values() ([]vector.Value, error) {
	d.batch.Reset()
	if err := d.push(); err != nil {
		return nil, err
	}
	for i, column := range d.batch.Columns {
		d.row[i] = column.Get(0)
	}
	return d.row, nil
}

func (d *Decoder) explain(err error, c *converter, v *Value) error {
	failure := pgerror.New(pgerror.InvalidTextRepresentation, `column "%s": %s does not fit the type %s`, c.Name, shown(v), c.Type.Format(c.Mod))
	if !errors.Is(err, errMisfit) {
		failure = failure.WithDetail("%s", pgerror.From(err).Message)
	}
	switch {
	case c.isDeclared:
		return failure.WithHint("Change the type under columns, or mend the document.")
	case errors.Is(err, errMisfit):
		return failure.WithHint("Declare the column as %s under columns, or raise %s.", (c.holds | kindsOf(v)).columnType().SQLName, d.layout.sampleKey)
	}
	return failure.WithHint("Declare another type for the column under columns, such as bytea for a string or json for an object, or mend the document.")
}
