package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/peers"
	"pimento/tests/tpc"
)

// analyticSettings tune PostgreSQL for large queries. It gives up on one after a while.
var analyticSettings = append([]string{"work_mem=256MB", "effective_cache_size=16GB", "random_page_cost=1.1", "jit=off",
	fmt.Sprint("max_parallel_workers_per_gather=", runtime.GOMAXPROCS(0)-1)}, bulkLoadSettings...)

const postgresTimeout = "SET statement_timeout = '10s'"

// querySuite times a benchmark's queries. Its goals are ratios to DuckDB's time.
type querySuite struct {
	*tpc.Benchmark
	meanGoal, worstGoal float64
}

// loaded returns a data directory that has a dataset.
func (s *setup) loaded(data tpc.Dataset, o options) string {
	dir := filepath.Join(cmp.Or(o.dataDir, s.directory()), filepath.Base(filepath.Dir(data.DuckDBPath())))
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) && s.err == nil {
		log.Print("loading Pimento")
		if _, err := loadPimento(s.ctx, data, dir, o.primaryKeys); err != nil {
			s.err = errors.Join(err, os.RemoveAll(dir))
		}
	}
	return dir
}

// duckDB opens a dataset's own database, under PostgreSQL's rules for division and for the place of NULLs.
func (s *setup) duckDB(data tpc.Dataset) system {
	duck := start(s, func() (*peers.Shell, error) { return peers.OpenDuckDB(data.DuckDBPath(), peers.ReadOnly) }, (*peers.Shell).Close)
	return s.named("DuckDB", duck.Query, fmt.Sprintf(
		"SET threads = %d; SET integer_division = true; SET default_null_order = 'nulls_last_on_asc_first_on_desc'; SELECT version()", runtime.GOMAXPROCS(0)))
}

func (s *setup) named(name string, ask func(string) (peers.Answer, error), versionQuery string) system {
	if s.err == nil {
		var version peers.Answer
		if version, s.err = ask(versionQuery); s.err == nil {
			name += " " + version.Rows[0][0]
		}
	}
	return system{name, ask}
}

// parquet has DuckDB write a dataset's tables into a directory.
func (s *setup) parquet(data tpc.Dataset, duck system) string {
	dir := s.directory()
	for _, table := range data.Tables {
		if s.err == nil {
			_, s.err = duck.ask(fmt.Sprintf("COPY %s TO '%s'", table.Name, filepath.Join(dir, table.Name+".parquet")))
		}
	}
	return dir
}

func (s *setup) otherPeers(data tpc.Dataset, duck system, o options) (systems []system) {
	if slices.Contains(o.peers, "datafusion") {
		dir := s.parquet(data, duck)
		fusion := start(s, func() (*peers.Shell, error) { return peers.OpenDataFusion(dir) }, (*peers.Shell).Close)
		systems = append(systems, s.named("DataFusion", fusion.Query, "SELECT split_part(split_part(version(), ' ', 3), ',', 1)"))
	}
	if slices.Contains(o.peers, "postgres") {
		log.Print("loading PostgreSQL")
		conn := s.connect(s.postgres(analyticSettings...).URL("postgres"))
		if s.err == nil {
			s.err = data.Load(s.ctx, conn, true)
		}
		s.exec(conn, "VACUUM (FREEZE, ANALYZE)", postgresTimeout)
		systems = append(systems, s.named("PostgreSQL", overWire(s.ctx, "", conn).ask, "SHOW server_version"))
	}
	return systems
}

func (q querySuite) run(s *setup, o options) error {
	data, err := q.Open(o.scale)
	if err != nil {
		return err
	}
	dir, duck := s.loaded(data, o), s.duckDB(data)
	systems := append([]system{overWire(s.ctx, "Pimento", s.connect(s.pimento(dir).URL("postgres"))), duck}, s.otherPeers(data, duck, o)...)
	races, err := newRaces(data, o.queries)
	if err := cmp.Or(s.err, err); err != nil {
		return err
	} else if err := runRaces(s.ctx, races, o.rounds, systems...); err != nil {
		return err
	}
	work := fmt.Sprintf("%s, scale factor %g", q.Title, o.scale)
	fmt.Printf("\n## %s\n\nMedians of %d warm rounds, every answer checked.\n", work, o.rounds)
	mean, worst := printRaces(races, systems...)
	ours, ourErr := directorySize(dir)
	theirs, theirErr := directorySize(data.DuckDBPath())
	fmt.Printf("\nOn disk: %s, and %s in DuckDB.\n", megabytes(ours), megabytes(theirs))
	if o.queries == nil {
		o.scores.atMost(work+": geometric mean", "DuckDB's time", mean, q.meanGoal)
		o.scores.atMost(work+": worst query", "DuckDB's time", worst, q.worstGoal)
		o.scores.atMost(work+": on disk", "DuckDB's size", float64(ours)/float64(theirs), 1)
	}
	return cmp.Or(ourErr, theirErr)
}

func withConnection(ctx context.Context, url string, use func(*pgconn.PgConn) error) error {
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	return use(conn)
}
