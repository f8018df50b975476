// Package sqlite registers SQLite as an engine for datasets' copies.
package sqlite

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/mattn/go-sqlite3"

	"pimento/catalog/source/embedded"
	"pimento/sql/pgerror"
)

func init() {
	// A REAL column would store a negative zero as 0, and one without a type stores what it is given.
	embedded.Register("sqlite", &embedded.Engine{Open: open, Insert: insert, Code: code, Begin: "BEGIN IMMEDIATE",
		Types: [...]string{embedded.Integer: "INTEGER", embedded.Real: "", embedded.Blob: "BLOB", embedded.Text: "TEXT"}})
}

// connector opens one file. Its Close removes scratch, if that is set.
type connector struct{ source, scratch string }

func (c connector) Connect(context.Context) (driver.Conn, error) { return c.Driver().Open(c.source) }
func (connector) Driver() driver.Driver                          { return &sqlite3.SQLiteDriver{ConnectHook: limitLog} }
func (c connector) Close() error                                 { return os.RemoveAll(c.scratch) }

// limitLog has the WAL shrink again. It would stay as large as the largest load.
func limitLog(conn *sqlite3.SQLiteConn) error {
	_, err := conn.Exec("PRAGMA journal_size_limit = 16777216", nil)
	return err
}

// open makes even a passing database a file: in memory SQLite has no WAL, and a writer would block the readers.
func open(path, scratchDir string) (_ *sql.DB, err error) {
	c, synchronous := connector{}, "FULL"
	if path == "" {
		if c.scratch, err = os.MkdirTemp(scratchDir, "sqlite-"); err != nil {
			return nil, err
		}
		path, synchronous = filepath.Join(c.scratch, "copy.db"), "OFF"
	}
	c.source = (&url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: "_journal_mode=WAL&_busy_timeout=30000&_synchronous=" + synchronous}).String()
	return sql.OpenDB(c), nil
}

func insert(ctx context.Context, conn *sql.Conn, head, tail string, columns []embedded.Class, rows [][]driver.Value) (err error) {
	statement, err := conn.PrepareContext(ctx, head+"VALUES (?"+strings.Repeat(", ?", len(columns)-1)+")"+tail)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, statement.Close()) }()
	// The driver would start a goroutine for each row to watch the context.
	ctx, args := context.WithoutCancel(ctx), make([]any, len(columns))
	for _, row := range rows {
		for i, value := range row {
			if real, ok := value.(float64); ok && math.IsNaN(real) { // SQLite would make it NULL
				value = "NaN"
			}
			args[i] = value
		}
		if _, err := statement.ExecContext(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

func code(err error) pgerror.Code {
	switch cause, _ := errors.AsType[sqlite3.Error](err); {
	case cause.ExtendedCode == sqlite3.ErrConstraintUnique:
		return pgerror.UniqueViolation
	case cause.ExtendedCode == sqlite3.ErrConstraintNotNull:
		return pgerror.NotNullViolation
	case cause.Code == sqlite3.ErrFull:
		return pgerror.DiskFull
	}
	return ""
}
