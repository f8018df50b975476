package refresh

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"pimento/catalog"
	"pimento/catalog/source/embedded"
	"pimento/engine"
)

// databases holds the SQLite and DuckDB databases that copies are in, each open from its first use.
type databases struct {
	// dir has the files that datasets leave to the server, and scratchDir what ends with it.
	dir, scratchDir string

	mu   sync.Mutex
	open map[catalog.EmbeddedCopy]*embedded.Database
}

func newDatabases(e *engine.Engine) *databases {
	dataDir, spillDir := e.Dirs()
	s := &databases{dir: filepath.Join(dataDir, "accelerated"), scratchDir: filepath.Join(spillDir, "accelerated-"+digest(dataDir)), open: map[catalog.EmbeddedCopy]*embedded.Database{}}
	_ = os.RemoveAll(s.scratchDir) // what a crash has left only takes room
	return s
}

// key returns what the tables of one database share. A passing one, or one of the server's, has only one.
func (s *databases) key(c catalog.EmbeddedCopy) catalog.EmbeddedCopy {
	if c.File != "" {
		c.Table = ""
	}
	return c
}

func (s *databases) path(c catalog.EmbeddedCopy) string {
	if c.File == "" || filepath.IsAbs(c.File) {
		return c.File
	}
	return filepath.Join(s.dir, c.File)
}

func (s *databases) of(c catalog.EmbeddedCopy) (db *embedded.Database, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if db = s.open[s.key(c)]; db != nil {
		return db, nil
	} else if err := os.MkdirAll(s.scratchDir, 0o700); err != nil {
		return nil, err
	} else if err := os.MkdirAll(filepath.Dir(s.path(c)), 0o700); err != nil {
		return nil, err
	} else if db, err = embedded.Open(c.Engine, s.path(c), s.scratchDir); err == nil {
		s.open[s.key(c)] = db
	}
	return db, err
}

// drop removes a copy, and its database unless the dataset has named the file.
func (s *databases) drop(ctx context.Context, c catalog.EmbeddedCopy) error {
	db, err := s.of(c)
	if err != nil {
		return err
	} else if filepath.IsAbs(c.File) {
		t, err := db.Begin(ctx)
		if err != nil {
			return err
		}
		defer t.Rollback()
		if err := t.Drop(ctx, c.Table); err != nil {
			return err
		}
		return t.Commit()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, s.key(c))
	if err = db.Close(); c.File != "" {
		err = errors.Join(err, os.RemoveAll(filepath.Dir(s.path(c))))
	}
	return err
}

func (s *databases) close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, db := range s.open {
		err = errors.Join(err, db.Close())
	}
	clear(s.open)
	return errors.Join(err, os.RemoveAll(s.scratchDir))
}

func (m *Manager) dropCopy(ctx context.Context, c catalog.EmbeddedCopy) {
	if c.Engine == "" {
		return
	} else if err := m.databases.drop(ctx, c); err != nil {
		m.log.Warn().Str("table", c.Table).Str("error", describe(err)).Msg("could not drop a copy that is no longer used")
	}
}
