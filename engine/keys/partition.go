package keys

import (
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
)

// WatchRouted is Watch for the writer of a partitioned table, whose leaves' writers come from WatchLeaf.
// It sees a row that moves between leaves as one update, and checks keys only when all leaves have finished.
func (c *Checker) WatchRouted(w exec.Replacer, table *catalog.Table, contents scan.Table) (exec.Writer, error) {
	watcher, err := c.Watch(w, table, contents)
	if err != nil {
		return nil, err
	}
	return heldWriter{watcher.(exec.Replacer), c}, nil
}

// WatchLeaf is Watch for a leaf that is written through named. It leaves out the foreign keys that WatchRouted covers.
func (c *Checker) WatchLeaf(w exec.Writer, leaf *catalog.Table, contents scan.Table, named *catalog.Table) (exec.Writer, error) {
	return c.watch(w, leaf, contents, named.OID)
}

type heldWriter struct {
	exec.Replacer
	checker *Checker
}

func (w heldWriter) Finish() error {
	if w.checker.running {
		return w.Replacer.Finish()
	}
	w.checker.Hold()
	if err := w.Replacer.Finish(); err != nil {
		return err
	}
	return w.checker.Resume()
}

// referencedAs returns the tables by which a foreign key may refer to a table's rows: it and its ancestors, as far as below.
func referencedAs(c *catalog.Catalog, table *catalog.Table, below catalog.OID) []*catalog.Table {
	lineage := c.Lineage(table)
	if at := slices.IndexFunc(lineage, func(t *catalog.Table) bool { return t.OID == below }); at >= 0 {
		return lineage[:at]
	}
	return lineage
}

// columnsIn returns a table's own IDs for some columns of an ancestor.
func columnsIn(table, ancestor *catalog.Table, ids []expr.ColumnID) []expr.ColumnID {
	if table == ancestor {
		return ids
	}
	own := make([]expr.ColumnID, len(ids))
	for i, position := range ancestor.Positions(ids) {
		own[i] = table.Column(ancestor.Columns[position].Name).ID
	}
	return own
}

// ValidateWithout is Validate for a foreign key whose referenced table has lost a partition.
func (c *Checker) ValidateWithout(lost, child *catalog.Table, key *catalog.ForeignKey) error {
	err := c.Validate(child, key)
	if !pgerror.Is(err, pgerror.ForeignKeyViolation) {
		return err
	}
	missing, _, _ := strings.Cut(pgerror.From(err).Detail, " is not present in table ")
	return about(lost, key.Name, pgerror.New(pgerror.ForeignKeyViolation, `removing partition "%s" violates foreign key constraint "%s"`, lost.Name, key.Name).
		WithDetail(`%s is still referenced from table "%s".`, missing, child.Name))
}
