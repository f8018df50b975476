package ddl

import (
	"errors"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/bind"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
)

// The bits of LIKE's options.
const (
	likeComments = 1 << iota
	likeCompression
	likeConstraints
	likeDefaults
	likeGenerated
	likeIdentity
	likeIndexes
	likeStatistics
	likeStorage
)

// copier gives what belongs to one table in terms of the columns that another has copied from it.
type copier struct {
	source *catalog.Table
	// before is the ID before that of the first copy.
	before expr.ColumnID
	// target, if set, has the copies under the same names, wherever they are.
	target *catalog.Table
}

func (c copier) id(id expr.ColumnID) expr.ColumnID {
	if id == 0 { // an expression in an index
		return 0
	}
	if c.target != nil {
		return c.byName(id)
	}
	return c.before + 1 + expr.ColumnID(c.source.Position(id))
}

func (c copier) ids(ids []expr.ColumnID) (copies []expr.ColumnID) {
	for _, id := range ids {
		copies = append(copies, c.id(id))
	}
	return copies
}

func (c copier) expr(e *expr.Expr) *expr.Expr {
	if e == nil {
		return nil
	}
	read := e.Columns()
	return e.Rewrite(func(n *expr.Expr) *expr.Expr {
		if n.Op != expr.OpColumn && n.Op != expr.OpLet {
			return n
		}
		if n = n.WithArgs(n.Args); read.Has(n.Column) {
			n.Column = c.id(n.Column)
		} else {
			n.Column += c.before // a stand-in stays clear of the copies
		}
		return n
	})
}

// index returns a copy that is still to get its name.
func (c copier) index(index catalog.Index) catalog.Index {
	index.Name, index.Columns, index.Include = "", c.ids(index.Columns), c.ids(index.Include)
	index.EditExprs(func(e *catalog.IndexExpr) {
		e.Value, e.Form, e.Statistics = c.expr(e.Value), e.Form.WithColumns(c.id), nil
	})
	index.Clustered, index.IsReplicaIdentity = false, false
	index.ConstraintComment, index.Parent, index.Incomplete = "", 0, false
	return index
}

// copyTable adds the columns of another table, with what the options of LIKE include.
func (t *draft) copyTable(from *pg_query.RangeVar, options uint32) (copier, error) {
	name := bind.TableName(from)
	source, err := t.findRelation(name, "relation")
	if errors.Is(err, catalog.ErrSystemRelation) || err == nil && source.Name != name.Object {
		err = pgerror.New(pgerror.WrongObjectType, `relation "%s" is invalid in LIKE clause`, name.Object).
			WithDetail("The source must be a table in a Cayenne catalog.")
	}
	if t.Scope.Sequence(name) != nil {
		err = pgerror.New(pgerror.WrongObjectType, `relation "%s" is invalid in LIKE clause`, name.Object).
			WithDetail("This operation is not supported for sequences.")
	}
	if err != nil {
		return copier{}, pgerror.From(err).At(from.Location)
	} else if err := t.checkColumns(source, catalog.Select, nil); err != nil {
		return copier{}, err
	}
	c := copier{source: source, before: t.LastColumn}
	comment := func(text string) string {
		if options&likeComments == 0 {
			return ""
		}
		return text
	}
	for _, original := range source.Columns {
		column := catalog.Column{Name: original.Name, Type: original.Type, Mod: original.Mod, Domain: original.Domain, Collation: original.Collation, NotNull: original.NotNull, Comment: comment(original.Comment)}
		if options&likeStorage != 0 {
			column.Hints.Storage = original.Hints.Storage
		}
		if options&likeCompression != 0 {
			column.Hints.Compression = original.Hints.Compression
		}
		if options&likeDefaults != 0 && original.Identity == "" {
			column.Default = original.Default
		}
		if options&likeGenerated != 0 {
			column.Generated = c.expr(original.Generated)
		}
		if column.Default != nil || column.Generated != nil {
			column.Form = original.Form.WithColumns(c.id)
		}
		err := t.addColumn(column)
		if err == nil && options&likeIdentity != 0 && original.Identity != "" {
			err = t.copyIdentity(t.Column(column.Name), source, &original)
		}
		if err != nil {
			return c, err
		}
	}
	if options&likeConstraints != 0 {
		for _, check := range source.Checks {
			check.Condition, check.Form, check.NotValid = c.expr(check.Condition), check.Form.WithColumns(c.id), false
			check.Comment = comment(check.Comment)
			t.during(passOtherConstraints, func() error { return t.addCheck(check) })
		}
	}
	if options&likeIndexes != 0 {
		for _, index := range source.Indexes {
			index = c.index(index)
			index.Comment = comment(index.Comment)
			t.during(passAddIndex, func() error { // behind the table's own keys
				t.during(passAddIndex, func() error { return t.addIndex(index, index.IsConstraint()) })
				return nil
			})
		}
	}
	if options&likeStatistics != 0 {
		return c, t.copyStatistics(c, comment)
	}
	return c, nil
}

// byName returns the ID of the target's column that is called as one of the source's is.
func (c copier) byName(id expr.ColumnID) expr.ColumnID {
	return c.target.Column(c.source.Columns[c.source.Position(id)].Name).ID
}
