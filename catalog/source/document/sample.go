package document

import (
	"slices"
	"strconv"

	"pimento/catalog/source"
	"pimento/catalog/source/files"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

const maxColumns = 1600

// kinds is a set of them, without Null.
type kinds uint16

const (
	// isLong marks a number that a double may not hold.
	isLong  kinds = 1 << (Object + 1)
	numbers kinds = 1<<Integer | 1<<Float | 1<<Decimal | isLong
	nested  kinds = 1<<Array | 1<<Object

	largestExactInteger = 1 << 53
)

func kindsOf(v *Value) kinds {
	if v.Kind == Integer && len(v.Text) > 15 {
		if n, _ := strconv.ParseInt(v.Text, 10, 64); n > largestExactInteger || n < -largestExactInteger {
			return 1<<Integer | isLong
		}
	}
	return 1 << v.Kind &^ (1 << Null)
}

// inferred has each type that is inferred, narrowest first, with the kinds that it holds.
var inferred = []struct {
	*types.Type
	holds kinds
}{
	{types.Bool, 1 << Bool}, {types.Int8, 1<<Integer | isLong}, {types.Float8, 1<<Integer | 1<<Float}, {types.Numeric, numbers},
	{types.Bytea, 1 << Binary}, {types.UUID, 1 << UUID}, {types.Timestamptz, 1 << Time}, {types.Text, ^nested},
}

func (k kinds) columnType() *types.Type {
	if k == 0 {
		return types.Text
	}
	for _, t := range inferred {
		if k&^t.holds == 0 {
			return t.Type
		}
	}
	return types.JSONB
}

// heldBy returns the kinds that a column may have been inferred from.
func heldBy(column *types.Type) kinds {
	for _, t := range inferred {
		if t.Type == column {
			return t.holds
		}
	}
	return ^kinds(0)
}

// Sample infers columns from some documents.
type Sample struct {
	layout *Layout
	// names are in the order in which they were first seen.
	names  []string
	found  map[string]evidence
	fields []field
}

type evidence struct {
	kinds
	wasUnnested bool
	// isText marks a column that has been text, and stays that.
	isText bool
}

// NewSample returns one of no documents.
func (l *Layout) NewSample() *Sample {
	s := &Sample{layout: l, found: map[string]evidence{}}
	if kept := l.kept.Load(); kept != nil {
		for _, c := range *kept {
			s.names, s.found[c.Name] = append(s.names, c.Name), evidence{kinds: heldBy(c.Type), isText: c.Type == types.Text}
		}
	}
	return s
}

// Add takes an Object.
func (s *Sample) Add(document Value) (err error) {
	if s.fields, err = s.layout.fields(s.fields[:0], &document); err != nil {
		return err
	}
	for _, f := range s.fields {
		if _, err := s.note(f); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sample) note(f field) (isNew bool, _ error) {
	e, isKnown := s.found[f.name]
	if !isKnown && len(s.names) == maxColumns {
		return false, pgerror.New(pgerror.TooManyColumns, "the documents have more than %d different fields", maxColumns).
			WithHint("Unnest less, or declare the objects whose keys vary as jsonb under columns.")
	} else if !isKnown {
		s.names = append(s.names, f.name)
	}
	if f.isUnnested {
		e.wasUnnested = true
	} else {
		e.kinds |= kindsOf(f.value)
	}
	s.found[f.name] = e
	return !isKnown, nil
}

func (s *Sample) seen() (columns []source.Column) {
	for _, name := range s.names {
		e := s.found[name]
		c := source.Column{Name: name, Type: e.columnType(), Mod: types.NoMod}
		if i := files.FindColumn(s.layout.names, name); i >= 0 {
			c.Type, c.Mod = s.layout.declared[i].Type, s.layout.declared[i].Mod
		} else if e.isText {
			c.Type = types.Text
		} else if e.wasUnnested && e.kinds == 0 {
			continue
		} else if e.wasUnnested {
			c.Type = types.JSONB
		}
		columns = append(columns, c)
	}
	return columns
}

// Columns returns those of the documents, and then any other whose type is declared. One that was always null is text.
func (s *Sample) Columns() []source.Column {
	columns := s.seen()
	for _, c := range s.layout.declared {
		if !slices.ContainsFunc(s.names, func(name string) bool { return files.FindColumn([]string{c.Name}, name) == 0 }) {
			columns = append(columns, c)
		}
	}
	return columns
}
