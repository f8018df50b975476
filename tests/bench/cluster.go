package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/server"
	"pimento/tests/tpc"
)

// localQueries run on TPC-H's tables, in buckets of their keys, and need no rows of another partition.
var localQueries = [][2]string{
	{"few groups", "SELECT l_shipmode, l_returnflag, sum(l_extendedprice * (1 - l_discount)), avg(l_quantity), max(l_tax) FROM lineitem GROUP BY 1, 2 ORDER BY 1, 2"},
	{"groups by the key", "SELECT count(*), max(total) FROM (SELECT sum(l_extendedprice) AS total FROM lineitem GROUP BY l_orderkey) s"},
	{"a join on the key", "SELECT o_orderpriority, sum(l_extendedprice) FROM lineitem JOIN orders ON l_orderkey = o_orderkey GROUP BY 1 ORDER BY 1"},
}

const clusterBuckets = 16

// cluster starts one whose executors each have one core, and connects to it.
func (s *setup) cluster(pod string, executors int) *pgconn.PgConn {
	dir := s.directory()
	c := start(s, func() (*server.Cluster, error) {
		return server.LaunchCluster(dir, pod, server.Insecure)
	}, func(c *server.Cluster) error {
		c.Kill()
		return nil
	})
	if s.err = cmp.Or(s.err, os.Setenv("GOMAXPROCS", "1")); s.err != nil {
		return nil
	}
	for i := 0; i < executors && s.err == nil; i++ {
		_, s.err = c.AddExecutor()
	}
	if s.err = errors.Join(s.err, os.Unsetenv("GOMAXPROCS")); s.err == nil {
		s.err = c.AwaitExecutors(s.ctx, executors)
	}
	return s.connect(c.Scheduler.Uncached().URL("postgres"))
}

// benchCluster sets two executors against one, and measures what the scheduler does for them.
func benchCluster(s *setup, o options) error {
	data, err := tpc.H.Open(o.scale)
	if err != nil {
		return err
	}
	var systems []system
	var conn *pgconn.PgConn
	for _, executors := range []int{2, 1} {
		if conn = s.cluster(server.SharedDirectory, executors); s.err == nil {
			s.err = data.InBuckets(clusterBuckets, "nation", "region").Load(s.ctx, conn, false)
		}
		s.exec(conn, "VACUUM")
		systems = append(systems, overWire(s.ctx, fmt.Sprint("Executors: ", executors), conn))
	}
	var races []race
	for _, query := range localQueries {
		races = append(races, race{name: query[0], sql: query[1]})
	}
	if s.err != nil {
		return s.err
	} else if err := runRaces(s.ctx, races, 4*o.rounds, systems...); err != nil {
		return err
	}
	fmt.Printf("\n## Two executors against one\n\nMedians of %d rounds at TPC-H's scale factor %g.\n", 4*o.rounds, o.scale)
	printRaces(races, systems...)
	for _, r := range races {
		o.scores.atLeast("Two executors: "+r.name, "one executor's rate", median(r.times[1]).Seconds()/median(r.times[0]).Seconds(), 1.6)
	}
	if err := measureScheduler(s, conn, o); err != nil {
		return err
	}
	return measureTrino(s, o)
}

// measureScheduler takes a cluster of one executor.
func measureScheduler(s *setup, conn *pgconn.PgConn, o options) error {
	s.exec(conn, fmt.Sprintf("CREATE TABLE target (id int, n int) PARTITION BY (bucket(%d, id))", clusterBuckets), "CREATE TABLE staging LIKE target", "CREATE TABLE log (n int)",
		"INSERT INTO target SELECT generate_series(1, 1000), 0", "INSERT INTO staging TABLE target", "VACUUM")
	if s.err != nil {
		return s.err
	}
	printHeader("Through one executor", "Median")
	for _, work := range [][2]string{
		{"A task of one small file", "SELECT n FROM staging WHERE id = 1"},
		{fmt.Sprintf("A task of %d small files", clusterBuckets), "SELECT sum(n) FROM staging"},
		{"Gathering all orders' keys and prices", "SELECT stddev(o_orderkey), stddev(o_totalprice::float8) FROM orders"},
		{"A commit of one row", "INSERT INTO log VALUES (1)"},
		{fmt.Sprintf("A MERGE that stages %d files", clusterBuckets), "MERGE INTO target t USING staging s ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = t.n + 1"},
	} {
		var taken []time.Duration
		for range 6 * o.rounds {
			answer, err := tpc.Ask(s.ctx, conn, work[1])
			if taken = append(taken, answer.Elapsed); err != nil {
				return err
			}
		}
		printRow(work[0], milliseconds(median(taken)))
	}
	return nil
}
