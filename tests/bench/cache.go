package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/peers"
	"pimento/tests/server"
)

const (
	saleRows    = 5_000_000
	cachedRows  = 7
	cachedQuery = "SELECT day, count(*), sum(amount) FROM sales GROUP BY day ORDER BY day"
	cacheOff    = "&options=-c%20pimento.results_cache%3Doff"
)

var protocols = []string{"simple", "prepared"}

// wideQuery is cachedQuery with 200 columns.
func wideQuery() string {
	columns := []string{"day"}
	for i := 1; i < 200; i++ {
		columns = append(columns, fmt.Sprintf("sum(amount) + %d AS c%d", i, i))
	}
	return "SELECT " + strings.Join(columns, ", ") + " FROM sales GROUP BY day ORDER BY day"
}

// benchCache measures hits of the results cache on each front end, and what it costs a miss. Task history is on.
func benchCache(ctx context.Context, o options) (err error) {
	dir, err := os.MkdirTemp("", "pimento-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	pimento, err := server.Launch(filepath.Join(dir, "data"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pimento.Terminate()) }()
	client, err := peers.FindPostgres(peers.SpeedPeer)
	if err != nil {
		return err
	}
	if err := loadSales(ctx, pimento.URL("postgres")); err != nil {
		return err
	}
	runner := scriptRunner{client, dir, o}
	if err := compareHits(ctx, runner, pimento); err != nil {
		return err
	} else if err := compareRequests(ctx, o, pimento); err != nil {
		return err
	}
	return compareMisses(ctx, runner, pimento)
}

// loadSales also checks that hits give the answers of the tables.
func loadSales(ctx context.Context, url string) error {
	return withConnection(ctx, url, func(conn *pgconn.PgConn) error {
		if _, err := timeStatements(ctx, conn, "CREATE TABLE sales (id int PRIMARY KEY, day int, amount numeric(10, 2))",
			fmt.Sprintf("INSERT INTO sales SELECT i, i %% %d, i %% 1000 / 4.0 FROM generate_series(1, %d) i", cachedRows, saleRows), "VACUUM"); err != nil {
			return err
		}
		for _, sql := range []string{cachedQuery, wideQuery()} {
			var answers [][][][]byte
			for _, setting := range []string{"off", "on", "on", "on"} {
				if _, err := timeStatements(ctx, conn, "SET pimento.results_cache = "+setting); err != nil {
					return err
				}
				results, err := conn.Exec(ctx, sql).ReadAll()
				if err != nil {
					return err
				}
				if answers = append(answers, results[0].Rows); len(results[0].Rows) != cachedRows || !reflect.DeepEqual(results[0].Rows, answers[0]) {
					return errors.New("the cache has changed an answer")
				}
			}
		}
		return nil
	})
}

// scriptRunner runs pgbench on scripts of its own.
type scriptRunner struct {
	client peers.Postgres
	dir    string
	options
}

// contestant is a script and where it runs.
type contestant struct{ url, script string }

var pgbenchRate = regexp.MustCompile(`(?s)failed transactions: 0 .*tps = ([\d.]+)`)

// rates returns each contestant's median rate. They take turns of a second, so that drift in the machine's speed touches all alike.
func (r scriptRunner) rates(ctx context.Context, protocol string, clients int, contestants ...contestant) ([]float64, error) {
	log.Printf("%s, %d clients", protocol, clients)
	samples, path := make([][]float64, len(contestants)), filepath.Join(r.dir, "script.sql")
	for round := range 2 * r.rounds {
		for turn := range contestants {
			i := (turn + round) % len(contestants)
			if err := os.WriteFile(path, []byte(contestants[i].script), 0o600); err != nil {
				return nil, err
			}
			output, err := r.client.Pgbench(ctx, "--no-vacuum", "--protocol", protocol, "--client", strconv.Itoa(clients), "--time", "1",
				"--file", path, contestants[i].url)
			match := pgbenchRate.FindStringSubmatch(output)
			if match == nil {
				return nil, errors.Join(err, fmt.Errorf("pgbench failed:\n%s", output))
			}
			rate, err := strconv.ParseFloat(match[1], 64)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], rate)
		}
	}
	medians := make([]float64, len(samples))
	for i := range samples {
		medians[i] = median(samples[i])
	}
	return medians, nil
}

var clientCounts = []int{1, 8}

func compareHits(ctx context.Context, r scriptRunner, pimento *server.Server) (err error) {
	cluster, err := r.client.Start()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Close()) }()
	fmt.Printf("\n## Cache hits against SELECT 1\n\npgbench's rate, and the time between answers. Medians of %d rounds of 1 s.\n", 2*r.rounds)
	printHeader("Mode", "Clients", "Seven rows, cached", fmt.Sprintf("PostgreSQL %d, `SELECT 1`", peers.SpeedPeer), "Ratio of rates", "200 columns, cached")
	for _, protocol := range protocols {
		for _, clients := range clientCounts {
			rates, err := r.rates(ctx, protocol, clients, contestant{pimento.URL("postgres"), cachedQuery},
				contestant{cluster.URL("postgres"), "SELECT 1"}, contestant{pimento.URL("postgres"), wideQuery()})
			if err != nil {
				return err
			}
			printRow(protocol, strconv.Itoa(clients), period(rates[0]), period(rates[1]), times(rates[0]/rates[1]), period(rates[2]))
		}
	}
	return nil
}

func compareMisses(ctx context.Context, r scriptRunner, pimento *server.Server) error {
	// The second parameter keeps a key from ever repeating.
	script := fmt.Sprintf("\\set id random(1, %d)\n\\set n random(1000, 2000000000)\nSELECT day, amount FROM sales WHERE id = :id AND day < :n;\n", saleRows)
	fmt.Printf("\n## Point lookups that all miss\n\nRandom keys of %d rows. Medians of %d rounds of 1 s.\n", saleRows, 2*r.rounds)
	printHeader("Mode", "Clients", "Cache on", "Cache off", "Cost")
	for _, protocol := range protocols {
		for _, clients := range clientCounts {
			rates, err := r.rates(ctx, protocol, clients, contestant{pimento.URL("postgres"), script}, contestant{pimento.URL("postgres") + cacheOff, script})
			if err != nil {
				return err
			}
			printRow(protocol, strconv.Itoa(clients), period(rates[0]), period(rates[1]), fmt.Sprintf("%+.1f%%", 100*(rates[1]/rates[0]-1)))
		}
	}
	return nil
}

func period(rate float64) string { return fineMicroseconds(time.Duration(float64(time.Second) / rate)) }

func fineMicroseconds(d time.Duration) string { return fmt.Sprintf("%.1f µs", d.Seconds()*1e6) }
