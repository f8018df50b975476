// Package turso registers the Turso engine for metastores.
package turso

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"

	turso "turso.tech/database/tursogo"

	"pimento/storage/metastore"
)

func init() {
	metastore.Register("turso", metastore.Engine{Open: open, IsFull: func(err error) bool { return errors.Is(err, turso.ErrTursoDatabaseFull) }})
}

func open(path string) (_ *sql.DB, err error) {
	if strings.Contains(path, "?") { // the driver takes the rest for options
		return nil, fmt.Errorf("the path of a Turso metastore cannot hold a question mark: %q", path)
	}
	// The driver unpacks its library into the user's cache directory, and panics if it cannot.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("could not load Turso; TURSO_GO_CACHE_DIR names a writable directory for its library: %v", cause)
		}
	}()
	pool, err := sql.Open("turso", path)
	if err != nil {
		return nil, err
	} else if err := pool.Ping(); err != nil {
		return nil, errors.Join(fmt.Errorf("could not open metastore %q: %w", path, err), pool.Close())
	}
	return pool, nil
}
