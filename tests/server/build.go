package server

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"pimento/tests/process"
)

// binaryVariable names a server binary to test in place of a fresh build,
// such as one with the race detector.
const binaryVariable = "PIMENTO_BIN"

// Binary brings bin/pimento up to date, once per process, and returns its path.
func Binary() (string, error) { return binary() }

var binary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv(binaryVariable); path != "" {
		return filepath.Abs(path)
	}
	root, err := ModuleRoot()
	if err != nil {
		return "", err
	}
	bin := filepath.Join(root, "bin")
	if err := errors.Join(os.MkdirAll(bin, 0o755), dependOnSources(root)); err != nil {
		return "", err
	}
	return filepath.Join(bin, "pimento"), process.WithLock(filepath.Join(bin, ".lock"), func() error {
		return process.Run(exec.Command("make", "-C", root, "build"))
	})
})

// dependOnSources lists the source directories. The go command caches a test's
// result by the files that the test looked at, and cannot see into make.
func dependOnSources(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return err
	})
}

// ModuleRoot returns the checkout that holds the working directory.
func ModuleRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("the working directory is not inside Pimento's checkout")
}
