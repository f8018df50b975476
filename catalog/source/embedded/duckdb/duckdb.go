// Package duckdb registers DuckDB as an engine for datasets' copies.
package duckdb

import (
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/duckdb/duckdb-go/v2"

	"pimento/catalog/source/embedded"
	"pimento/sql/pgerror"
)

func init() {
	embedded.Register("duckdb", &embedded.Engine{Open: open, Insert: insert, Code: code, Begin: "BEGIN",
		Types: [...]string{embedded.Integer: "BIGINT", embedded.Real: "DOUBLE", embedded.Blob: "BLOB", embedded.Text: "VARCHAR"}})
}

func open(path, scratchDir string) (*sql.DB, error) {
	if strings.ContainsAny(path, "?#%") { // the driver reads the path as a URL
		return nil, fmt.Errorf("the path of a DuckDB file cannot hold ?, # or %%: %q", path)
	}
	options := url.Values{"autoinstall_known_extensions": {"false"}, "autoload_known_extensions": {"false"},
		"temp_directory": {filepath.Join(scratchDir, "duckdb-"+rand.Text())}}
	connector, err := duckdb.NewConnector(path+"?"+options.Encode(), nil)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}

var appendedTypes = [...]duckdb.Type{embedded.Integer: duckdb.TYPE_BIGINT, embedded.Real: duckdb.TYPE_DOUBLE, embedded.Blob: duckdb.TYPE_BLOB, embedded.Text: duckdb.TYPE_VARCHAR}

func insert(ctx context.Context, conn *sql.Conn, head, tail string, columns []embedded.Class, rows [][]driver.Value) (err error) {
	types := make([]duckdb.TypeInfo, len(columns))
	for i, class := range columns {
		if types[i], err = duckdb.NewTypeInfo(appendedTypes[class]); err != nil {
			return err
		}
	}
	return conn.Raw(func(own any) error {
		appender, err := duckdb.NewQueryAppender(own.(driver.Conn), head+"SELECT * FROM appended_data"+tail, "", types, nil)
		if err != nil {
			return err
		}
		for i := 0; i < len(rows) && err == nil; i++ {
			err = appender.AppendRow(rows[i]...)
		}
		return errors.Join(err, appender.CloseWithCancel(ctx))
	})
}

// code reads the message, since the driver has one type for all violations, and an appender none.
func code(err error) pgerror.Code {
	switch message := strings.ToLower(err.Error()); {
	case strings.Contains(message, "duplicate key"):
		return pgerror.UniqueViolation
	case strings.Contains(message, "not null constraint"):
		return pgerror.NotNullViolation
	}
	return ""
}
