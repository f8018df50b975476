package peers

import (
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pimento/tests/process"
)

//go:embed requirements.txt
var requirements string

// Python returns the path of a Python interpreter that has DuckDB with its
// TPC-H and TPC-DS extensions, DataFusion, pyarrow and vortex-data.
func Python(t testing.TB) string {
	t.Helper()
	python, err := FindPython()
	if err != nil {
		t.Fatal(err)
	}
	return python
}

// FindPython is [Python] for programs that are not tests.
func FindPython() (string, error) { return findPython() }

var findPython = sync.OnceValues(func() (string, error) {
	complete := func(venv string) bool { return pipInstall(venv, "--no-index", "--dry-run") == nil }
	venv, err := Cached("venv", complete, func(venv string) error {
		if err := process.Run(exec.Command("python3", "-m", "venv", venv)); err != nil {
			return fmt.Errorf("install Python 3.11 or later with its venv module: %w", err)
		}
		return pipInstall(venv)
	})
	return interpreter(venv), err
})

func interpreter(venv string) string { return filepath.Join(venv, "bin", "python") }

func pipInstall(venv string, flags ...string) error {
	args := append([]string{"-m", "pip", "install", "--quiet"}, flags...)
	return process.Run(exec.Command(interpreter(venv), append(args, strings.Fields(requirements)...)...))
}
