package ddl

import (
	"slices"
	"strconv"
	"strings"

	"pimento/catalog"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// isTaken reports whether a relation of the schema has a name, other than the table and its indexes.
func (t *draft) isTaken(name string) bool {
	key := catalog.Key{Parent: t.Namespace, Name: name}
	holder := t.mount.Catalog.Holder(key)
	if s, ok := holder.(*catalog.Sequence); ok && t.dropsSequence(s.OID) {
		holder = nil
	}
	return holder != nil && holder != catalog.Object(t.old) || t.holdsName(key) || slices.ContainsFunc(t.drafts, func(other *draft) bool {
		return other != t && other.Namespace == t.Namespace && other.Index(name) != nil
	})
}

// isFree reports whether a new relation in the table's schema could have a name.
func (t *draft) isFree(name string) bool {
	return !t.isTaken(name) && name != t.Name && t.Index(name) == nil
}

// isFreeForConstraint reports whether no constraint in the table's schema has a name.
func (t *draft) isFreeForConstraint(name string) bool {
	others := t.mount.Catalog.WithConstraint(t.Namespace, name)
	return !t.HasConstraint(name) && !slices.ContainsFunc(others, func(other *catalog.Table) bool { return other.OID != t.OID })
}

// constraintName returns the name given to a CHECK or a foreign key, or chooses one if that is empty.
func (t *draft) constraintName(given string, columns []string, label string) (string, error) {
	if given == "" {
		return t.chooseName(columns, label, t.isFreeForConstraint), nil
	} else if t.HasConstraint(given) {
		return "", t.duplicateConstraint(given)
	}
	return given, nil
}

func (t *draft) duplicateConstraint(name string) error {
	return pgerror.New(pgerror.DuplicateObject, `constraint "%s" for relation "%s" already exists`, name, t.Name)
}

// chooseName returns the first free one of table_columns_label, table_columns_label1 and so on, as PostgreSQL does.
func (t *draft) chooseName(columns []string, label string, isFree func(string) bool) string {
	middle := strings.Join(columns, "_")
	for n, suffix := 1, label; ; n, suffix = n+1, label+strconv.Itoa(n) {
		if name := fitName(t.Name, middle, suffix); isFree(name) {
			return name
		}
	}
}

// fitName joins the parts of a name, and shortens the longer of the first two until it fits.
func fitName(table, middle, label string) string {
	room := parse.MaxIdentifierBytes - len(label) - 1
	if middle == "" {
		return parse.Clip(table, room) + "_" + label
	}
	first, second := len(table), len(middle)
	for first+1+second > room {
		if first > second {
			first--
		} else {
			second--
		}
	}
	return parse.Clip(table, first) + "_" + parse.Clip(middle, second) + "_" + label
}
