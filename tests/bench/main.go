// Bench measures Pimento beside its peers on this machine, checks the answers,
// and prints the results as Markdown. Progress goes to standard error.
//
// A suite is a function in the suites list. It runs the systems in turn within
// each round, so that a change in the machine's speed touches all alike.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"pimento/tests/tpc"
)

type suite struct {
	name string
	run  func(context.Context, options) error
}

var suites = []suite{
	{"tpch", benchQueries},
	{"load", benchLoad},
	{"memory", benchMemory},
	{"pgbench", benchTransactions},
	{"ddl", benchDefinitions},
	{"cache", benchCache},
	{"refresh", benchRefresh},
	{"pushdown", benchPushdown},
	{"parquet", benchParquet},
	{"freshness", benchFreshness},
	{"backlog", benchBacklog},
}

type options struct {
	suites      []suite
	scale       float64
	queries     []int
	rounds      int
	loadRounds  int
	seconds     int
	minutes     int
	primaryKeys bool
	dataDir     string
}

func main() {
	log.SetFlags(log.Ltime)
	if len(os.Args) == 2 && os.Args[1] == emptyServerArgument {
		log.Fatal(serveEmpty())
	}
	if err := run(parseFlags()); err != nil {
		log.Fatal(err)
	}
}

func run(o options) error {
	if o.rounds < 1 || o.loadRounds < 1 || o.seconds < 1 {
		return errors.New("-rounds, -load-rounds and -seconds must be at least 1")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	fmt.Printf("Measured on %s.\n", hardware())
	for _, s := range o.suites {
		if err := s.run(ctx, o); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

func parseFlags() options {
	o := options{suites: suites}
	for number := range tpc.H.QueryCount {
		o.queries = append(o.queries, number+1)
	}
	var names []string
	for _, s := range suites {
		names = append(names, s.name)
	}
	listFlag(&o.suites, "suite", "suites to run, of "+strings.Join(names, ","), func(name string) (suite, bool) {
		i := slices.Index(names, name)
		return suites[max(i, 0)], i >= 0
	})
	listFlag(&o.queries, "queries", "tpch: numbers of the queries to run", func(text string) (int, bool) {
		number, err := strconv.Atoi(text)
		return number, err == nil && number >= 1 && number <= tpc.H.QueryCount
	})
	flag.Float64Var(&o.scale, "scale", 1, "TPC-H scale factor; ddl, refresh: tens of millions of rows")
	flag.IntVar(&o.rounds, "rounds", 5, "tpch, pgbench, ddl: timed rounds; cache runs twice as many")
	flag.IntVar(&o.seconds, "seconds", 10, "pgbench: length of a round")
	flag.IntVar(&o.minutes, "minutes", 0, "pgbench: then run Pimento this long, and print its rate and size each minute; freshness: update this long in place of 10")
	flag.IntVar(&o.loadRounds, "load-rounds", 3, "load, refresh, backlog: timed rounds")
	flag.BoolVar(&o.primaryKeys, "keys", false, "tpch: give Pimento's tables primary keys")
	flag.StringVar(&o.dataDir, "data-dir", "", "tpch: keep Pimento's data here, and load only if the directory is new")
	flag.Parse()
	return o
}

// listFlag defines a flag whose comma-separated items replace the list.
func listFlag[T any](list *[]T, name, usage string, parse func(string) (T, bool)) {
	flag.Func(name, usage+" (comma-separated `list`; default all)", func(text string) error {
		*list = nil
		for word := range strings.SplitSeq(text, ",") {
			item, ok := parse(word)
			if !ok {
				return fmt.Errorf("there is no %q", word)
			}
			*list = append(*list, item)
		}
		return nil
	})
}
