package bind

import (
	"slices"

	"pimento/sql/pgerror"
)

// Messages that several places give.
const (
	ambiguousColumn  = `column reference "%s" is ambiguous`
	invalidReference = `invalid reference to FROM-clause entry for table "%s"`
	unreachableEntry = `There is an entry for table "%s", but it cannot be referenced from this part of the query.`
	tooManyNames     = "improper qualified name (too many dotted names): %s"
)

// eachItem yields every FROM item, visible or not, nearest level first.
func (b *binder) eachItem(yield func(*scope, *fromItem) bool) {
	for s := b.scope; s != nil; s = s.parent {
		for _, item := range s.items {
			if !yield(s, item) {
				return
			}
		}
	}
}

// needsLateral reports whether LATERAL is all that a reference to item lacks.
func (s *scope) needsLateral(item *fromItem) bool {
	return !s.lateral && item.lateralOnly && !item.lateralBarred && slices.Contains(s.visible, item)
}

// missingItem explains why a table's name cannot be resolved.
func (b *binder) missingItem(names []string) *pgerror.Error {
	name, table := names[len(names)-1], b.tableOrNil(names)
	for s, item := range b.eachItem {
		if item.name != name && !item.isTable(table) {
			continue
		}
		err := pgerror.New(pgerror.UndefinedTable, invalidReference, name)
		if item.aliased && item.name != name && b.findItem([]string{item.name}, nowhere) == item {
			return err.WithHint(`Perhaps you meant to reference the table alias "%s".`, item.name)
		}
		if s.needsLateral(item) {
			err.Hint = "To reference that table, you must mark this subquery with LATERAL."
		}
		return err.WithDetail(unreachableEntry, item.name)
	}
	return pgerror.New(pgerror.UndefinedTable, `missing FROM-clause entry for table "%s"`, name)
}

// maxTypoDistance is the most edits between a name and one that is suggested for it.
const maxTypoDistance = 3

// missingColumn explains why a column's name, which may have a qualifier, cannot be resolved.
func (b *binder) missingColumn(qualifier, name string) *pgerror.Error {
	err := pgerror.New(pgerror.UndefinedColumn, `column "%s" does not exist`, name)
	if qualifier != "" {
		err = pgerror.New(pgerror.UndefinedColumn, "column %s.%s does not exist", qualifier, name)
	}
	var (
		best    = maxTypoDistance
		similar []string
		owners  []*fromItem
		level   *scope
	)
	for s, item := range b.eachItem {
		if item.isJoin {
			continue
		}
		penalty := 0
		if qualifier != "" {
			penalty = pgerror.EditDistance(qualifier, item.name)
		}
		for _, f := range item.fields {
			distance := pgerror.EditDistance(f.name, name)
			switch total := distance + penalty; {
			case distance > len(name)/2 || total > best:
			case total == 0:
				owners, level = append(owners, item), s
			case total < best:
				best, similar = total, []string{item.name + "." + f.name}
			default:
				similar = append(similar, item.name+"."+f.name)
			}
		}
	}
	switch {
	case len(owners) > 1:
		err.Detail = `There are columns named "` + name + `", but they are in tables that cannot be referenced from this part of the query.`
		if qualifier == "" {
			err.Hint = "Try using a table-qualified name."
		}
	case len(owners) == 1:
		owner := owners[0]
		if level.needsLateral(owner) {
			err.Hint = "To reference that column, you must mark this subquery with LATERAL."
		} else if qualifier == "" && !owner.nameHidden && owner.fieldsHidden && slices.Contains(level.visible, owner) {
			err.Hint = "To reference that column, you must use a table-qualified name."
		}
		return err.WithDetail(`There is a column named "%s" in table "%s", but it cannot be referenced from this part of the query.`, name, owner.name)
	case len(similar) == 1:
		return err.WithHint(`Perhaps you meant to reference the column "%s".`, similar[0])
	case len(similar) == 2:
		return err.WithHint(`Perhaps you meant to reference the column "%s" or the column "%s".`, similar[0], similar[1])
	}
	return err
}
