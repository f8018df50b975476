package system

import (
	"pimento/catalog"
	stored "pimento/storage/cayenne/table"
)

// Cluster is the server's, as one session may see it.
type Cluster interface {
	// Executors returns the rows of pimento_executors.
	Executors() []Row
	// ExecutorOf returns the address of the one that has a table's partition, or "".
	ExecutorOf(table *catalog.Table, version *stored.Version, key string) string
}

func init() {
	defineRows("pimento_executors", func(c *Context) []Row { return c.Session.Executors() })
}

func partitionExecutor(c *Context, p piece) any {
	if address := c.Session.ExecutorOf(p.table, p.version, p.partition.Key); address != "" {
		return address
	}
	return nil
}
