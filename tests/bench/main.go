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
	{"tpch", withSetup(querySuite{tpc.H, 1, 2.5}.run)},
	{"tpcds", withSetup(querySuite{tpc.DS, 1.5, 10}.run)},
	{"web", withSetup(querySuite{tpc.Web, 1, 2.5}.run)},
	{"growth", withSetup(benchGrowth)},
	{"cores", withSetup(benchCores)},
	{"cluster", withSetup(benchCluster)},
	{"lookups", withSetup(benchLookups)},
	{"sending", withSetup(benchSending)},
	{"idle", withSetup(benchIdle)},
	{"load", benchLoad},
	{"memory", benchMemory},
	{"pgbench", benchTransactions},
	{"ddl", benchDefinitions},
	{"scaling", benchScaling},
	{"cache", benchCache},
	{"refresh", benchRefresh},
	{"pushdown", benchPushdown},
	{"parquet", withSetup(benchParquet)},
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
	peers       []string
	report      string
	scores      *scores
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
	if len(*o.scores) > 0 {
		fmt.Print("\n## Goals\n\n", o.scores.table())
	}
	if o.report == "" {
		return nil
	}
	return o.scores.report(o.report)
}

var otherPeers = []string{"datafusion", "postgres"}

func parseFlags() options {
	o := options{suites: suites, peers: otherPeers, scores: &scores{}}
	var names []string
	for _, s := range suites {
		names = append(names, s.name)
	}
	listFlag(&o.suites, "suite", "suites to run, of "+strings.Join(names, ","), func(name string) (suite, bool) {
		i := slices.Index(names, name)
		return suites[max(i, 0)], i >= 0
	})
	listFlag(&o.queries, "queries", "numbers of the queries to run", func(text string) (int, bool) {
		number, err := strconv.Atoi(text)
		return number, err == nil && number >= 1
	})
	listFlag(&o.peers, "peers", "tpch, tpcds, web: the peers beside duckdb, of "+strings.Join(otherPeers, ","), func(name string) (string, bool) {
		return name, name == "duckdb" || slices.Contains(otherPeers, name)
	})
	flag.StringVar(&o.report, "report", "", "update the table of goals in this `page`, and draw it beside that")
	flag.Float64Var(&o.scale, "scale", 1, "TPC-H scale factor; ddl, refresh: tens of millions of rows; scaling: the share of each whole input")
	flag.IntVar(&o.rounds, "rounds", 5, "tpch, pgbench, ddl: timed rounds; cache runs twice as many")
	flag.IntVar(&o.seconds, "seconds", 10, "pgbench: length of a round")
	flag.IntVar(&o.minutes, "minutes", 0, "pgbench: then run Pimento this long, and print its rate and size each minute; freshness: update this long in place of 10")
	flag.IntVar(&o.loadRounds, "load-rounds", 3, "load, refresh, backlog, scaling: timed rounds")
	flag.BoolVar(&o.primaryKeys, "keys", false, "tpch: give Pimento's tables primary keys")
	flag.StringVar(&o.dataDir, "data-dir", "", "keep Pimento's data here, and load only what is not there yet")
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
