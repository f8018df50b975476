package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"pimento/tests/peers/trino"
	"pimento/tests/tpc"
)

// trinoWarmUps is how often a query runs first, for the sake of the JVM's compiler.
const trinoWarmUps = 10

// measureTrino finds what a shuffle costs before any work, and how fast rows get from one leaf to Trino and from there to the scheduler.
func measureTrino(s *setup, o options) error {
	dir, rows := s.directory(), max(int(2e6*o.scale), 10_000)
	peer := start(s, func() (*trino.Server, error) { return trino.Launch(dir) }, func(peer *trino.Server) error {
		peer.Kill()
		return nil
	})
	if s.err != nil {
		return s.err
	}
	s.err = peer.AwaitStart()
	conn := s.cluster(fmt.Sprintf("runtime: {scheduler: {state_location: 'file://state', trino: {url: '%s', min_rows: 1, request_timeout: 1m}}}", peer.URL), 1)
	s.exec(conn, fmt.Sprintf("CREATE TABLE large (id int, k int, price numeric(9, 2)) PARTITION BY (bucket(%d, id))", clusterBuckets), "CREATE TABLE few LIKE large",
		fmt.Sprintf("INSERT INTO large SELECT g, g %% 100, g %% 997 FROM generate_series(1, %d) g", rows), "INSERT INTO few SELECT g, g, g FROM generate_series(0, 99) g", "VACUUM")
	if s.err != nil {
		return s.err
	}
	works := []struct{ name, sql string }{
		{"A join of 100 rows", "SELECT sum(a.price) FROM few a JOIN few b USING (k)"},
		{fmt.Sprintf("A join of %d rows of a key and a price", rows), "SELECT sum(a.price) FROM large a JOIN few b USING (k)"},
		{"The same, and returning them", "SELECT a.price FROM large a JOIN few b USING (k)"},
	}
	printHeader("On Trino, with one executor", "Median", "Rows a second, in the time beyond the line above", "Without Trino")
	var previous time.Duration
	for _, work := range works {
		var medians [2]time.Duration
		for i, disabled := range []string{"", "shuffle"} {
			var taken []time.Duration
			s.exec(conn, "SET pimento.disabled_rules = '"+disabled+"'")
			for range trinoWarmUps + o.rounds {
				answer, err := tpc.Ask(s.ctx, conn, "EXPLAIN ANALYZE "+work.sql)
				if taken = append(taken, answer.Elapsed); err != nil {
					return err
				} else if disabled == "" && !strings.Contains(fmt.Sprint(answer.Rows), "Ran On: Trino") {
					return errors.New("this has not run on Trino: " + work.sql)
				}
			}
			medians[i] = median(taken[trinoWarmUps:])
		}
		rate := ""
		if previous > 0 {
			rate = fmt.Sprintf("%.0f", float64(rows)/(medians[0]-previous).Seconds())
		}
		printRow(work.name, milliseconds(medians[0]), rate, milliseconds(medians[1]))
		previous = medians[0]
	}
	return s.err
}
