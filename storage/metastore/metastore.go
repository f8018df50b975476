package metastore

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Format numbers the layout of the metastore and of everything that it names.
// It is stored as SQLite's user_version.
const Format = len(layouts)

// ErrNewerFormat is wrapped by Open's error for a metastore that a later release wrote.
var ErrNewerFormat = errors.New("the metastore has a newer format")

// NORMAL leaves out just the sync of the WAL after a commit. SQLite would use fsync, so Commit does it.
const settings = `
PRAGMA busy_timeout = 5000;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA fullfsync = ON;
PRAGMA journal_size_limit = 16777216;`

// layouts has the statements that make each format from the one before.
// The log has no index on segment, so that a commit writes one page. DB.entries stands in for one.
var layouts = [...]string{`
CREATE TABLE identity (id TEXT NOT NULL) STRICT;
CREATE TABLE records (key BLOB PRIMARY KEY, value BLOB NOT NULL) STRICT;
CREATE TABLE tables (id INTEGER PRIMARY KEY) STRICT;
CREATE TABLE segments (id INTEGER PRIMARY KEY, table_id INTEGER NOT NULL, partition_key BLOB NOT NULL,
	ordinal INTEGER NOT NULL, file BLOB) STRICT;
CREATE TABLE log (sequence INTEGER PRIMARY KEY, segment INTEGER NOT NULL, kind INTEGER NOT NULL,
	data BLOB NOT NULL) STRICT;`, `
ALTER TABLE records ADD checksum INTEGER;
ALTER TABLE segments ADD checksum INTEGER;
ALTER TABLE log ADD checksum INTEGER;`}

// DB is an open metastore.
type DB struct {
	// copyDir, if set, has the copy of path that is open, and goes at Close.
	path, copyDir string
	engine        Engine
	pool          *sql.DB
	conn          *sql.Conn
	// syncsItself is set for an engine other than SQLite. Otherwise Commit syncs wal.
	syncsItself bool
	wal         *os.File
	mark        mark
	reserve     reserve
	identity    string
	statements  map[string]*sql.Stmt
	// entries has the sequence numbers of each segment's log, and lastEntry the highest that was used.
	entries   map[int64][]int64
	lastEntry int64
}

// Open opens the metastore in a file, or creates it. engine is "" for SQLite.
func Open(engine, path string) (*DB, error) { return open(engine, path, path) }

// open takes the path that messages give.
func open(engine, file, path string) (*DB, error) {
	absolute, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	pool, err := openEngine(engine, absolute)
	if err != nil {
		return nil, err
	}
	db := &DB{path: path, engine: engines[engine], syncsItself: engine != "", pool: pool, statements: map[string]*sql.Stmt{}, entries: map[int64][]int64{}}
	if err := db.start(context.Background(), absolute); err != nil {
		return nil, errors.Join(fmt.Errorf("could not open metastore %q: %w", path, err), db.Close())
	}
	return db, nil
}

func (db *DB) start(ctx context.Context, path string) (err error) {
	if err := checkMark(path, db.path); err != nil {
		return err
	} else if db.conn, err = db.pool.Conn(ctx); err != nil {
		return err
	}
	var format int
	if err := db.conn.QueryRowContext(ctx, "PRAGMA user_version").Scan(&format); err != nil {
		return err
	}
	if format > Format {
		return fmt.Errorf("%w (%d) than this release reads (%d)", ErrNewerFormat, format, Format)
	}
	if err := db.checkPages(format); err != nil {
		return err
	} else if err := db.checkOwn(ctx); err != nil {
		return err
	}
	script := settings
	if db.syncsItself {
		script = "PRAGMA synchronous = FULL;"
	}
	if format < Format {
		script += "BEGIN;" + strings.Join(layouts[format:], "")
		if format == 0 {
			script += fmt.Sprintf("INSERT INTO identity VALUES ('%s');", rand.Text())
		}
		script += fmt.Sprintf("PRAGMA user_version = %d; COMMIT;", Format)
	}
	if _, err := db.conn.ExecContext(ctx, script); err != nil {
		return err
	}
	if err := db.conn.QueryRowContext(ctx, "SELECT id FROM identity").Scan(&db.identity); err != nil {
		return err
	}
	if db.reserve = openReserve(path + "-reserve"); !db.syncsItself {
		if err := db.openLog(ctx); err != nil {
			return err
		}
	}
	return db.each("SELECT segment, sequence FROM log ORDER BY sequence", func(rows *sql.Rows) error {
		var segment int64
		err := rows.Scan(&segment, &db.lastEntry)
		db.entries[segment] = append(db.entries[segment], db.lastEntry)
		return err
	})
}

// checkOwn refuses a database that has tables and is no metastore. Spice gives its own the same file name.
func (db *DB) checkOwn(ctx context.Context) error {
	var tables, identities int
	err := db.conn.QueryRowContext(ctx, "SELECT count(*), count(CASE name WHEN 'identity' THEN 1 END) FROM sqlite_schema WHERE type = 'table'").Scan(&tables, &identities)
	if err == nil && tables > 0 && identities == 0 {
		return errors.New("it is the database of another program, such as Spice; choose another directory")
	}
	return err
}

// openLog opens SQLite's WAL, for Commit to sync.
func (db *DB) openLog(ctx context.Context) (err error) {
	var path string
	if err := db.conn.QueryRowContext(ctx, "SELECT file FROM pragma_database_list WHERE name = 'main'").Scan(&path); err != nil {
		return err
	}
	// The file lasts as long as the connection, and SQLite holds no lock on it that a close could drop.
	if db.wal, err = os.OpenFile(path+walSuffix, os.O_WRONLY, 0); err != nil {
		return err
	}
	if db.mark, err = openMark(path); err != nil {
		return err
	}
	// What a killed process wrote is about to be believed.
	return syncData(db.wal)
}

// Identity is a random name that the metastore got when it was created.
func (db *DB) Identity() string { return db.identity }

// Path names the metastore in messages.
func (db *DB) Path() string { return db.path }

// Checkpoint moves all of SQLite's WAL into the main file. Close does so too, but does not report a failure.
func (db *DB) Checkpoint() error {
	var isBusy, frames, moved int
	err := db.conn.QueryRowContext(context.Background(), "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&isBusy, &frames, &moved)
	if err == nil && isBusy != 0 {
		return fmt.Errorf("metastore %q is in use", db.path)
	}
	return err
}

// Close releases the file.
func (db *DB) Close() error {
	var err error
	for _, statement := range db.statements {
		err = errors.Join(err, statement.Close())
	}
	if db.wal != nil {
		err = errors.Join(err, db.wal.Close(), db.mark.close())
	}
	if db.conn != nil {
		err = errors.Join(err, db.conn.Close())
	}
	return errors.Join(err, db.pool.Close(), os.RemoveAll(db.copyDir))
}
