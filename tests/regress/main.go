// Command regress runs scripts of PostgreSQL's regression suite, statement by
// statement, on PostgreSQL 16 and on Pimento, and reports where the two differ.
// The scripts are not part of this project; -dir says where a copy is.
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"pimento/tests/peers"
	"pimento/tests/psql"
	"pimento/tests/server"
)

const defaultScripts = "int4 int8 float8 numeric text strings date timestamptz interval arrays jsonb case subselect join aggregates window with"

// generatedRows stands in for the suite's data files, which copies of its scripts seldom have.
//
//go:embed rows.sql
var generatedRows string

var (
	dir     = flag.String("dir", "", "the directory of the scripts, with test_setup.sql")
	details = flag.Bool("v", false, "print each statement that differs, also where both fail")
)

func main() {
	flag.Parse()
	names := flag.Args()
	if len(names) == 0 {
		names = strings.Fields(defaultScripts)
	}
	if err := run(context.Background(), names); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, names []string) error {
	setup, err := os.ReadFile(filepath.Join(*dir, "test_setup.sql"))
	if err != nil {
		return fmt.Errorf("-dir must name a copy of the regression scripts: %w", err)
	}
	pg, err := peers.FindPostgres(peers.Oracle)
	if err != nil {
		return err
	}
	oracle, err := pg.Start("fsync=off", "jit=off", "max_parallel_workers_per_gather=0")
	if err != nil {
		return err
	}
	defer func() { _ = oracle.Close() }()
	dataDir, err := os.MkdirTemp("", "pimento-regress-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dataDir) }()
	pimento, err := server.Launch(dataDir, "--memory-limit", "2GB")
	if err != nil {
		return err
	}
	defer pimento.Kill()

	var total tally
	rows := []string{"| Script | Answered | Same | Not built | Other error | Other rows | Both fail, codes differ | Only PostgreSQL fails |", "|---|--:|--:|--:|--:|--:|--:|--:|"}
	for _, name := range names {
		script, err := os.ReadFile(filepath.Join(*dir, name+".sql"))
		if err != nil {
			return err
		}
		counts, err := compare(ctx, [2]func(string) string{oracle.URL, pimento.URL}, name,
			psql.Statements(string(setup)+generatedRows), psql.Statements(string(script)))
		if err != nil {
			return fmt.Errorf("%s: %w\n%s", name, err, pimento.Output())
		}
		total.add(counts)
		rows = append(rows, counts.row(name))
	}
	fmt.Println(strings.Join(append(rows, total.row("All")), "\n"))
	return nil
}
