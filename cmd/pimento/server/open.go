package server

import (
	"errors"
	"fmt"
	"os"

	"pimento/engine"
	"pimento/engine/backup"
	"pimento/storage/cayenne"
)

func openEngine(config engine.Config) (*engine.Engine, error) {
	if config.DataDir == "" {
		return nil, errors.New("--data-dir: the path is empty")
	} else if backup.IsBackup(config.DataDir) {
		return nil, fmt.Errorf("--data-dir: %s is a backup; make a data directory of it with `pimento restore`", config.DataDir)
	} else if err := useTempDirectory(config.SpillDir); err != nil {
		return nil, err
	}
	db, err := engine.Open(config)
	switch {
	case errors.Is(err, cayenne.ErrInUse):
		return nil, fmt.Errorf("%w; stop that server, or choose another directory with --data-dir or in the spicepod", err)
	case err != nil:
		return nil, fmt.Errorf("cannot open the databases (--data-dir %s): %w", config.DataDir, err)
	}
	if err := makePrivate(config.DataDir); err != nil {
		config.Log.Warn().Err(err).Msg("could not make the data directory private to this user")
	}
	return db, nil
}

// useTempDirectory checks that files can be made in runtime.query.temp_directory. Connectors and C libraries find it as TMPDIR.
func useTempDirectory(dir string) error {
	if dir == "" {
		return nil
	}
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		var probe *os.File
		if probe, err = os.CreateTemp(dir, "probe"); err == nil {
			err = errors.Join(probe.Close(), os.Remove(probe.Name()), os.Setenv("TMPDIR", dir))
		}
	}
	if err != nil {
		return fmt.Errorf("cannot use the spicepod's temp_directory: %w", err)
	}
	return nil
}
