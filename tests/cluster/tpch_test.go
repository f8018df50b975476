//go:build integration

package cluster

import (
	"fmt"
	"strings"
	"testing"

	"pimento/tests/peers/seaweedfs"
	"pimento/tests/server"
	"pimento/tests/tpc"
)

// checkTPCH loads the tables, and returns each query's EXPLAIN ANALYZE.
func checkTPCH(t *testing.T, c *server.Cluster) (plans []string) {
	data := tpc.H.OpenForTest(t, "0.1")
	ours, single := connect(t, c.Scheduler), connect(t, server.Start(t))
	must(0, data.Load(t.Context(), single.conn, false))
	must(0, data.InBuckets(12, "nation", "region").Load(t.Context(), ours.conn, false))
	for number := 1; number <= data.QueryCount; number++ {
		sql := must(data.Query(number))
		if err := tpc.Compare(must(tpc.Ask(t.Context(), ours.conn, sql)), must(tpc.Ask(t.Context(), single.conn, sql)), func(a, b string) bool { return a == b }); err != nil {
			t.Errorf("query %d: %v", number, err)
		}
		if plans = append(plans, ours.query("EXPLAIN ANALYZE "+sql)); !strings.Contains(plans[number-1], "from executors") {
			t.Errorf("query %d does not use the executors:\n%s", number, plans[number-1])
		}
	}
	expectNoFallback(t, c)
	return plans
}

func TestOnS3(t *testing.T) {
	t.Parallel()
	s := seaweedfs.Start(t, "state").Settings
	start := func(t *testing.T, prefix string) *server.Cluster {
		c := server.StartCluster(t, cayenneCatalog+fmt.Sprintf("runtime: {scheduler: {state_location: 's3://state/%s', params: {s3_endpoint: '%s', allow_http: true, s3_key: %s, s3_secret: %s}}}",
			prefix, s.Endpoint, s.Key, s.Secret), 3, tlsFlags(t)...)
		t.Cleanup(func() {
			for _, node := range append(c.Executors, c.Scheduler) {
				if strings.Contains(node.Output(), s.Secret) {
					t.Error("a node has logged the secret")
				}
			}
		})
		return c
	}
	t.Run("TPC-H", func(t *testing.T) { checkTPCH(t, start(t, "tpch")) })
	t.Run("MERGE", func(t *testing.T) { checkMerge(t, start(t, "merge")) })
}
