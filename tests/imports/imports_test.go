// Package imports checks the direction of the module's imports.
package imports

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

const module = "pimento/"

// layers lists the top-level directories. Each may import itself and those after it.
var layers = []string{"tests", "cmd", "pgwire", "api", "engine", "planner", "catalog", "storage", "sql"}

// standalone is a library in its own right, and imports nothing else of Pimento's.
const standalone = "storage/vortex/"

// fault says why the file at path must not import the package, or returns "".
func fault(path, imported string) string {
	imported, ours := strings.CutPrefix(imported+"/", module)
	from, to := layer(path), layer(imported)
	switch {
	case !ours:
		return ""
	case from < 0 || to < 0:
		return "the directory is in no layer"
	case strings.HasSuffix(path, "_test.go") && layers[to] == "tests":
		return "" // any package's tests may use the peers
	case to < from:
		return "imports point down the list " + strings.Join(layers, ", ")
	case strings.HasPrefix(path, standalone) && !strings.HasPrefix(imported, standalone):
		return standalone + " stands alone"
	}
	return ""
}

func layer(path string) int {
	top, _, _ := strings.Cut(path, "/")
	return slices.Index(layers, top)
}

// TestDirection reads the files itself, to see those behind build tags too.
func TestDirection(t *testing.T) {
	root := os.DirFS("../..")
	err := fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(path, ".go") || strings.HasPrefix(path, ".") {
			return err
		}
		source, err := fs.ReadFile(root, path)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, source, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			if why := fault(path, strings.Trim(spec.Path.Value, `"`)); why != "" {
				t.Errorf("%s imports %s: %s", path, spec.Path.Value, why)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestRules(t *testing.T) {
	for _, c := range []struct {
		path, imported string
		allowed        bool
	}{
		{"engine/exec/a.go", "pimento/sql/types", true},
		{"sql/types/a.go", "pimento/engine", false},
		{"sql/types/a_test.go", "pimento/engine", false},
		{"sql/types/a_test.go", "pimento/tests/peers", true},
		{"engine/a.go", "pimento/tests/peers", false},
		{"engine/a.go", "pimento/util", false},
		{"storage/vortex/a.go", "pimento/storage/vortex/fastlanes", true},
		{"storage/vortex/a.go", "pimento/sql/vector", false},
	} {
		if why := fault(c.path, c.imported); (why == "") != c.allowed {
			t.Errorf("%s importing %s: allowed is %v, fault is %q", c.path, c.imported, c.allowed, why)
		}
	}
}
