package bind

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/sql/expr"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

func (s *scope) sees(item *fromItem) bool { return !item.lateralOnly || s.lateral }

// noteUse checks and counts a reference to an item of level s.
func (b *binder) noteUse(s *scope, item *fromItem, at int32) {
	if item.lateralOnly && item.lateralBarred {
		err := pgerror.New(pgerror.InvalidColumnReference, invalidReference, item.name).At(at)
		if item.isTarget {
			fail(err.WithHint(unreachableEntry, item.name))
		}
		fail(err.WithDetail("The combining JOIN type must be INNER or LEFT for a LATERAL reference."))
	}
	if s != b.scope || item.lateralOnly {
		b.correlations++
	}
}

// use returns a field's value as it is written at one place.
func (b *binder) use(f field, at int32) field {
	if use := b.views.onUse[f.Expr]; use != nil {
		f.Expr = use()
	}
	b.notes.column(f.value)
	e := *f.Expr
	f.Expr, f.at = &e, at
	b.references = append(b.references, reference{use: &e, at: at})
	return f
}

// locate returns the place where a column was used.
func (b *binder) locate(use *expr.Expr) int32 {
	for _, r := range b.references {
		if r.use == use || r.use.Any(func(e *expr.Expr) bool { return e == use }) {
			return r.at
		}
	}
	return nowhere
}

func (b *binder) columnRef(n *pg_query.ColumnRef) value {
	at, names := n.Location, parse.Names(n.Fields)
	if b.scope.clause == inDefault {
		failAt(at, pgerror.FeatureNotSupported, "cannot use column reference in DEFAULT expression")
	}
	qualifier, name := names[:len(names)-1], names[len(names)-1]
	if len(qualifier) > 0 {
		item := b.qualifiedItem(qualifier, name, at)
		if isStar(n) {
			return b.wholeRow(item, at)
		}
		if f := b.column(item, name, at); f != nil {
			return b.use(*f, at).value
		}
		if call, ok := b.attributeCall(name, b.wholeRow(item, at)); ok {
			return call
		}
		fail(b.missingColumn(qualifier[len(qualifier)-1], name).At(at))
	}
	for s := b.scope; s != nil; s = s.parent {
		if f := b.findColumn(s, name, at); f != nil {
			return b.use(*f, at).value
		}
	}
	item := b.findItem(names, at)
	if item == nil {
		fail(b.missingColumn("", name).At(at))
	}
	return b.wholeRow(item, at)
}

func isStar(n *pg_query.ColumnRef) bool {
	return n != nil && n.Fields[len(n.Fields)-1].GetAStar() != nil
}

// findColumn looks for an unqualified name on one level.
func (b *binder) findColumn(s *scope, name string, at int32) *field {
	if f := b.findOnce(s, name, at, b.spelledColumn); f != nil {
		return f
	}
	return b.findOnce(s, name, at, b.column)
}

func (b *binder) findOnce(s *scope, name string, at int32, column func(*fromItem, string, int32) *field) (found *field) {
	for _, item := range s.visible {
		if item.fieldsHidden || !s.sees(item) {
			continue
		}
		if f := column(item, name, at); f != nil {
			if found != nil {
				failAt(at, pgerror.AmbiguousColumn, ambiguousColumn, name)
			}
			b.noteUse(s, item, at)
			found = f
		}
	}
	return found
}

// respell returns the name of the only dataset's column that name means in another case, or else name.
func respell(fields []field, name string) string {
	spelled := name
	for i := range fields {
		if f := &fields[i]; f.name == name {
			return name
		} else if f.anyCase && f.name != spelled && strings.EqualFold(f.name, name) {
			if spelled != name {
				return name
			}
			spelled = f.name
		}
	}
	return spelled
}

func (item *fromItem) find(name string, at int32) (found *field) {
	for i := range item.fields {
		if item.fields[i].name == name {
			if found != nil {
				failAt(at, pgerror.AmbiguousColumn, ambiguousColumn, name)
			}
			found = &item.fields[i]
		}
	}
	return found
}

// qualifiedItem returns the item that the qualifier of a column, or of a star if column is empty, names.
func (b *binder) qualifiedItem(qualifier []string, column string, at int32) *fromItem {
	if len(qualifier) > 3 {
		if column == "" {
			column = "*"
		}
		failAt(at, pgerror.SyntaxError, tooManyNames, strings.Join(qualifier, ".")+"."+column)
	}
	item := b.findItem(qualifier, at)
	if item == nil {
		fail(b.missingItem(qualifier).At(at))
	}
	return item
}

// findItem resolves a name of one to three parts on the nearest level that has it.
func (b *binder) findItem(names []string, at int32) (found *fromItem) {
	name := names[len(names)-1]
	matches := func(item *fromItem) bool { return item.name == name }
	if len(names) > 1 {
		table := b.tableOrNil(names)
		matches = func(item *fromItem) bool { return item.isTable(table) && !item.aliased }
	}
	for s := b.scope; s != nil && found == nil; s = s.parent {
		for _, item := range s.visible {
			if item.nameHidden || !s.sees(item) || !matches(item) {
				continue
			}
			if found != nil {
				failAt(at, pgerror.AmbiguousAlias, `table reference "%s" is ambiguous`, name)
			}
			b.noteUse(s, item, at)
			found = item
		}
	}
	return found
}

func (item *fromItem) isTable(t *catalog.Table) bool {
	return t != nil && item.table != nil && item.table.OID == t.OID
}

func (b *binder) tableOrNil(names []string) *catalog.Table {
	if b.Catalog == nil {
		return nil
	}
	var parts [3]string
	copy(parts[len(parts)-len(names):], names)
	table, err := b.lookUp(catalog.Name{Database: parts[0], Schema: parts[1], Object: parts[2]})
	if err != nil {
		return nil
	}
	return table
}

// expandStar returns the columns that * or name.* stands for.
func (b *binder) expandStar(n *pg_query.ColumnRef) (fields []field) {
	items := slices.DeleteFunc(slices.Clone(b.scope.visible), func(item *fromItem) bool { return item.fieldsHidden })
	if qualifier := parse.Names(n.Fields[:len(n.Fields)-1]); len(qualifier) > 0 {
		items = []*fromItem{b.qualifiedItem(qualifier, "", n.Location)}
	} else if len(items) == 0 {
		failAt(n.Location, pgerror.SyntaxError, "SELECT * with no tables specified is not valid")
	}
	for _, item := range items {
		for _, f := range item.fields {
			if !f.onlyByName {
				fields = append(fields, b.use(f, n.Location))
			}
		}
	}
	return b.notes.star(n, fields)
}
