package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"pimento/tests/tpc"
)

// coreQueries run on TPC-H's tables.
var coreQueries = [][2]string{
	{"scan", "SELECT count(*), sum(l_extendedprice * l_discount) FROM lineitem WHERE l_comment LIKE '%regular%' AND l_quantity < 40"},
	{"join", "SELECT count(*), sum(l_quantity), sum(o_totalprice), max(c_acctbal) FROM lineitem JOIN orders ON l_orderkey = o_orderkey JOIN customer ON o_custkey = c_custkey"},
	{"aggregate, few groups", "SELECT l_shipmode, l_returnflag, sum(l_extendedprice * (1 - l_discount)), avg(l_quantity), max(l_tax) FROM lineitem GROUP BY 1, 2 ORDER BY 1, 2"},
	{"aggregate, many groups", "SELECT l_partkey, l_suppkey, sum(l_extendedprice) FROM lineitem GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 10"},
}

// benchCores sets a server that has two cores against one that has one for everything, its collector too.
func benchCores(s *setup, o options) error {
	data, err := tpc.H.Open(o.scale)
	if err != nil {
		return err
	}
	var systems []system
	loaded := s.loaded(data, o)
	for _, cores := range []string{"2", "1"} {
		dir := filepath.Join(s.directory(), "data")
		if s.err == nil {
			s.err = errors.Join(os.CopyFS(dir, os.DirFS(loaded)), os.Setenv("GOMAXPROCS", cores))
		}
		systems = append(systems, overWire(s.ctx, "Cores: "+cores, s.connect(s.pimento(dir).URL("postgres"))))
	}
	var races []race
	for _, query := range coreQueries {
		races = append(races, race{name: query[0], sql: query[1]})
	}
	if err := cmp.Or(s.err, os.Unsetenv("GOMAXPROCS")); err != nil {
		return err
	} else if err := runRaces(s.ctx, races, 4*o.rounds, systems...); err != nil {
		return err
	}
	fmt.Printf("\n## Two cores against one\n\nMedians of %d rounds at TPC-H's scale factor %g.\n", 4*o.rounds, o.scale)
	printRaces(races, systems...)
	for _, r := range races {
		o.scores.atLeast("Two cores: "+r.name, "one core's rate", median(r.times[1]).Seconds()/median(r.times[0]).Seconds(), 1.8)
	}
	return nil
}

// benchGrowth runs TPC-H at two scale factors in turns, each beside the DuckDB that judges it.
func benchGrowth(s *setup, o options) error {
	var races [2][]race
	var systems [2][]system
	var peak func() (int64, error)
	for i, scale := range []float64{o.scale, 10 * o.scale} {
		data, err := tpc.H.Open(scale)
		if err == nil {
			races[i], err = newRaces(data, o.queries)
		}
		if err != nil {
			return err
		}
		pimento := s.pimento(s.loaded(data, o), "--memory-limit", growthMemoryLimit)
		systems[i], peak = []system{overWire(s.ctx, "Pimento", s.connect(pimento.URL("postgres"))), s.duckDB(data)}, func() (int64, error) {
			err := pimento.Terminate()
			return pimento.PeakRSS(), err
		}
	}
	for round := 0; round <= o.rounds && s.err == nil; round++ {
		for query := range races[0] {
			for i := range races {
				races[i][query].run(round > 0, systems[i])
				s.err = cmp.Or(s.err, errors.Join(races[i][query].errs...))
			}
		}
	}
	if s.err != nil {
		return s.err
	}
	fmt.Printf("\n## Ten times the rows\n\nTPC-H under --memory-limit %s. Medians of %d warm rounds, every answer checked.\n", growthMemoryLimit, o.rounds)
	printHeader("Query", fmt.Sprintf("Scale factor %g", o.scale), fmt.Sprintf("Scale factor %g", 10*o.scale), "Ratio", "DuckDB's ratio")
	var totals [2]time.Duration
	for query, small := range races[0] {
		large := races[1][query]
		ratio := func(of int) string {
			return times(median(large.times[of]).Seconds() / median(small.times[of]).Seconds())
		}
		totals[0], totals[1] = totals[0]+median(small.times[0]), totals[1]+median(large.times[0])
		printRow(small.name, milliseconds(median(small.times[0])), milliseconds(median(large.times[0])), ratio(0), ratio(1))
	}
	memory, err := peak()
	fmt.Printf("\nPeak memory: %s.\n", megabytes(memory))
	o.scores.atMost("Ten times the rows: all of TPC-H", "the time", totals[1].Seconds()/totals[0].Seconds(), 11)
	return err
}

const growthMemoryLimit = "4GB"
