package bind

// clause is a place for expressions, with what it allows.
type clause struct {
	// name is as in "not allowed in WHERE".
	name               string
	aggregates, series bool
	// inWindow marks the parts of a window's definition.
	inWindow bool
	// standalone, if set, is the name in "cannot use subquery in DEFAULT expression".
	standalone string
}

var (
	inSelectList   = &clause{name: "SELECT", aggregates: true, series: true}
	inOrderBy      = &clause{name: "ORDER BY", aggregates: true, series: true}
	inDistinctOn   = &clause{name: "DISTINCT ON", aggregates: true, series: true}
	inWindowKey    = &clause{name: "window definitions", aggregates: true, series: true, inWindow: true}
	inGroupBy      = &clause{name: "GROUP BY", series: true}
	inHaving       = &clause{name: "HAVING", aggregates: true}
	inWhere        = &clause{name: "WHERE"}
	inFilter       = &clause{name: "FILTER"}
	inLimit        = &clause{name: "LIMIT"}
	inOffset       = &clause{name: "OFFSET"}
	inJoin         = &clause{name: "JOIN conditions"}
	inFromQuery    = &clause{name: "FROM clause of their own query level"}
	inFromFunction = &clause{name: "functions in FROM", series: true}
	inSample       = &clause{name: "functions in FROM"}
	inValues       = &clause{name: "VALUES"}
	inInsertRow    = &clause{name: "VALUES", series: true}
	inUpdate       = &clause{name: "UPDATE"}
	inReturning    = &clause{name: "RETURNING"}
	inMergeWhen    = &clause{name: "MERGE WHEN conditions"}
	inIndexKey     = &clause{name: "index expressions", standalone: "index expression"}
	inIndexFilter  = &clause{name: "index predicates", standalone: "index predicate"}
	inDefault      = &clause{name: "DEFAULT expressions", standalone: "DEFAULT expression"}
	inPartitionKey = &clause{name: "partition key expressions", standalone: "partition key expression"}
	inCopyFilter   = &clause{name: "COPY FROM WHERE conditions", standalone: "COPY FROM WHERE condition"}
	inArgument     = &clause{name: "EXECUTE parameters", standalone: "EXECUTE parameter"}
)

// enter makes c the current clause, until the function that it returns is called.
func (b *binder) enter(c *clause) (leave func()) {
	s, outer := b.scope, b.scope.clause
	s.clause = c
	return func() { s.clause = outer }
}
