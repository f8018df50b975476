package refresh

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"pimento/catalog"
	"pimento/catalog/source/embedded"
	"pimento/engine"
	"pimento/sql/pgerror"
)

// retirement is how long a replaced copy stays, for the queries that had found it.
const retirement = time.Minute

// databases holds the SQLite and DuckDB databases that copies are in, each open from its first use.
type databases struct {
	// dir has the files that datasets leave to the server, and scratchDir what ends with it.
	dir, scratchDir string

	mu   sync.Mutex
	open map[catalog.EmbeddedCopy]*embedded.Database
	// dropping is held during a drop, and guards retired, which has the timer of each copy that awaits one.
	dropping sync.Mutex
	retired  map[catalog.EmbeddedCopy]*time.Timer
	// dropped, under mu, has the copies that no query may open again.
	dropped map[catalog.EmbeddedCopy]bool
	log     zerolog.Logger
}

// versionForm matches the directories that embeddedCopy names.
var versionForm = regexp.MustCompile(`^[0-9a-f]{12}$`)

func newDatabases(e *engine.Engine, log zerolog.Logger) *databases {
	dataDir, spillDir := e.Dirs()
	s := &databases{dir: filepath.Join(dataDir, "accelerated"), scratchDir: filepath.Join(spillDir, "accelerated-"+digest(dataDir)), open: map[catalog.EmbeddedCopy]*embedded.Database{},
		retired: map[catalog.EmbeddedCopy]*time.Timer{}, dropped: map[catalog.EmbeddedCopy]bool{}, log: log}
	// What a crash has left only takes room.
	entries, _ := os.ReadDir(s.dir)
	var left []string
	for _, entry := range entries {
		if versionForm.MatchString(entry.Name()) {
			left = append(left, filepath.Join(s.dir, entry.Name()))
		}
	}
	for _, table := range e.Roles().Datasets() {
		left = slices.DeleteFunc(left, func(dir string) bool { return dir == filepath.Dir(s.path(table.Dataset.Embedded)) })
	}
	for _, dir := range append(left, s.scratchDir) {
		_ = os.RemoveAll(dir)
	}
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
	if s.dropped[c] {
		return nil, pgerror.New(pgerror.SerializationFailure, "the copy has been replaced since the transaction began").WithHint("The transaction might succeed if retried.")
	} else if db = s.open[s.key(c)]; db != nil {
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

// retire has a copy, if there is one, dropped after a while.
func (s *databases) retire(c catalog.EmbeddedCopy) {
	if c.Engine == "" {
		return
	}
	s.dropping.Lock()
	defer s.dropping.Unlock()
	s.retired[c] = time.AfterFunc(retirement, func() { s.dropRetired(c) })
}

// revive precedes the writing of a copy, whose name an earlier one may have had.
func (s *databases) revive(c catalog.EmbeddedCopy) {
	s.dropping.Lock()
	defer s.dropping.Unlock()
	if timer := s.retired[c]; timer != nil {
		timer.Stop()
		delete(s.retired, c)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.dropped, c)
}

func (s *databases) dropRetired(c catalog.EmbeddedCopy) {
	s.dropping.Lock()
	defer s.dropping.Unlock()
	if s.retired[c] == nil {
		return
	}
	s.retired[c].Stop()
	delete(s.retired, c)
	if err := s.drop(context.Background(), c); err != nil {
		s.log.Warn().Str("table", c.Table).Str("error", describe(err)).Msg("could not drop a copy that is no longer used")
	}
}

func (s *databases) dropAllRetired() {
	s.dropping.Lock()
	retired := slices.Collect(maps.Keys(s.retired))
	s.dropping.Unlock()
	for _, c := range retired {
		s.dropRetired(c)
	}
}

// drop removes a copy, and its database unless the dataset has named the file.
func (s *databases) drop(ctx context.Context, c catalog.EmbeddedCopy) error {
	db, err := s.of(c)
	if err != nil {
		return err
	}
	s.mu.Lock()
	s.dropped[c] = true
	s.mu.Unlock()
	if filepath.IsAbs(c.File) {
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
	s.dropAllRetired()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, db := range s.open {
		err = errors.Join(err, db.Close())
	}
	clear(s.open)
	return errors.Join(err, os.RemoveAll(s.scratchDir))
}
