// Package peers finds, installs and starts the real systems that Pimento is
// compared with.
//
// What is not on PATH is installed once into a cache outside the checkout:
//
//	pg16, pg18   PostgreSQL and its client programs, from conda-forge
//	venv         Python with the packages in requirements.txt, from PyPI
//
// A peer that can be neither found nor installed is an error that says what to
// install. Tests fail on it; they never skip.
package peers

import (
	"fmt"
	"os"
	"path/filepath"

	"pimento/tests/process"
)

// dirVariable names the environment variable that moves the cache.
const dirVariable = "PIMENTO_PEERS_DIR"

// rootDir is root's cache. Root's home is closed to the unprivileged user that
// PostgreSQL runs as.
const rootDir = "/var/cache/pimento-peers"

// Dir returns the directory that holds installed peers and generated data.
func Dir() (string, error) {
	dir := os.Getenv(dirVariable)
	switch {
	case dir != "":
	case os.Geteuid() == 0:
		dir = rootDir
	default:
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("%w: set %s", err, dirVariable)
		}
		dir = filepath.Join(cache, "pimento-peers")
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", fmt.Errorf("%w: set %s to a writable directory", err, dirVariable)
	}
	return filepath.Abs(dir)
}

// Cached returns the path of the cache entry name. Unless complete accepts the
// entry, it is removed and build makes it anew, in one process at a time.
func Cached(name string, complete func(path string) bool, build func(path string) error) (string, error) {
	dir, err := Dir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	return path, process.WithLock(path+".lock", func() error {
		if complete(path) {
			return nil
		}
		fmt.Fprintf(os.Stderr, "peers: preparing %s\n", path)
		if err := os.RemoveAll(path); err != nil {
			return err
		}
		return build(path)
	})
}
