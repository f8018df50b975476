// Package tpch provides the TPC-H data, schema and queries of DuckDB's
// generator, and loads them into any server that speaks PostgreSQL's protocol.
//
// Each scale factor is generated once, into the peers' cache:
//
//	TABLE.csv    the rows, without a header
//	TABLE.sql    the column definitions
//	qNN.sql      the queries
//	tpch.duckdb  the same rows in DuckDB's storage
package tpch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"pimento/tests/peers"
)

// QueryCount is the number of queries, which are numbered from 1.
const QueryCount = 22

// Table is one of the benchmark's tables.
type Table struct {
	Name       string
	PrimaryKey string
}

// Tables lists the benchmark's tables.
var Tables = []Table{
	{"region", "r_regionkey"},
	{"nation", "n_nationkey"},
	{"supplier", "s_suppkey"},
	{"customer", "c_custkey"},
	{"part", "p_partkey"},
	{"partsupp", "ps_partkey, ps_suppkey"},
	{"orders", "o_orderkey"},
	{"lineitem", "l_orderkey, l_linenumber"},
}

// Dataset is the benchmark at one scale factor.
type Dataset struct{ dir string }

// Open returns the dataset of a scale factor, and generates it on first use.
func Open(scale float64) (Dataset, error) {
	if !(scale > 0) {
		return Dataset{}, fmt.Errorf("the scale factor must be above zero, not %g", scale)
	}
	exists := func(dir string) bool {
		_, err := os.Stat(dir)
		return err == nil
	}
	dir, err := peers.Cached(fmt.Sprintf("tpch-sf%g", scale), exists, func(dir string) error {
		// The rename keeps an interrupted run from passing for a dataset.
		draft := Dataset{dir + ".partial"}
		if err := errors.Join(os.RemoveAll(draft.dir), os.Mkdir(draft.dir, 0o755)); err != nil {
			return err
		}
		if err := draft.generate(scale); err != nil {
			return err
		}
		return os.Rename(draft.dir, dir)
	})
	return Dataset{dir}, err
}

// DuckDBPath returns the file of the DuckDB database.
func (d Dataset) DuckDBPath() string { return d.path("tpch.duckdb") }

// Query returns the text of a query.
func (d Dataset) Query(number int) (string, error) {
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
	if _, err := db.Query(fmt.Sprintf("CALL dbgen(sf = %g)", scale)); err != nil {
		return err
	}
	for _, table := range Tables {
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
	for number := 1; number <= QueryCount; number++ {
		query := fmt.Sprintf("SELECT query FROM tpch_queries() WHERE query_nr = %d", number)
		if err := saveValue(d.queryPath(number), query); err != nil {
			return err
		}
	}
	return nil
}
