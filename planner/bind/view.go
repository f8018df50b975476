package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/deparse"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/extension"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// The most views that may lie inside each other, and that one statement may expand in all.
const (
	maxViewDepth      = 500
	maxViewExpansions = 20000
)

// viewState is a binder's part in expanding views.
type viewState struct {
	// open lists the views whose queries are being bound, the innermost last.
	open       []*catalog.Table
	expansions int
	// onUse gives what stands for each use of a column of a view through which rows are changed.
	onUse map[*expr.Expr]func() *expr.Expr
}

// current returns the view whose query is being bound, or nil.
func (s *viewState) current() *catalog.Table {
	if len(s.open) == 0 {
		return nil
	}
	return s.open[len(s.open)-1]
}

// isInView is false for the body of a routine, whose pins are held by a view without an OID.
func (s *viewState) isInView() bool { return s.current() != nil && s.current().OID != 0 }

// ViewQuery binds the query of a new view in a database. It returns all of it but its source, and its columns under the given names.
func ViewQuery(cfg Config, database string, n *pg_query.SelectStmt, names []string) (_ *catalog.ViewQuery, _ []catalog.Column, err error) {
	defer catch(&err)
	b, view := newBinder(cfg).takeNotes(), &catalog.ViewQuery{}
	b.notes.view, b.notes.database = view, database
	if n.IntoClause != nil {
		failAt(nowhere, pgerror.FeatureNotSupported, "views must not contain SELECT INTO")
	}
	if ChangesData(n) {
		failAt(nowhere, pgerror.FeatureNotSupported, "views must not contain data-modifying statements in WITH")
	}
	q := b.query(n)
	if len(names) > len(q.fields) {
		failAt(nowhere, pgerror.SyntaxError, "CREATE VIEW specifies more column names than columns")
	}
	columns := make([]catalog.Column, len(q.fields))
	for i, f := range q.fields {
		if i == len(names) {
			names = append(names, f.name)
		}
		columns[i] = catalog.Column{Name: names[i], Collation: b.fieldCollation(f)}
		columns[i].Declare(f.declared(), f.mod)
		b.notes.needTypes(f.declared())
	}
	if view.ReadOnly = b.whyReadOnly(n, q.node); view.ReadOnly == "" {
		view.Base = b.notes.Sources[n.FromClause[0]].Table.OID
		view.BaseColumns = lists.Map(q.fields, func(f field) expr.ColumnID { return expr.ColumnID(f.number) })
	}
	// A relation is needed as a whole only if none of its columns is.
	view.Needs = slices.DeleteFunc(slices.Clone(view.Needs), func(whole catalog.Reference) bool {
		return whole.Column == 0 && slices.ContainsFunc(view.Needs, func(r catalog.Reference) bool { return r.OID == whole.OID && r.Column != 0 })
	})
	view.Form, err = deparse.Query(&b.notes.Notes, n, names)
	return view, columns, err
}

// ChangesData reports whether a query has a WITH query that is not a SELECT.
func ChangesData(n *pg_query.SelectStmt) bool {
	return slices.ContainsFunc(n.GetWithClause().GetCtes(), func(c *pg_query.Node) bool { return c.GetCommonTableExpr().Ctequery.GetSelectStmt() == nil })
}

// storedQuery binds the query that gives a materialized view its rows.
func (b *binder) storedQuery(view *catalog.Table) (q query) {
	b.inView(view, func(n *pg_query.SelectStmt) { q = b.query(n) })
	return query{q.node, viewFields(view, q.fields)}
}

// lookUp resolves a relation's name. In a view's query it means what it first meant.
func (b *binder) lookUp(name catalog.Name) (*catalog.Table, error) {
	if view := b.views.current(); view != nil {
		for _, pinned := range view.View.Pins.Relations {
			if pinned.Name != name {
				continue
			} else if table := b.Catalog.TableByOID(view.Database, pinned.OID); table != nil {
				return table, nil
			}
		}
		return nil, catalog.NoSuchRelation(name)
	}
	table, err := b.Catalog.Table(name)
	if pgerror.Is(err, pgerror.WrongObjectType) {
		if s := b.Catalog.Sequence(name); s != nil {
			table, err = s.AsTable(), nil
		}
	}
	if err == nil && b.notes != nil && b.notes.view != nil {
		err = b.notes.pinRelation(name, table)
	}
	return table, err
}

