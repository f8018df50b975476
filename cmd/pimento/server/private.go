package server

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/rs/zerolog"

	"pimento/catalog/spicepod"
)

// othersAccess is all that a mode can give to the group and to others.
const othersAccess = 0o077

// KeepFilesPrivate also covers the files that SQLite, Turso and DuckDB create.
func KeepFilesPrivate() { syscall.Umask(othersAccess) }

// makePrivate shuts others out of a directory that was there already, unless it is one for all, as /tmp is.
func makePrivate(dir string) error {
	info, err := os.Stat(dir)
	switch {
	case err != nil || info.Mode()&othersAccess == 0:
		return err
	case info.Mode()&fs.ModeSticky != 0:
		return fmt.Errorf("%s is shared by all users", dir)
	}
	return os.Chmod(dir, info.Mode()&^othersAccess)
}

// warnOfOpenSecrets takes the paths of files that hold secrets, of which some may be empty.
func warnOfOpenSecrets(log zerolog.Logger, paths ...string) {
	for _, path := range paths {
		if spicepod.OthersCanRead(path) {
			log.Warn().Str("file", path).Msg(spicepod.OpenSecretWarning)
		}
	}
}
