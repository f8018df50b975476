package metastore

import (
	"database/sql"
	"fmt"
	"net/url"
	"path/filepath"
)

// Engine keeps a file in SQLite's format. Its commits must be durable when they return.
type Engine struct {
	Open func(path string) (*sql.DB, error)
	// IsFull reports whether a statement has failed for lack of space.
	IsFull func(error) bool
}

var engines = map[string]Engine{}

// Register makes an engine other than SQLite available. It is for init functions.
func Register(name string, engine Engine) { engines[name] = engine }

func openEngine(name, path string) (*sql.DB, error) {
	if name == "" {
		// Recursive mutexes are needless on a connection with one user at a time.
		source := url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: "_mutex=no"}
		return sql.Open("sqlite3", source.String())
	} else if engine, ok := engines[name]; ok {
		return engine.Open(path)
	}
	return nil, fmt.Errorf("this build has no metastore engine %q", name)
}
