package ddl

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// constraint is a declared constraint, in one form whether it stood with a
// column or alone. The parse node is shared between runs, and is never changed.
type constraint struct {
	*pg_query.Constraint
	// columns are a key's, a foreign key's own, or the one that it stood with.
	columns  []string
	deferral catalog.Deferral
}

func tableConstraint(node *pg_query.Constraint) constraint {
	columns := node.Keys
	if node.Contype == pg_query.ConstrType_CONSTR_FOREIGN {
		columns = node.FkAttrs
	}
	return constraint{node, parse.Names(columns), catalog.Deferral{Deferrable: node.Deferrable, InitiallyDeferred: node.Initdeferred}}
}

// deferralClauses are what the grammar lists among a column's constraints, although they qualify the one before.
var deferralClauses = map[pg_query.ConstrType]struct {
	words          string
	initially, set bool
}{
	pg_query.ConstrType_CONSTR_ATTR_DEFERRABLE:     {"DEFERRABLE", false, true},
	pg_query.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE: {"NOT DEFERRABLE", false, false},
	pg_query.ConstrType_CONSTR_ATTR_DEFERRED:       {"INITIALLY DEFERRED", true, true},
	pg_query.ConstrType_CONSTR_ATTR_IMMEDIATE:      {"INITIALLY IMMEDIATE", true, false},
}

func columnConstraints(column string, nodes []*pg_query.Node) (list []constraint, _ error) {
	var sawDeferrable, sawInitially bool
	for _, wrapped := range nodes {
		node := wrapped.GetConstraint()
		clause, qualifies := deferralClauses[node.Contype]
		if !qualifies {
			list, sawDeferrable, sawInitially = append(list, constraint{Constraint: node, columns: []string{column}}), false, false
			continue
		}
		if len(list) == 0 || !list[len(list)-1].canBeDeferred() {
			return nil, pgerror.New(pgerror.SyntaxError, "misplaced %s clause", clause.words).At(node.Location)
		}
		deferral := &list[len(list)-1].deferral
		switch {
		case clause.initially && sawInitially:
			return nil, pgerror.New(pgerror.SyntaxError, "multiple INITIALLY IMMEDIATE/DEFERRED clauses not allowed").At(node.Location)
		case clause.initially:
			sawInitially, deferral.InitiallyDeferred = true, clause.set
			deferral.Deferrable = deferral.Deferrable || clause.set && !sawDeferrable
		case sawDeferrable:
			return nil, pgerror.New(pgerror.SyntaxError, "multiple DEFERRABLE/NOT DEFERRABLE clauses not allowed").At(node.Location)
		default:
			sawDeferrable, deferral.Deferrable = true, clause.set
		}
		if deferral.InitiallyDeferred && !deferral.Deferrable {
			return nil, pgerror.New(pgerror.SyntaxError, "constraint declared INITIALLY DEFERRED must be DEFERRABLE").At(node.Location)
		}
	}
	return list, nil
}

func (c constraint) canBeDeferred() bool {
	switch c.Contype {
	case pg_query.ConstrType_CONSTR_PRIMARY, pg_query.ConstrType_CONSTR_UNIQUE, pg_query.ConstrType_CONSTR_EXCLUSION, pg_query.ConstrType_CONSTR_FOREIGN:
		return true
	}
	return false
}

// addConstraint schedules a constraint of CREATE TABLE or ALTER TABLE for its pass, when all columns are known.
func (t *draft) addConstraint(c constraint) error {
	switch c.Contype {
	case pg_query.ConstrType_CONSTR_PRIMARY, pg_query.ConstrType_CONSTR_UNIQUE:
		return t.declareKey(c)

	case pg_query.ConstrType_CONSTR_CHECK:
		t.declareCheck(c)
		return nil

	case pg_query.ConstrType_CONSTR_FOREIGN:
		t.during(passOtherConstraints, func() error { return t.addForeignKey(c) })
		return nil
	}
	return pgerror.Unsupported("an EXCLUDE constraint").At(c.Location)
}
