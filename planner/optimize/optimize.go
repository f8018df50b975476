package optimize

import (
	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/sql/types"
)

// Options is what the optimizer needs besides the statement.
type Options struct {
	Catalog catalog.View
	Env     *types.Env
	// Disabled names rules to skip; "all" stands for every one.
	Disabled []string
}

// RuleNames lists the rules in the order that they run.
func RuleNames() []string { return nil }

// Statement returns a statement that gives the same result with less work.
func Statement(statement *plan.Statement, options Options) (*plan.Statement, error) {
	return statement, nil
}
