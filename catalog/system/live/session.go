package live

import (
	"pimento/catalog"
	"pimento/catalog/system"
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
	stored "pimento/storage/cayenne/table"
)

// Session is what this package needs of a connection. The engine's system.Session is one.
type Session interface {
	system.Session
	Activity
	Observed
	Pod
	Cluster
	// Stored returns a table's segments as the transaction sees them.
	Stored(table *catalog.Table) (*stored.Version, error)
}

func sessionOf(c *system.Context) Session { return c.Session.(Session) }

func declareVolatile(name string, result *types.Type, compute func(*system.Context, system.Args) any, args ...*types.Type) *function.Def {
	d := system.Declare(name, result, compute, args...)
	d.Volatility = function.Volatile
	return d
}

// void is the one value of its type.
var void = vector.StringValue("")
