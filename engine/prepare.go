package engine

import (
	"context"
	"maps"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/engine/observe"
	"pimento/planner/bind"
	"pimento/sql/expr"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// maxPrepared bounds a session's named statements, which a client that never closes any would fill the memory with.
const maxPrepared = 100_000

// Prepared is a parsed and described statement.
type Prepared struct {
	SQL         string
	Params      []*types.Type
	Fields      []Field
	ReturnsRows bool

	// statement is zero if the text holds none.
	statement statement
	queryID   uint64
	// The rest is for pg_prepared_statements.
	shownSQL      string
	fromSQL       bool
	created, runs int64
}

// node returns nil for an empty statement.
func (p *Prepared) node() *pg_query.Node {
	if p.statement.Statement == nil {
		return nil
	}
	return p.statement.Node
}

// Prepare makes a prepared statement. A parameter's OID may be 0 or missing, and is then inferred.
func (s *Session) Prepare(name, sql string, paramOIDs []uint32) (err error) {
	defer s.endCall(&err)
	received := s.startWork(sql)
	s.observe(sql, 0, s.received)
	if name == "" {
		s.CloseStatement(name)
	}
	if p := s.recall(name, sql, paramOIDs); p != nil {
		p.shownSQL, p.created = sql, received
		return s.keepPrepared(name, p)
	}
	statements, err := s.parse(sql)
	if err != nil {
		return err
	} else if len(statements) > 1 {
		return pgerror.New(pgerror.SyntaxError, "cannot insert multiple commands into a prepared statement")
	}
	p := &Prepared{SQL: sql, queryID: parse.Fingerprint(sql), Params: make([]*types.Type, len(paramOIDs))}
	for i, oid := range paramOIDs {
		if p.Params[i] = s.typeByOID(oid); p.Params[i] == nil && oid != 0 {
			return pgerror.Unsupported("a parameter of the type with OID %d", oid)
		}
	}
	if len(statements) == 1 {
		p.statement = newStatement(statements[0])
		if err := s.checkUsable(p.node()); err != nil {
			return err
		} else if len(s.alias) > 0 {
			p.statement.query.alias = slices.Clone(s.alias)
		}
	}
	x := &execution{Session: s, env: s.newEnv(context.Background(), received)}
	return x.prepare(name, p)
}

// prepare describes p and keeps it under a name.
func (x *execution) prepare(name string, p *Prepared) error {
	p.shownSQL, p.created, x.describing = x.backend.Status().Query, x.env.StatementTime, true
	if q := p.statement.query; q != nil {
		x.takeSnapshot()
		q.prepared, q.paramTypes = true, p.Params
		err := x.bind(q)
		if err != nil && x.frontEnd != observe.Postgres && !p.fromSQL {
			if guessed := bind.GuessParams(x.bindConfig(q, nil), q.node, q.merge); guessed != nil {
				q.paramTypes, q.alias = guessed, nil // the same text is an error on the PostgreSQL port
				err = x.bind(q)
			}
		}
		if err != nil {
			return err
		}
		p.Params = q.paramTypes
	}
	for i, t := range p.Params {
		if t == nil || t == types.Unknown {
			return pgerror.New(pgerror.IndeterminateDatatype, "could not determine data type of parameter $%d", i+1)
		}
	}
	if err := x.describe(p); err != nil {
		return err
	}
	return x.keepPrepared(name, p)
}

func (s *Session) keepPrepared(name string, p *Prepared) error {
	if name = parse.TruncateIdentifier(name); s.prepared[name] != nil {
		return pgerror.New(pgerror.DuplicatePreparedStatement, `prepared statement "%s" already exists`, name)
	} else if name != "" && countNamed(s.prepared) >= maxPrepared {
		return pgerror.New(pgerror.ProgramLimitExceeded, "a session can have at most %d prepared statements", maxPrepared).
			WithHint("Close or DEALLOCATE those that are no longer needed, and use parameters for values that vary.")
	}
	s.prepared[name] = p
	return nil
}

// countNamed leaves out the unnamed statement or portal, which a session needs in order to close the others.
func countNamed[T any](byName map[string]*T) int {
	if byName[""] != nil {
		return len(byName) - 1
	}
	return len(byName)
}

func (s *Session) describe(p *Prepared) (err error) {
	switch n := p.node().GetNode().(type) {
	case *pg_query.Node_ExplainStmt:
		p.Fields, p.ReturnsRows = explainFields(n.ExplainStmt), true
	case *pg_query.Node_VariableShowStmt:
		p.Fields, _, err = s.showResult(n.VariableShowStmt.Name)
		p.ReturnsRows = true
	case *pg_query.Node_FetchStmt:
		if p.Fields, p.ReturnsRows = nil, false; !n.FetchStmt.Ismove && s.portals[n.FetchStmt.Portalname] != nil {
			p.Fields, p.ReturnsRows = s.portals[n.FetchStmt.Portalname].Statement.Fields, true
		}
	case *pg_query.Node_ExecuteStmt:
		if target := s.prepared[n.ExecuteStmt.Name]; target != nil {
			p.Fields, p.ReturnsRows = target.Fields, target.ReturnsRows
		}
	default:
		if q := p.statement.query; q != nil && q.node == p.node() && q.plan.ReturnsRows {
			q.described = append([]Field{}, q.plan.Fields...)
			p.Fields, p.ReturnsRows = q.described, true
		}
	}
	return err
}

// Statement finds a prepared statement, or fails with 26000.
func (s *Session) Statement(name string) (p *Prepared, err error) {
	defer s.endCall(&err)
	if p, err = s.findPrepared(name); err == nil && p.node().GetFetchStmt() != nil { // its cursor may be another by now
		err = s.describe(p)
	}
	if err == nil && p.ReturnsRows {
		err = s.checkUsable(p.node())
	}
	if err == nil {
		err = s.renewTypes(p.Params)
	}
	return p, err
}

func (s *Session) findPrepared(name string) (*Prepared, error) {
	if p := s.prepared[parse.TruncateIdentifier(name)]; p != nil {
		return p, nil
	} else if name == "" {
		return nil, pgerror.New(pgerror.InvalidSQLStatementName, "unnamed prepared statement does not exist")
	}
	return nil, pgerror.New(pgerror.InvalidSQLStatementName, `prepared statement "%s" does not exist`, name)
}

// CloseStatement drops a prepared statement if it exists.
func (s *Session) CloseStatement(name string) { delete(s.prepared, parse.TruncateIdentifier(name)) }

func (x *execution) prepareSQL(prepare *pg_query.PrepareStmt, parsed *parse.Statement) error {
	p := &Prepared{SQL: parsed.Text, queryID: parse.Fingerprint(parsed.Text), fromSQL: true, statement: newStatement(&parse.Statement{Node: prepare.Query, Merge: parsed.Merge})}
	if x.host == nil {
		x.observed.Prepares = true
	}
	for _, name := range prepare.Argtypes {
		t, _, err := bind.TypeName(x.env, name.GetTypeName())
		if err != nil {
			return err
		}
		p.Params = append(p.Params, t)
	}
	return x.prepare(prepare.Name, p)
}

func (x *execution) executeSQL(execute *pg_query.ExecuteStmt) (tag string, err error) {
	p, err := x.applyArguments(execute)
	switch {
	case err != nil:
		return "", err
	case p.node() == nil || p.node().GetExecuteStmt() != nil:
		return "", pgerror.Unsupported("EXECUTE of an empty statement or of another EXECUTE")
	}
	if x.host == nil {
		x.observed.Executes, x.observed.QueryID = p.SQL, p.queryID
	}
	if tag, err = x.dispatch(p.statement); err != nil {
		return "", pgerror.Unplaced(err) // its place is in the text of PREPARE
	}
	return tag, nil
}

// applyArguments finds the statement that EXECUTE names, and makes its arguments the parameters.
func (x *execution) applyArguments(execute *pg_query.ExecuteStmt) (*Prepared, error) {
	p, err := x.findPrepared(execute.Name)
	if err != nil {
		return nil, err
	}
	if len(p.Params) > 0 && len(execute.Params) != len(p.Params) {
		return nil, pgerror.New(pgerror.SyntaxError, `wrong number of parameters for prepared statement "%s"`, execute.Name).
			WithDetail("Expected %d parameters but got %d.", len(p.Params), len(execute.Params))
	}
	if err := x.renewTypes(p.Params); err != nil {
		return nil, err
	}
	p.runs++
	x.params = make([]vector.Value, len(p.Params))
	for i, t := range p.Params {
		argument, err := bind.Argument(x.env, execute.Params[i], i+1, t)
		if err != nil {
			return nil, err
		}
		if x.params[i], err = expr.Evaluate(argument, &expr.Scope{Env: x.env}); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// sourceQuery returns the query that node, a part of st, is or executes.
func (x *execution) sourceQuery(node *pg_query.Node, st statement) (*query, error) {
	if st.query != nil {
		return st.query, nil
	} else if node.GetExecuteStmt() == nil {
		return nil, unsupportedStatement(node)
	}
	p, err := x.applyArguments(node.GetExecuteStmt())
	if err != nil {
		return nil, err
	} else if !p.statement.isQuery() {
		return nil, pgerror.New(pgerror.WrongObjectType, "prepared statement is not a SELECT")
	}
	return p.statement.query, nil
}

func (s *Session) deallocate(name string) (tag string, err error) {
	if name == "" {
		s.deallocateAll()
		return "DEALLOCATE ALL", nil
	}
	_, err = s.findPrepared(name)
	s.CloseStatement(name)
	return "DEALLOCATE", err
}

// deallocateAll spares the unnamed statement, which SQL cannot reach.
func (s *Session) deallocateAll() {
	maps.DeleteFunc(s.prepared, func(name string, _ *Prepared) bool { return name != "" })
}
