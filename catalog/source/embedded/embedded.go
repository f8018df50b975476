package embedded

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
)

// Engine is what differs between engines.
type Engine struct {
	// Open opens or creates a file. Without a path it makes a database that is gone once closed, for which it may use scratchDir.
	Open func(path, scratchDir string) (*sql.DB, error)
	// Types has the column type for each Class, and Begin starts a transaction that will write.
	Types [classes]string
	Begin string
	// Insert runs an INSERT, whose rows go between head and tail.
	Insert func(ctx context.Context, conn *sql.Conn, head, tail string, columns []Class, rows [][]driver.Value) error
	// Code returns the SQLSTATE of an error, or "".
	Code func(error) pgerror.Code
}

var engines = map[string]*Engine{}

// Register adds an engine. It is called only while packages initialize.
func Register(name string, engine *Engine) { engines[name] = engine }

// IsEngine reports whether a name has been registered.
func IsEngine(name string) bool { return engines[name] != nil }

// Database is safe for concurrent use.
type Database struct {
	engine *Engine
	name   string
	pool   *sql.DB
	// writing has an element while a Transaction is open.
	writing chan struct{}
}

// Open is that of a registered Engine.
func Open(engine, path, scratchDir string) (_ *Database, err error) {
	db := &Database{engine: engines[engine], name: engine, writing: make(chan struct{}, 1)}
	if db.engine == nil {
		return nil, pgerror.Unsupported(`the acceleration engine "%s"`, engine)
	} else if db.pool, err = db.engine.Open(path, scratchDir); err != nil {
		return nil, db.failure(err)
	} else if err := db.pool.Ping(); err != nil {
		return nil, db.failure(errors.Join(fmt.Errorf("could not open %q: %w", path, err), db.pool.Close()))
	}
	return db, nil
}

// Close lets the reads under way finish.
func (db *Database) Close() error { return db.failure(db.pool.Close()) }

func (db *Database) failure(err error) error {
	if err == nil {
		return nil
	} else if code := db.engine.Code(err); code != "" {
		return pgerror.New(code, "%s: %v", db.name, err)
	}
	return pgerror.New(pgerror.FdwError, "%s: %v", db.name, err)
}

// Has reports whether the database has a table.
func (db *Database) Has(ctx context.Context, name string) (found bool, _ error) {
	err := db.pool.QueryRowContext(ctx, "SELECT count(*) > 0 FROM sqlite_master WHERE type = 'table' AND name = ?", name).Scan(&found)
	return found, db.failure(err)
}

// Table returns a table as last committed.
func (db *Database) Table(name string) source.Source {
	return &table{db: db, through: db.pool, name: name}
}

// Transaction is the one that may change a Database. It is for one goroutine, but its tables may be read at once.
type Transaction struct {
	db   *Database
	conn *sql.Conn
}

// Begin waits for the transaction that is open. The new one must end with Commit or Rollback.
func (db *Database) Begin(ctx context.Context) (_ *Transaction, err error) {
	select {
	case db.writing <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	t := &Transaction{db: db}
	if t.conn, err = db.pool.Conn(ctx); err != nil {
		<-db.writing
		return nil, db.failure(err)
	} else if err := t.exec(ctx, db.engine.Begin); err != nil {
		t.Rollback()
		return nil, err
	}
	return t, nil
}

func (t *Transaction) exec(ctx context.Context, statement string) error {
	_, err := t.conn.ExecContext(ctx, statement)
	return t.db.failure(err)
}

// Commit ends the transaction even if it fails.
func (t *Transaction) Commit() error {
	err := t.exec(context.Background(), "COMMIT")
	if err != nil {
		t.Rollback()
	} else {
		t.end()
	}
	return err
}

// Rollback does nothing once the transaction has ended.
func (t *Transaction) Rollback() {
	if t.conn != nil {
		_ = t.exec(context.Background(), "ROLLBACK") // it fails only if the engine has rolled back itself
		t.end()
	}
}

func (t *Transaction) end() {
	_ = t.conn.Close() // it only goes back to the pool
	t.conn = nil
	<-t.db.writing
}

// Definition describes a table. Its keys and indexes name columns.
type Definition struct {
	Columns         []source.Column
	PrimaryKey      []string
	Unique, Indexes [][]string
}

// Create makes an empty table, in the place of any that has its name.
func (t *Transaction) Create(ctx context.Context, name string, d Definition) error {
	var parts []string
	for _, c := range d.Columns {
		part := columnName(c.Name) + " " + t.db.engine.Types[classOf(c.Type)]
		if c.NotNull || slices.Contains(d.PrimaryKey, c.Name) {
			part += " NOT NULL"
		}
		parts = append(parts, part)
	}
	for _, key := range append([][]string{d.PrimaryKey}, d.Unique...) {
		if key != nil {
			parts = append(parts, "UNIQUE ("+columnNames(key)+")")
		}
	}
	if err := t.Drop(ctx, name); err != nil {
		return err
	} else if err := t.exec(ctx, "CREATE TABLE "+quote(name)+" ("+strings.Join(parts, ", ")+")"); err != nil {
		return err
	}
	for i, key := range d.Indexes {
		if err := t.exec(ctx, "CREATE INDEX "+quote(fmt.Sprint(name, "_", i+1))+" ON "+quote(name)+" ("+columnNames(key)+")"); err != nil {
			return err
		}
	}
	return nil
}

// Drop removes a table, if it exists.
func (t *Transaction) Drop(ctx context.Context, name string) error {
	return t.exec(ctx, "DROP TABLE IF EXISTS "+quote(name))
}

// Truncate removes a table's rows.
func (t *Transaction) Truncate(ctx context.Context, name string) error {
	return t.exec(ctx, "DELETE FROM "+quote(name))
}

// Table returns a table as the transaction sees it. It takes inserts of whole rows, and deletes. keys are its unique ones.
func (t *Transaction) Table(name string, keys [][]string) source.Writer {
	return &writer{table{db: t.db, through: t.conn, name: name}, t.conn, keys}
}