func (n *notes) pinRelation(name catalog.Name, table *catalog.Table) error {
	if table.IsTransition {
		return pgerror.Unsupported("a view of a transition table")
	} else if table.Database != n.database {
		return pgerror.Unsupported("a view of a relation in another database")
	}
	if pins := &n.view.Pins; !slices.ContainsFunc(pins.Relations, func(p catalog.PinnedRelation) bool { return p.Name == name }) {
		pins.Relations = append(pins.Relations, catalog.PinnedRelation{Name: name, OID: table.OID,
			Columns: lists.Map(table.Columns, func(c catalog.Column) catalog.PinnedColumn { return catalog.PinnedColumn{ID: c.ID, Name: c.Name} })})
	}
	n.need(catalog.RelationClass, table.OID, 0)
	return nil
}

// pinType records what the name of a type, which may be nil, means in a new view's query.
func (b *binder) pinType(name catalog.Name, t *types.Type) {
	n := b.notes
	if n == nil || n.view == nil || t == nil {
		return
	}
	oid := catalog.OID(t.OID)
	if catalog.RecordIn(t) != nil {
		table, err := b.lookUp(name)
		if err != nil {
			unsupported(nowhere, "an array of a table's row type in a view")
		}
		for _, column := range table.Columns {
			n.need(catalog.RelationClass, table.OID, column.ID)
		}
		oid, n.RowTypes[t] = table.OID, table.OID
	} else if n.needTypes(t); !catalog.IsUserType(t) && extension.OfType(t) == nil {
		return
	}
	if n.view.Pins.Types == nil {
		n.view.Pins.Types = map[string]catalog.OID{}
	}
	n.view.Pins.Types[name.Quoted()] = oid
}

func (n *notes) needTypes(t *types.Type) {
	n.needExtension(extension.OfType(t))
	for _, oid := range catalog.TypesIn(t) {
		n.need(catalog.TypeClass, oid, 0)
	}
}

// pinnedType resolves the name of a type in a view's query, or returns nil.
func (b *binder) pinnedType(view *catalog.Table, name catalog.Name, resolver catalog.TypeResolver) *types.Type {
	oid, isPinned := view.View.Pins.Types[name.Quoted()]
	if !isPinned {
		return types.ByName(name.Object)
	} else if table := b.Catalog.TableByOID(view.Database, oid); table != nil {
		return table.RowTypeWith(lists.Map(pinnedRelation(view, oid).Columns, func(pinned catalog.PinnedColumn) types.Field {
			t, mod := table.Columns[table.Position(pinned.ID)].Declared()
			return types.Field{Name: pinned.Name, Type: t, Mod: mod}
		}))
	}
	return resolver.TypeByOID(uint32(oid))
}

func pinnedRelation(view *catalog.Table, oid catalog.OID) catalog.PinnedRelation {
	pins := view.View.Pins.Relations
	return pins[slices.IndexFunc(pins, func(p catalog.PinnedRelation) bool { return p.OID == oid })]
}

// asPinned shows the current view's query a relation under the name, and with the columns, that it first had.
// It returns the alias without the names of columns that have been dropped since.
func (b *binder) asPinned(item *fromItem, alias *pg_query.Alias) *pg_query.Alias {
	view := b.views.current()
	if view == nil {
		return alias
	}
	pinned := pinnedRelation(view, item.table.OID)
	item.name, item.stored, item.fields = pinned.Name.Object, item.fields, nil
	var names []*pg_query.Node
	for i, column := range pinned.Columns {
		if position := item.table.Position(column.ID); position >= 0 {
			item.fields = append(item.fields, field{value: item.stored[position].value, name: column.Name, anyCase: item.stored[position].anyCase})
			if i < len(alias.GetColnames()) {
				names = append(names, alias.Colnames[i])
			}
		}
	}
	if alias == nil {
		return nil
	}
	return &pg_query.Alias{Aliasname: alias.Aliasname, Colnames: names}
}

// columns returns a field for each column that a relation has now, in order.
func (item *fromItem) columns() []field {
	if item.stored != nil {
		return item.stored
	}
	return item.fields
}

