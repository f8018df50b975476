package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"

	"pimento/tests/tpc"
)

const (
	lookupTenants, lookupItems = 5400, 1000
	// lookupTable has each pair of a tenant and an item once, scattered by a prime.
	lookupTable = `CREATE TABLE entries AS SELECT (k / 1000)::int AS tenant, (k % 1000)::int AS item, (k % 99991 / 100.0)::numeric(10, 2) AS amount,
		timestamptz '2024-01-01 00:00+00' + i * interval '1 s' AS changed, md5(k::text) AS note
		FROM (SELECT i, i::bigint * 2750159 % 5400000 AS k FROM generate_series(0, 5399999) i) scattered`
	lookupQuery = "SELECT amount, changed, note FROM entries WHERE tenant = %s AND item = %s"
	largeScan   = "SELECT item % 10, count(*), sum(amount), max(note) FROM entries WHERE note LIKE '%a%b%' GROUP BY 1 ORDER BY 1"
)

// lookupServers returns the URLs of PostgreSQL, and of Pimento with the same rows in files and in memory.
func lookupServers(s *setup, o options) (runner scriptRunner, urls []string) {
	cluster, dir := s.postgres("shared_buffers=2GB", "max_wal_size=8GB", "jit=off"), s.directory()
	s.exec(s.connect(cluster.URL("postgres")), lookupTable, "CREATE INDEX ON entries (tenant, item)", "VACUUM (FREEZE, ANALYZE)", "CHECKPOINT")
	files := s.pimento(s.directory()).URL("postgres")
	s.exec(s.connect(files), lookupTable, "CREATE INDEX ON entries (tenant, item)", "CHECKPOINT")
	pod := filepath.Join(dir, "spicepod.yaml")
	s.err = cmp.Or(s.err, os.WriteFile(pod, fmt.Appendf(nil, podHeader+`  - {from: 'postgres:entries', name: entries, params: {pg_connection_string: %q},
      acceleration: {engine: cayenne, mode: memory, indexes: {'(tenant, item)': enabled}, params: {cayenne_sort_columns: changed}}}`, cluster.URL("postgres")), 0o600))
	memory := s.pimento(s.directory(), "--spicepod", pod).URL("postgres")
	if conn := s.connect(memory); s.err == nil {
		s.err = awaitDatasets(s.ctx, conn)
	}
	return scriptRunner{cluster.Postgres, dir, o}, []string{cluster.URL("postgres"), files, memory}
}

var lookupModes = []string{"", "files", "memory"}

func benchLookups(s *setup, o options) error {
	runner, urls := lookupServers(s, o)
	var conns []*pgconn.PgConn
	var contestants []contestant
	for _, url := range urls {
		conns = append(conns, s.connect(url))
		contestants = append(contestants, contestant{url, fmt.Sprintf("\\set t random(0, %d)\n\\set i random(0, %d)\n"+lookupQuery+";\n", lookupTenants-1, lookupItems-1, ":t", ":i")})
	}
	if s.err != nil {
		return s.err
	} else if err := checkLookups(s.ctx, conns); err != nil {
		return err
	}
	fmt.Printf("\n## Lookups on two columns\n\nThe time between pgbench's answers, on %d rows. Medians of %d rounds of 1 s.\n", lookupTenants*lookupItems, 2*o.rounds)
	printHeader("Protocol", "Clients", "PostgreSQL "+conns[0].ParameterStatus("server_version"), "Files", "Ratio of rates", "Memory", "Ratio of rates")
	for _, protocol := range protocols {
		for _, clients := range clientCounts {
			rates, err := runner.rates(s.ctx, protocol, clients, contestants...)
			if err != nil {
				return err
			}
			printRow(protocol, strconv.Itoa(clients), period(rates[0]), period(rates[1]), times(rates[1]/rates[0]), period(rates[2]), times(rates[2]/rates[0]))
			for mode := 1; mode < len(rates); mode++ {
				o.scores.atLeast(fmt.Sprintf("Lookups: %s, %s, %d at once", lookupModes[mode], protocol, clients), "PostgreSQL's rate", rates[mode]/rates[0], 1)
			}
		}
	}
	return compareTails(s, o, urls, conns)
}

// checkLookups also reads every part of each table and index once.
func checkLookups(ctx context.Context, conns []*pgconn.PgConn) error {
	for range 20_000 {
		sql := fmt.Sprintf(lookupQuery, strconv.Itoa(rand.N(lookupTenants)), strconv.Itoa(rand.N(lookupItems)))
		want, err := tpc.Ask(ctx, conns[0], sql)
		for _, conn := range conns[1:] {
			got, ourErr := tpc.Ask(ctx, conn, sql)
			err = cmp.Or(err, ourErr, tpc.Compare(got, want, sameText))
		}
		if err != nil || len(want.Rows) != 1 {
			return fmt.Errorf("%s: %d rows, %w", sql, len(want.Rows), err)
		}
	}
	return nil
}

func compareTails(s *setup, o options, urls []string, conns []*pgconn.PgConn) error {
	taken := make([][]time.Duration, len(urls))
	for range o.rounds {
		for i, url := range urls {
			if err := withConnection(s.ctx, url, func(scanner *pgconn.PgConn) (err error) {
				taken[i], err = timeLookups(s.ctx, conns[i], scanner, taken[i])
				return err
			}); err != nil {
				return err
			}
		}
	}
	printHeader("While a large scan runs", "Median", "99th percentile", "Ratio")
	tail := func(i int) time.Duration { return slices.Sorted(slices.Values(taken[i]))[len(taken[i])*99/100] }
	for i := range taken {
		ratio := tail(i).Seconds() / tail(0).Seconds()
		if printRow(cmp.Or(lookupModes[i], "PostgreSQL"), fineMicroseconds(median(taken[i])), fineMicroseconds(tail(i)), times(ratio)); i > 0 {
			o.scores.atMost("Lookups beside a scan: "+lookupModes[i], "PostgreSQL's 99th percentile", ratio, 1)
		}
	}
	return nil
}

// timeLookups adds to taken the times of prepared lookups, about a millisecond apart, while another connection scans.
func timeLookups(ctx context.Context, conn, scanner *pgconn.PgConn, taken []time.Duration) ([]time.Duration, error) {
	end := time.Now().Add(2 * time.Second)
	var scans errgroup.Group
	scans.Go(func() (err error) {
		for err == nil && time.Now().Before(end) {
			err = scanner.Exec(ctx, largeScan).Close()
		}
		return err
	})
	_, err := conn.Prepare(ctx, "", fmt.Sprintf(lookupQuery, "$1", "$2"), nil)
	for ; err == nil && time.Now().Before(end); time.Sleep(time.Millisecond) {
		key, start := [][]byte{[]byte(strconv.Itoa(rand.N(lookupTenants))), []byte(strconv.Itoa(rand.N(lookupItems)))}, time.Now()
		_, err = conn.ExecPrepared(ctx, "", key, nil, nil).Close()
		taken = append(taken, time.Since(start))
	}
	return taken, cmp.Or(err, scans.Wait())
}
