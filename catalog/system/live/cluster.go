package live

import (
	"pimento/catalog"
	"pimento/catalog/system"
	stored "pimento/storage/cayenne/table"
)

// Cluster is the server's, as one session may see it.
type Cluster interface {
	// Executors returns the rows of pimento_executors.
	Executors() []system.Row
	// ExecutorOf returns the address of the one that has a table's partition, or "".
	ExecutorOf(table *catalog.Table, version *stored.Version, key string) string
}

func init() {
	system.DefineRows("pimento_executors", func(c *system.Context) []system.Row { return sessionOf(c).Executors() })
}

func partitionExecutor(c *system.Context, p piece) any {
	if address := sessionOf(c).ExecutorOf(p.table, p.version, p.partition.Key); address != "" {
		return address
	}
	return nil
}
