// Package tpc provides the TPC-H and TPC-DS data, schemas and queries of DuckDB's
// generators, and a table of page views. It loads them into any server that speaks PostgreSQL's protocol.
//
// Each scale factor is generated once, into the peers' cache:
//
//	TABLE.csv    the rows, without a header
//	TABLE.sql    the column definitions
//	qNN.sql      the queries
//	NAME.duckdb  the same rows in DuckDB's storage
package tpc

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"pimento/tests/peers"
)

// Dataset is a benchmark at one scale factor.
type Dataset struct {
	*Benchmark
	dir string
	// buckets is 0 unless the tables but those in whole are partitioned.
	buckets int
	whole   []string
}

// InBuckets returns the dataset with all tables but some partitioned by the first column of their keys, for Pimento.
func (d Dataset) InBuckets(buckets int, whole ...string) Dataset {
	d.buckets, d.whole = buckets, whole
	return d
}

// Open returns the dataset of a scale factor, and generates it on first use.
func (b *Benchmark) Open(scale float64) (Dataset, error) {
	if !(scale > 0) {
		return Dataset{}, fmt.Errorf("the scale factor must be above zero, not %g", scale)
	}
	exists := func(dir string) bool {
		_, err := os.Stat(dir)
		return err == nil
	}
	dir, err := peers.Cached(fmt.Sprintf("%s-sf%g", b.name, scale), exists, func(dir string) error {
		// The rename keeps an interrupted run from passing for a dataset.
		draft := Dataset{Benchmark: b, dir: dir + ".partial"}
		if err := errors.Join(os.RemoveAll(draft.dir), os.Mkdir(draft.dir, 0o755)); err != nil {
			return err
		}
		if err := draft.generate(scale); err != nil {
			return err
		}
		return os.Rename(draft.dir, dir)
	})
	return Dataset{Benchmark: b, dir: dir}, err
}

// DuckDBPath returns the file of the DuckDB database.
func (d Dataset) DuckDBPath() string { return d.path(d.name + ".duckdb") }

// Query returns the text of a query.
func (d Dataset) Query(number int) (string, error) {
	if d.queries != nil {
		return d.queries[number-1], nil
	}
	text, err := os.ReadFile(d.queryPath(number))
	return string(text), err
}

func (d Dataset) path(name string) string { return filepath.Join(d.dir, name) }

func (d Dataset) queryPath(number int) string { return d.path(fmt.Sprintf("q%02d.sql", number)) }

func (d Dataset) generate(scale float64) (err error) {
	db, err := peers.OpenDuckDB(d.DuckDBPath(), peers.ReadWrite)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	saveValue := func(path, query string) error {
		answer, err := db.Query(query)
		if err != nil {
			return err
		}
		return os.WriteFile(path, []byte(answer.Rows[0][0]), 0o644)
	}
	if _, err := db.Query(d.generator(scale)); err != nil {
		return err
	}
	for _, table := range d.Tables {
		csv := strings.ReplaceAll(d.path(table.Name+".csv"), "'", "''")
		if _, err := db.Query(fmt.Sprintf("COPY %s TO '%s' (FORMAT csv, HEADER false)", table.Name, csv)); err != nil {
			return err
		}
		if err := saveValue(d.path(table.Name+".sql"), fmt.Sprintf(`
			SELECT string_agg(column_name || ' ' || data_type || if(is_nullable, '', ' NOT NULL'), ', ' ORDER BY column_index)
			FROM duckdb_columns() WHERE table_name = '%s'`, table.Name)); err != nil {
			return err
		}
	}
	for number := 1; number <= d.QueryCount && d.queries == nil; number++ {
		query := fmt.Sprintf("SELECT query FROM %s_queries() WHERE query_nr = %d", d.name, number)
		if err := saveValue(d.queryPath(number), query); err != nil {
			return err
		}
	}
	return nil
}
