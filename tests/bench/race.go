package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/peers"
	"pimento/tests/tpc"
)

// system is something that answers queries. In a race, Pimento comes first, and the second's answers are the right ones.
type system struct {
	name string
	ask  func(sql string) (peers.Answer, error)
}

func overWire(ctx context.Context, name string, conn *pgconn.PgConn) system {
	return system{name, func(sql string) (peers.Answer, error) { return tpc.Ask(ctx, conn, sql) }}
}

// race is one query's times on each system.
type race struct {
	name, sql string
	times     [][]time.Duration
	// errs says of each system why it has dropped out.
	errs []error
}

func newRaces(data tpc.Dataset, queries []int) (races []race, _ error) {
	for number := 1; number <= data.QueryCount; number++ {
		if queries == nil || slices.Contains(queries, number) {
			sql, err := data.Query(number)
			if err != nil {
				return nil, err
			}
			races = append(races, race{name: fmt.Sprintf("Q%d", number), sql: sql})
		}
	}
	return races, nil
}

// runRaces fails if Pimento or the judge does. The others only drop out of that query.
func runRaces(ctx context.Context, races []race, rounds int, systems ...system) (err error) {
	for round := range 1 + rounds { // round 0 warms up
		log.Printf("round %d of %d", round, rounds)
		for i := range races {
			if races[i].run(round > 0, systems); ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	for _, r := range races {
		if failure := errors.Join(r.errs[:2]...); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", r.name, failure))
		}
	}
	return err
}

func (r *race) run(isTimed bool, systems []system) {
	if r.errs == nil {
		r.times, r.errs = make([][]time.Duration, len(systems)), make([]error, len(systems))
	}
	answers := make([]peers.Answer, len(systems))
	for i, s := range systems {
		if r.errs[i] == nil {
			answers[i], r.errs[i] = s.ask(r.sql)
		}
	}
	for i, s := range systems {
		if r.errs[i] == nil && r.errs[1] == nil {
			if r.errs[i] = r.check(s, systems[1], answers[i], answers[1]); isTimed {
				r.times[i] = append(r.times[i], answers[i].Elapsed)
			}
		}
	}
}

func (r *race) check(s, judge system, got, want peers.Answer) error {
	if err := tpc.Compare(got, want, sameValue); err == nil || len(got.Rows) != len(want.Rows) {
		return err
	}
	sql := tpc.WithoutTies(r.sql, len(want.Rows[0]))
	got, ourErr := s.ask(sql)
	want, theirErr := judge.ask(sql)
	return errors.Join(ourErr, theirErr, tpc.Compare(got, want, sameValue))
}

// sameValue allows for DuckDB's division and averages, which are floats, and for Python's booleans.
func sameValue(got, want string) bool {
	const tolerance = 1e-11
	x, errX := strconv.ParseFloat(got, 64)
	y, errY := strconv.ParseFloat(want, 64)
	return got == want || errX == nil && errY == nil && strings.Contains(got+want, ".") && math.Abs(x-y) <= tolerance*math.Abs(y) ||
		got == "t" && want == "True" || got == "f" && want == "False"
}

// printRaces returns the ratios of Pimento's times to the second system's: their geometric mean, and the worst.
func printRaces(races []race, systems ...system) (mean, worst float64) {
	header, means, worsts := []string{"Query", systems[0].name}, []string{"Geometric mean", ""}, []string{"Worst", ""}
	lines := make([][]string, len(races))
	for i, r := range races {
		lines[i] = []string{r.name, milliseconds(median(r.times[0]))}
	}
	for peer := 1; peer < len(systems); peer++ {
		var ratios []float64
		var names []string
		for i, r := range races {
			if r.errs[peer] != nil {
				log.Printf("%s, %s: %.200v", systems[peer].name, r.name, r.errs[peer])
				lines[i] = append(lines[i], "no answer, or another", "")
				continue
			}
			ratios, names = append(ratios, median(r.times[0]).Seconds()/median(r.times[peer]).Seconds()), append(names, r.name)
			lines[i] = append(lines[i], milliseconds(median(r.times[peer])), times(ratios[len(ratios)-1]))
		}
		if header = append(header, systems[peer].name, "Ratio"); ratios == nil {
			continue
		} else if peer == 1 {
			mean, worst = geometricMean(ratios), slices.Max(ratios)
		}
		means = append(means, fmt.Sprint(len(ratios), " queries"), times(geometricMean(ratios)))
		worsts = append(worsts, names[slices.Index(ratios, slices.Max(ratios))], times(slices.Max(ratios)))
	}
	printHeader(header...)
	for _, line := range append(lines, means, worsts) {
		printRow(line...)
	}
	return mean, worst
}
