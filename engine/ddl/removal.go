package ddl

import (
	"fmt"
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/sql/pgerror"
)

// removal is what a statement or an action drops, in the words of PostgreSQL's messages.
type removal struct {
	// objects were named, and dependents can go only under CASCADE.
	objects    []string
	dependents []dependent
}

type dependent struct{ object, on string }

// permit refuses a removal that needs CASCADE and lacks it, or else tells the client what it takes along.
func (c *Context) permit(gone removal, cascade bool) error {
	cascades := func(d dependent) string { return "drop cascades to " + d.object }
	c.cascades = c.cascades || cascade
	switch {
	case len(gone.dependents) == 0:
	case !cascade:
		err := pgerror.New(pgerror.DependentObjectsStillExist, "cannot drop desired object(s) because other objects depend on them")
		if len(gone.objects) == 1 {
			err.Message = fmt.Sprintf("cannot drop %s because other objects depend on it", gone.objects[0])
		}
		return err.WithHint("Use DROP ... CASCADE to drop the dependent objects too.").
			WithDetail("%s", gone.list(func(d dependent) string { return d.object + " depends on " + d.on }))
	case len(gone.dependents) == 1:
		c.notify(pgerror.Notice(pgerror.SuccessfulCompletion, "%s", cascades(gone.dependents[0])))
	default:
		c.notify(pgerror.Notice(pgerror.SuccessfulCompletion, "drop cascades to %d other objects", len(gone.dependents)).
			WithDetail("%s", gone.list(cascades)))
	}
	return nil
}

// maxListedDependents is the most objects that one message names.
const maxListedDependents = 100

func (r removal) list(line func(dependent) string) string {
	var lines []string
	for _, d := range r.dependents[:min(len(r.dependents), maxListedDependents)] {
		lines = append(lines, line(d))
	}
	if rest := len(r.dependents) - len(lines); rest > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(lines, "\n")
}

func (c *Context) describeConstraint(table *catalog.Table, name string) string {
	return "constraint " + name + " on table " + c.describe(table)
}

// removeReferences takes out the foreign keys, of any table, that need a part of this one, which on describes.
func (t *draft) removeReferences(gone *removal, on string, needs func(*catalog.ForeignKey) bool) error {
	return t.removeReferencesFrom(t.mount.Catalog.Referencing(t.OID), gone, on, func(key *catalog.ForeignKey) bool { return key.Table == t.OID && needs(key) })
}

// removeReferencesFrom takes the foreign keys that need what on describes out of some tables.
func (c *Context) removeReferencesFrom(tables []*catalog.Table, gone *removal, on string, needs func(*catalog.ForeignKey) bool) error {
	for _, table := range tables {
		for _, key := range table.ForeignKeys {
			if !needs(&key) || key.Parent != 0 { // a partition's copy goes with the original
				continue
			}
			holder, err := c.edit(table, lock.AccessExclusive)
			if err != nil {
				return err
			}
			if holder.ForeignKey(key.Name) != nil {
				gone.dependents = append(gone.dependents, dependent{c.describeConstraint(table, key.Name), on})
				if err := holder.removeForeignKey(key); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (t *draft) removeForeignKey(key catalog.ForeignKey) error {
	t.ForeignKeys = slices.DeleteFunc(t.ForeignKeys, func(k catalog.ForeignKey) bool { return k.OID == key.OID })
	return t.lock(t.Database, txn.Object(key.Table, lock.AccessExclusive))
}
