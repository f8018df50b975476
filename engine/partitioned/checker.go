package partitioned

import (
	"strings"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/catalog/partition"
	"pimento/engine/rowcheck"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Checker is a rowcheck.Checker for a table that is partitioned, is a
// partition, or both. A row must be within its bounds, and have a leaf whose constraints it meets.
type Checker struct {
	table *catalog.Table
	scope *catalog.Scope
	env   *types.Env
	guard *partition.Guard
	// tree and router are nil if the table is a leaf.
	tree     *partition.Tree
	router   *partition.Router
	checkers map[*catalog.Table]*rowcheck.Checker
	gathered vector.Batch
}

// NewChecker returns a checker for one goroutine.
func NewChecker(scope *catalog.Scope, table *catalog.Table, env *types.Env) (*Checker, error) {
	m, err := scope.Open(table.Database)
	if err != nil {
		return nil, err
	}
	c := &Checker{table: table, scope: scope, env: env, checkers: map[*catalog.Table]*rowcheck.Checker{}}
	if c.guard, err = partition.NewGuard(m.Catalog, table, env, table.Columns); err != nil || !table.IsPartitioned() {
		return c, err
	}
	if c.tree, err = partition.TreeOf(m.Catalog, table); err == nil {
		c.router = c.tree.NewRouter(env)
	}
	return c, err
}

// Check returns the first row that fails, with its error.
func (c *Checker) Check(rows *vector.Batch) (int, error) {
	if c.tree == nil {
		at, err := c.checkerOf(c.table).Check(rows)
		if outsider, outside := c.checkBounds(rows); outside != nil && (err == nil || outsider < at) {
			return outsider, outside
		}
		return at, err
	}
	failure := c.any(rows)
	var one vector.Batch
	for row := 0; failure != nil && row < rows.Rows; row++ {
		one.Slice(rows, row, row+1)
		if err := c.any(&one); err != nil {
			return row, err
		}
	}
	return 0, failure
}

// any returns the error of some row that fails.
func (c *Checker) any(rows *vector.Batch) error {
	groups, err := c.route(rows)
	for i := 0; i < len(groups) && err == nil; i++ {
		_, err = c.checkerOf(groups[i].Table).Check(rowsOf(groups[i], rows, &c.gathered))
	}
	return err
}

func (c *Checker) checkerOf(table *catalog.Table) *rowcheck.Checker {
	if c.checkers[table] == nil {
		c.checkers[table] = rowcheck.New(table, c.env)
		c.checkers[table].Named = c.table
	}
	return c.checkers[table]
}

func (c *Checker) checkBounds(rows *vector.Batch) (int, error) {
	if rows.Rows == 0 {
		return 0, nil
	}
	row, err := c.guard.Outsider(rows)
	if row == partition.None {
		return 0, err
	}
	return row, c.checkerOf(c.table).BoundError(rows, row)
}

// route groups whole rows by leaf. It fails if one has none.
func (c *Checker) route(rows *vector.Batch) ([]partition.Group, error) {
	if _, err := c.checkBounds(rows); err != nil {
		return nil, err
	}
	keys := c.tree.Keys(rows)
	groups, err := c.router.Route(keys)
	for i := 0; i < len(groups) && err == nil; i++ {
		if groups[i].IsStray() {
			err = c.strayError(groups[i], keys)
		}
	}
	return groups, err
}

func (c *Checker) strayError(g partition.Group, keys *vector.Batch) error {
	key, err := c.router.StrayKey(g, keys)
	if err != nil {
		return err
	}
	e := pgerror.New(pgerror.CheckViolation, `no partition of relation "%s" found for row`, g.Table.Name)
	if e.Schema, e.Table = g.Table.Schema, g.Table.Name; !rowcheck.MayRead(c.env, g.Table, g.Table.PartitionKey.Columns().List()...) {
		return e
	}
	var names, values []string
	for i, part := range g.Table.PartitionKey.Parts {
		names = append(names, c.scope.ShowKeyPart(c.env, &part, g.Table, form.Style{Pretty: true}))
		values = append(values, rowcheck.ValueText(part.Value.Type, key[i], c.env))
	}
	return e.WithDetail("Partition key of the failing row contains (%s) = (%s).", strings.Join(names, ", "), strings.Join(values, ", "))
}

// rowsOf returns a group's rows as its leaf takes them.
func rowsOf(g partition.Group, rows, scratch *vector.Batch) *vector.Batch {
	if len(g.Rows) < rows.Rows {
		scratch.Gather(rows, g.Rows)
		rows = scratch
	}
	return g.Arrange(rows)
}