// parseLiteral reads a literal's text. In a view's query it has the value that it first had.
func (b *binder) parseLiteral(text string, t *types.Type, mod int32) (vector.Value, error) {
	if view := b.views.current(); view != nil {
		for _, pinned := range view.View.Pins.Literals {
			if pinned.Text == text && pinned.Type == t.OID && pinned.Mod == mod {
				return catalog.DecodeValue(t, pinned.Value)
			}
		}
	}
	v, err := t.Parse(b.Env, text, mod)
	if n := b.notes; err == nil && n != nil && n.view != nil && !catalog.HasFixedText(t) {
		n.view.Pins.Literals = append(n.view.Pins.Literals, catalog.PinnedLiteral{Text: text, Type: t.OID, Mod: mod, Value: catalog.EncodeValue(t, v)})
		if t == types.Regclass {
			n.need(catalog.RelationClass, catalog.OID(v.Int()), 0)
		}
	}
	return v, err
}

// inView calls bind with a view's query, in a scope from which nothing of the statement can be seen.
func (b *binder) inView(view *catalog.Table, bind func(*pg_query.SelectStmt)) {
	if b.RestrictsViews && view.IsView() && view.OID >= catalog.FirstOID {
		failAt(nowhere, pgerror.ObjectNotInPrerequisiteState, `access to non-system view "%s" is restricted`, view.Name)
	}
	s := &b.views
	checkNotOpen(s.open, view)
	if s.expansions++; s.expansions > maxViewExpansions {
		failAt(nowhere, pgerror.StatementTooComplex, "a statement can expand at most %d views", maxViewExpansions)
	}
	n, err := view.View.Select()
	if err == nil {
		outer, role := b.scope, b.checkAs
		b.scope, b.checkAs, s.open = &scope{depth: outer.depth}, view.CheckedRole(), append(s.open, view)
		func() {
			defer catch(&err)
			bind(n)
		}()
		b.scope, b.checkAs, s.open = outer, role, s.open[:len(s.open)-1]
	}
	if err != nil {
		e := *pgerror.From(err)
		e.Offset = 0 // it is a place in the view's text
		fail(&e)
	}
}

// checkNotOpen fails if a view cannot be expanded inside the open ones.
func checkNotOpen(open []*catalog.Table, view *catalog.Table) {
	if slices.ContainsFunc(open, func(other *catalog.Table) bool { return other.OID == view.OID }) {
		failAt(nowhere, pgerror.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`, view.Name)
	} else if len(open) == maxViewDepth {
		failAt(nowhere, pgerror.StatementTooComplex, "views can be nested at most %d deep", maxViewDepth)
	}
}

// expands reports whether a relation is a view that is read through its query. A definition that is being stored only names it.
func (b *binder) expands(table *catalog.Table) bool {
	return (table.IsView() || table.IsIncremental() && !table.View.Unpopulated) && b.notes == nil
}

// viewSource binds a view as a subquery.
func (b *binder) viewSource(view *catalog.Table, n *pg_query.RangeVar) source {
	name := n.Relname
	if n.Alias != nil {
		name = n.Alias.Aliasname
	}
	var q query
	locking := b.scope.lockingOf(name)
	b.inView(view, func(n *pg_query.SelectStmt) {
		b.scope.subqueryLocking = locking
		q = b.query(n)
	})
	item := &fromItem{name: view.Name, table: view, fields: viewFields(view, q.fields)}
	if b.needToRead(view, item.fields, true); locking.Strength != 0 {
		b.need(view, catalog.Update)
	}
	return sourceOf(behindBarrier(view, q.node), b.addItem(item, b.asPinned(item, n.Alias), "table"))
}

// viewFields makes the output of a view's query the view's columns.
func viewFields(view *catalog.Table, output []field) []field {
	if !slices.EqualFunc(output, view.Columns, func(f field, c catalog.Column) bool { return f.Type.Base().OID == c.Type.OID }) {
		failAt(nowhere, pgerror.DatatypeMismatch, `the query of view "%s" no longer gives the view's columns`, view.Name)
	}
	fields := slices.Clone(output)
	for i, c := range view.Columns {
		fields[i].name, fields[i].mod, fields[i].at, fields[i].table, fields[i].number = c.Name, c.Mod, nowhere, view.OID, int16(c.ID)
	}
	return fields
}

// behindBarrier keeps the rows that a security_barrier view leaves out from the conditions
// above it. No condition passes a Limit, even one without bounds.
func behindBarrier(view *catalog.Table, node plan.Node) plan.Node {
	if view.View.IsOn(catalog.SecurityBarrier) {
		return &plan.Limit{Input: node, Offset: expr.Int8(0)}
	}
	return node
}
