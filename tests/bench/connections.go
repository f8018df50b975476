package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/zeebo/xxh3"
)

// benchSending times a result of many rows until the client has read the last.
func benchSending(s *setup, o options) error {
	rows := int(o.scale * 5e6)
	conns := []*pgconn.PgConn{s.connect(s.pimento(s.directory()).URL("postgres")), s.connect(s.postgres(bulkLoadSettings...).URL("postgres"))}
	for _, conn := range conns {
		s.exec(conn, fmt.Sprintf(sentTable, rows), "VACUUM (FREEZE, ANALYZE)", "CHECKPOINT")
	}
	if s.err != nil {
		return s.err
	}
	fmt.Printf("\n## Sending %d rows\n\nMedians of %d warm rounds, of six columns. The bytes are compared.\n", rows, o.rounds)
	printHeader("Format", "Pimento", "PostgreSQL "+conns[1].ParameterStatus("server_version"), "Ratio of rates")
	for format, name := range []string{"text", "binary"} {
		var taken [2][]time.Duration
		var sums [2]uint64
		for round := range 1 + o.rounds {
			for i, conn := range conns {
				start := time.Now()
				sum, err := receive(s.ctx, conn, int16(format), round == 0)
				if err != nil {
					return err
				}
				taken[i], sums[i] = append(taken[i], time.Since(start)), sum
			}
			if sums[0] != sums[1] {
				return fmt.Errorf("the rows differ in %s", name)
			}
		}
		ours, theirs := median(taken[0][1:]), median(taken[1][1:])
		printRow(name, seconds(ours), seconds(theirs), times(theirs.Seconds()/ours.Seconds()))
		o.scores.atLeast("Sending rows: "+name, "PostgreSQL's rate", theirs.Seconds()/ours.Seconds(), 1.5)
	}
	return nil
}

const sentTable = `CREATE TABLE orders AS SELECT i::bigint AS id, (i::bigint * 7919 %% 1000003)::int AS customer, (ARRAY['open', 'paid', 'shipped'])[1 + i %% 3] AS status,
	(i::bigint * 104729 %% 10000019 / 100.0)::numeric(12, 2) AS total, timestamptz '2024-01-01 00:00+00' + i * interval '1.234567 s' AS placed, md5(i::text) AS note
	FROM generate_series(1, %d) i`

// receive returns a sum of the values' hashes, or else of their lengths, which costs the client next to nothing.
func receive(ctx context.Context, conn *pgconn.PgConn, format int16, hashes bool) (sum uint64, _ error) {
	result := conn.ExecParams(ctx, "SELECT * FROM orders", nil, nil, nil, []int16{format})
	for result.NextRow() {
		for _, value := range result.Values() {
			if sum += uint64(len(value)); hashes {
				sum += xxh3.Hash(value)
			}
		}
	}
	_, err := result.Close()
	return sum, err
}

const idleConnections = 1000

// benchIdle measures the memory of connections that have each run a query.
func benchIdle(s *setup, o options) (err error) {
	pimento := s.pimento(s.directory(), "--max-connections", strconv.Itoa(idleConnections+1))
	s.exec(s.connect(pimento.URL("postgres")), "CREATE TABLE t AS SELECT g AS id, md5(g::text) FROM generate_series(1, 10000) g", "CREATE INDEX ON t (id)")
	var sizes [2]int64
	for stage := 0; stage < len(sizes) && s.err == nil; stage++ {
		for i := range stage * idleConnections {
			s.exec(s.connect(pimento.URL("postgres")), fmt.Sprint("SELECT * FROM t WHERE id = ", i))
		}
		time.Sleep(settleTime)
		if sizes[stage], err = pimento.RSS(); err != nil {
			return err
		}
	}
	if s.err == nil {
		fmt.Printf("\n## Idle connections\n\n%s with one, and %s with %d more.\n", megabytes(sizes[0]), megabytes(sizes[1]), idleConnections)
		o.scores.atMost("1,000 idle connections", "100 MB", float64(sizes[1]-sizes[0])/100e6, 1)
	}
	return s.err
}
