package catalog

import (
	"slices"
	"strings"
	"sync"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog/form"
	"pimento/sql/expr"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// ViewDefinition is what makes a Table a view. A view has no constraints and, unless
// it is materialized, no storage or indexes.
//
// A statement that reads a view binds the view's query as it was written. Its
// Pins stand in for the catalog and the settings of that time, so the text keeps
// its meaning whatever is renamed or added. Form is only for showing.
type ViewDefinition struct {
	// Query is shared by the definitions that differ only in their options.
	*ViewQuery
	// Rule is the OID of the view's row in pg_rewrite.
	Rule OID `json:"rule"`
	// Options are the name=value pairs of pg_class.reloptions, in their order.
	Options []string `json:"options,omitempty"`
	// Materialized means that statements read stored rows, which only REFRESH changes. Unpopulated means that they cannot yet.
	Materialized bool `json:"materialized,omitempty"`
	Unpopulated  bool `json:"unpopulated,omitempty"`
}

// ViewQuery is a view's query.
type ViewQuery struct {
	// Source is the statement that made the view, and At the place of the view's name in it.
	Source string      `json:"source"`
	At     int32       `json:"at"`
	Pins   Pins        `json:"pins"`
	Form   form.Form   `json:"form"`
	Needs  []Reference `json:"needs,omitempty"`
	// ReadOnly says why rows cannot be changed through the view. If it is empty, the view selects
	// from Base, and BaseColumns has for each of its columns the one of Base that it is, or 0.
	ReadOnly    string          `json:"read_only,omitempty"`
	Base        OID             `json:"base,omitempty"`
	BaseColumns []expr.ColumnID `json:"base_columns,omitempty"`

	parse  sync.Once
	parsed *pg_query.SelectStmt
}

// Pins is what the names and the literals of a stored text stood for when it was stored.
type Pins struct {
	Relations []PinnedRelation `json:"relations,omitempty"`
	// Types has the OIDs of the types that are not built in, or of the tables whose row types they are, by their names as written.
	Types    map[string]OID  `json:"types,omitempty"`
	Literals []PinnedLiteral `json:"literals,omitempty"`
	// Routines has the users' routines that are called, by the place and the name of each call.
	Routines map[string]OID `json:"routines,omitempty"`
	// Extensions has those in which a function or an operator was looked for, by its name as written.
	Extensions map[string][]string `json:"extensions,omitempty"`
}

// PinnedRelation is a relation under the name that a text gives it, and with the columns that it had.
type PinnedRelation struct {
	Name    Name           `json:"name"`
	OID     OID            `json:"oid"`
	Columns []PinnedColumn `json:"columns"`
}

// PinnedColumn is a column under the name that it had.
type PinnedColumn struct {
	ID   expr.ColumnID `json:"id"`
	Name string        `json:"name"`
}

// PinnedLiteral is the value of a literal whose type has no fixed text.
type PinnedLiteral struct {
	Text  string `json:"text"`
	Type  uint32 `json:"type"`
	Mod   int32  `json:"mod"`
	Value []byte `json:"value"`
}

// Select returns the query's parse tree, which all statements share.
func (q *ViewQuery) Select() (*pg_query.SelectStmt, error) {
	q.parse.Do(func() {
		statements, _ := parse.Parse(q.Source) // a failure leaves no statement
		for _, statement := range statements {
			for _, node := range append([]*pg_query.Node{statement.Node, statement.Node.GetExplainStmt().GetQuery()}, statement.Node.GetCreateSchemaStmt().GetSchemaElts()...) {
				if view := node.GetViewStmt(); view != nil && view.View.Location == q.At {
					q.parsed = view.Query.GetSelectStmt()
				} else if view := node.GetCreateTableAsStmt(); view != nil {
					q.parsed = view.Query.GetSelectStmt()
				}
			}
		}
	})
	if q.parsed == nil {
		return nil, pgerror.New(pgerror.DataCorrupted, "cannot read the stored query of a view")
	}
	return q.parsed, nil
}

// IsView reports whether t is a view that is not materialized.
func (t *Table) IsView() bool { return t.View != nil && !t.View.Materialized }

// IsMaterialized reports whether t is a materialized view.
func (t *Table) IsMaterialized() bool { return t.View != nil && t.View.Materialized }

// CheckPopulated fails if t is a materialized view without data.
func (t *Table) CheckPopulated() error {
	if t.View != nil && t.View.Unpopulated {
		return pgerror.New(pgerror.ObjectNotInPrerequisiteState, `materialized view "%s" has not been populated`, t.Name).
			WithHint("Use the REFRESH MATERIALIZED VIEW command.")
	}
	return nil
}

// Kind returns what messages call t.
func (t *Table) Kind() string {
	if t.IsView() {
		return "view"
	} else if t.IsMaterialized() {
		return "materialized view"
	}
	return "table"
}

// The options of a view.
const (
	CheckOption     = "check_option"
	SecurityBarrier = "security_barrier"
	SecurityInvoker = "security_invoker"
)

// Option returns the value of an option in lower case, or nothing.
func (v *ViewDefinition) Option(name string) string {
	for _, option := range v.Options {
		if value, found := strings.CutPrefix(option, name+"="); found {
			return strings.ToLower(value)
		}
	}
	return ""
}

// IsOn reports whether a boolean option is set to any spelling of true.
func (v *ViewDefinition) IsOn(name string) bool {
	value := v.Option(name)
	return value != "" && slices.ContainsFunc([]string{"true", "yes", "1"}, func(word string) bool { return strings.HasPrefix(word, value) }) || value == "on"
}

// CheckedRole returns the role whose privileges a view's query has, or 0 for the current user.
func (t *Table) CheckedRole() OID {
	if t.View.IsOn(SecurityInvoker) {
		return 0
	}
	return t.OwnerRole
}

// TableByOID implements View.
func (s *Scope) TableByOID(database string, oid OID) *Table {
	m, err := s.Open(database)
	if err != nil {
		return nil
	}
	switch relation := m.Catalog.Object(oid).(type) {
	case *Table:
		return relation
	case *Sequence:
		return relation.AsTable()
	}
	if table := SystemRelation(oid); table != nil {
		return table.in(m.Name)
	}
	return nil
}

// WhyReadOnly says why the view itself lets no rows be deleted or, if assigns is set, inserted or updated. It is empty if it does.
func (q *ViewQuery) WhyReadOnly(assigns bool) string {
	if q.ReadOnly == "" && assigns && !slices.ContainsFunc(q.BaseColumns, func(id expr.ColumnID) bool { return id > 0 }) {
		return "Views that have no updatable columns are not automatically updatable."
	}
	return q.ReadOnly
}

// ViewWithRule returns the view that has a rule, or nil.
func (c *Catalog) ViewWithRule(rule OID) *Table {
	for _, view := range linked[*Table](c, Key{rule, ruleLink}) {
		return view
	}
	return nil
}
