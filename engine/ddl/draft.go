package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
)

// draft is a table's definition while a statement puts it together or edits it.
//
// The work has two phases. The passes edit the draft and may take locks, but
// change nothing else, so the statement can start again. Then the definition
// is stored, the rows are brought in line with it, and the effects run.
type draft struct {
	*Context
	*catalog.Table
	// old is the definition before the statement, or nil if the table is new.
	old   *catalog.Table
	mount catalog.Mount
	// missingSchema is set if the statement creates the table's schema too.
	missingSchema *catalog.Schema
	// companions are the statistics objects that are created with a new table.
	companions []catalog.Object

	passes [passCount][]step
	// effects take no locks. They change other objects, or check rows against them.
	effects []step
	// keys holds the PRIMARY KEY and UNIQUE constraints that are still to get their index.
	keys []constraint
	// rewrites says that every row must be written again, and values then computes some columns from the old ones.
	rewrites bool
	values   map[expr.ColumnID]*expr.Expr

	// mode is the strongest lock that the statement has asked for.
	mode lock.Mode
	// isOnly says that the table was named with ONLY, and hasSpread that its partitions have followed it.
	isOnly, hasSpread bool
	// retyped holds the actions that have changed a column's type, which each partition runs too.
	retyped []*pg_query.AlterTableCmd
}

type step func() error

// pass is a stage of a statement. The order is PostgreSQL's, and decides what
// an action sees of the others in the same ALTER TABLE.
type pass int

const (
	passDrop pass = iota
	passAlterType
	passRetype // fits what reads a column to its new type
	passAddColumn
	passAddConstraint // sorts constraints into the later passes
	passColumnAttributes
	passAdoptIndex
	passAddIndex
	passOtherConstraints // checks, foreign keys, defaults, identity
	passLast
	passCount
)

// during schedules a step for the current pass or a later one.
func (t *draft) during(p pass, s step) { t.passes[p] = append(t.passes[p], s) }

// afterwards schedules a step for when the table is stored.
func (t *draft) afterwards(s step) { t.effects = append(t.effects, s) }

func (t *draft) runPasses() error {
	for p := range t.passes {
		if err := runSteps(&t.passes[p]); err != nil {
			return err
		}
		t.passes[p] = nil
	}
	if err := t.refitTriggers(); err != nil {
		return err
	}
	return t.numberDefaults()
}

// numberDefaults gives each new default its OID.
func (t *draft) numberDefaults() (err error) {
	for i := 0; i < len(t.Columns) && err == nil; i++ {
		if column := &t.Columns[i]; column.DefaultOID == 0 && (column.Default != nil || column.Generated != nil) {
			column.DefaultOID, err = t.Txn.NewOID()
		}
	}
	return err
}

// runSteps runs a list to which the steps may add.
func runSteps(steps *[]step) error {
	for i := 0; i < len(*steps); i++ {
		if err := (*steps)[i](); err != nil {
			return err
		}
	}
	return nil
}

// edit locks a table and returns the statement's draft of it.
func (c *Context) edit(table *catalog.Table, mode lock.Mode) (*draft, error) {
	if err := c.lock(table.Database, txn.Object(table.OID, mode)); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(c.drafts, func(t *draft) bool { return t.OID == table.OID }); i >= 0 {
		c.drafts[i].mode = max(c.drafts[i].mode, mode)
		return c.drafts[i], nil
	}
	m, err := c.Scope.Open(table.Database)
	t := &draft{Context: c, Table: table.Clone(), old: table, mount: m, mode: mode, values: map[expr.ColumnID]*expr.Expr{}}
	c.drafts = append(c.drafts, t)
	return t, err
}

// save runs the passes of every edit, which may start more, and stores the outcome.
func (c *Context) save() error {
	for i := 0; i < len(c.drafts); i++ {
		if err := c.drafts[i].runPasses(); err != nil {
			return err
		}
	}
	if err := c.spreadToPartitions(); err != nil {
		return err
	} else if err := c.spreadTriggers(); err != nil {
		return err
	}
	each := func(phase func(*draft) error) step {
		return func() error {
			for _, t := range c.drafts {
				if err := phase(t); err != nil {
					return err
				}
			}
			return nil
		}
	}
	// A rewrite of rows may draw from a sequence that is new.
	return runSteps(&[]step{each((*draft).holdTypes), each((*draft).holdExtensions), each((*draft).lockNewNames), each((*draft).lockNamed), c.lockSequenceNames,
		c.storeSequences, each((*draft).store), c.storeTrimmedTypes, c.dropDoomed, c.dropDoomedObjects, c.dropDoomedTypes, c.dropDoomedExtensions, each((*draft).runEffects)})
}

func (t *draft) runEffects() error { return runSteps(&t.effects) }

func (t *draft) lockNewNames() error {
	var requests []txn.Request
	held := catalog.Keys(t.old)
	for _, key := range catalog.Keys(t.Table) {
		if !slices.Contains(held, key) {
			requests = append(requests, txn.Name(key)...)
		}
	}
	return t.lock(t.Database, requests...)
}

// existingColumn returns the column that an action names.
func (t *draft) existingColumn(name, verb string) (*catalog.Column, error) {
	if !t.IsView() && slices.Contains(systemColumns, name) {
		return nil, pgerror.New(pgerror.FeatureNotSupported, `cannot %s system column "%s"`, verb, name)
	}
	if column := t.Column(name); column != nil {
		return column, nil
	}
	return nil, t.noSuchColumn(name)
}

func (t *draft) noSuchColumn(name string) error {
	return pgerror.New(pgerror.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, t.Name)
}

func (t *draft) columnNames(ids []expr.ColumnID) []string {
	list := make([]string, len(ids))
	for i, id := range ids {
		list[i] = t.columnByID(id).Name
	}
	return list
}

func (t *draft) columnByID(id expr.ColumnID) *catalog.Column { return &t.Columns[t.Position(id)] }
