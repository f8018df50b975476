package engine

import (
	"fmt"
	"strings"
	"testing"
)

func TestColumnLimits(t *testing.T) {
	list := func(format string, n int) string {
		items := make([]string, n)
		for i := range items {
			items[i] = fmt.Sprintf(format, i)
		}
		return strings.Join(items, ", ")
	}
	s := openEngine(t).connect()
	s.want("CREATE TABLE t ("+list("c%d int", 1601)+")", "54011")
	s.want("CREATE TABLE t AS SELECT "+list("1 AS c%d", 1601), "54011")
	s.want("CREATE TABLE t ("+list("c%d int", 33)+", PRIMARY KEY ("+list("c%d", 33)+"))", "54011")
	s.do("CREATE TABLE t (" + list("c%d int DEFAULT 7", 1600) + ", PRIMARY KEY (" + list("c%d", 32) + "))")
	s.want("INSERT INTO t DEFAULT VALUES RETURNING c1599", "7")
}
