package catalog

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog/form"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// SQLBody is a body written as RETURN or BEGIN ATOMIC. Like a view's query, it is bound as it was written, under Pins.
type SQLBody struct {
	// Source is the statement that made the routine.
	Source string `json:"source"`
	Pins   Pins   `json:"pins"`
	// Forms shows each statement.
	Forms    []form.Form `json:"forms,omitempty"`
	IsAtomic bool        `json:"atomic,omitempty"`
}

// Statements parses the body anew. A RETURN becomes a SELECT.
func (b *SQLBody) Statements() (statements []*parse.Statement, _ error) {
	parsed, err := parse.Parse(b.Source)
	if err != nil || len(parsed) != 1 || parsed[0].Node.GetCreateFunctionStmt().GetSqlBody() == nil {
		return nil, pgerror.New(pgerror.DataCorrupted, "cannot read the stored body of a routine")
	}
	for _, node := range BodyNodes(parsed[0].Node.GetCreateFunctionStmt().SqlBody) {
		statements = append(statements, &parse.Statement{Node: AsSelect(node), Text: b.Source})
	}
	return statements, nil
}

// BodyNodes returns the statements in the SqlBody of a CREATE FUNCTION.
func BodyNodes(body *pg_query.Node) []*pg_query.Node {
	if list := body.GetList(); list != nil {
		return list.Items[0].GetList().GetItems()
	}
	return []*pg_query.Node{body}
}

// AsSelect returns the SELECT that a RETURN stands for, and any other statement as it is.
func AsSelect(node *pg_query.Node) *pg_query.Node {
	if node.GetReturnStmt() == nil {
		return node
	}
	return &pg_query.Node{Node: &pg_query.Node_SelectStmt{SelectStmt: &pg_query.SelectStmt{Op: pg_query.SetOperation_SETOP_NONE,
		LimitOption: pg_query.LimitOption_LIMIT_OPTION_DEFAULT, TargetList: []*pg_query.Node{pg_query.MakeResTargetNodeWithVal(node.GetReturnStmt().Returnval, -1)}}}}
}

// PinnedBody returns a view whose Pins are those of the routine's SQLBody, or nil if it has none.
func (r *Routine) PinnedBody() *Table {
	if r.SQLBody == nil {
		return nil
	}
	return &Table{Database: r.Database, Name: r.Name, View: &ViewDefinition{ViewQuery: &ViewQuery{Pins: r.SQLBody.Pins}}}
}
