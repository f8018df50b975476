package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"pimento/tests/tpc"
)

// workload is steps on one server, whose input grows with n.
type workload struct {
	name  string
	whole int
	steps func(n int) []step
}

// step is statements that are sent as a query each. It is timed if it has a name, and checked if it has a query.
type step struct {
	name       string
	statements []string
	query      string
	want       int
}

// warmUp keeps what a server does only once out of the smaller input's time.
var warmUp = step{statements: []string{"CREATE TABLE warm (id int PRIMARY KEY)", "INSERT INTO warm VALUES (1)", "SELECT sum(id) FROM warm", "DROP TABLE warm"}}

// benchScaling sets the server's CPU time for each input against that for a tenth of it.
func benchScaling(ctx context.Context, o options) error {
	fmt.Printf("\n## Ten times the input\n\nThe server's CPU time. Medians of %d rounds, each on a new server.\n", o.loadRounds)
	printHeader("Work", "A tenth", "The whole", "Ratio")
	for _, w := range workloads {
		tenth := max(int(o.scale*float64(w.whole))/10, 10)
		var names []string
		samples := map[string]*[2][]time.Duration{}
		for round := range o.loadRounds {
			log.Printf("scaling: %s, round %d of %d", w.name, round+1, o.loadRounds)
			for size, n := range []int{tenth, 10 * tenth} {
				s := &setup{ctx: ctx}
				err := runSteps(s, w.steps(n), func(name string, used time.Duration) {
					if samples[name] == nil {
						names, samples[name] = append(names, name), new([2][]time.Duration)
					}
					samples[name][size] = append(samples[name][size], used)
				})
				if err = errors.Join(err, s.close()); err != nil {
					return fmt.Errorf("%d %s: %w", n, w.name, err)
				}
			}
		}
		for _, name := range names {
			small, large := median(samples[name][0]), median(samples[name][1])
			printRow(fmt.Sprintf("%d %s: %s", 10*tenth, w.name, name), milliseconds(small), milliseconds(large), times(large.Seconds()/small.Seconds()))
		}
	}
	return nil
}

func runSteps(s *setup, steps []step, report func(name string, used time.Duration)) error {
	pimento := s.pimento(s.directory())
	conn := s.connect(pimento.URL("postgres"))
	if s.exec(conn, warmUp.statements...); s.err != nil {
		return s.err
	}
	for _, step := range steps {
		before, errBefore := pimento.CPUTime()
		err := sendAhead(s.ctx, conn, step.statements)
		after, errAfter := pimento.CPUTime()
		if err := errors.Join(err, errBefore, errAfter); err != nil {
			return err
		} else if step.name != "" {
			report(step.name, after-before)
		}
		if step.query == "" {
			continue
		} else if answer, err := tpc.Ask(s.ctx, conn, step.query); err != nil {
			return err
		} else if got := fmt.Sprint(answer.Rows); got != fmt.Sprintf("[[%d]]", step.want) {
			return fmt.Errorf("%s: got %s, want %d", step.name, got, step.want)
		}
	}
	return nil
}

// sendAhead does not wait for each answer, so that the cost of waking the server does not hide that of the statements.
func sendAhead(ctx context.Context, conn *pgconn.PgConn, statements []string) error {
	for some := range slices.Chunk(statements, 500) {
		for _, statement := range some {
			conn.Frontend().SendQuery(&pgproto3.Query{String: statement})
		}
		if err := conn.Frontend().Flush(); err != nil {
			return err
		}
		for len(some) > 0 {
			message, err := conn.ReceiveMessage(ctx)
			if err != nil {
				return err
			}
			switch message := message.(type) {
			case *pgproto3.ErrorResponse:
				return fmt.Errorf("%.100s: %w", some[0], pgconn.ErrorResponseToPgError(message))
			case *pgproto3.ReadyForQuery:
				some = some[1:]
			}
		}
	}
	return nil
}
