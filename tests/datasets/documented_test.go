package datasets

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// eachFile passes on the files under the repository's root that have a suffix, other than tests.
func eachFile(t *testing.T, dir, suffix string, visit func(path, text string)) {
	root := os.DirFS("../..")
	if err := fs.WalkDir(root, dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, suffix) || strings.HasSuffix(path, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(root, path)
		visit(path, string(text))
		return err
	}); err != nil {
		t.Fatal(err)
	}
}

var (
	keyForm     = regexp.MustCompile(`^[a-z][a-z0-9_]+$`)
	keyReaders  = []string{"Text", "Secret", "Bool", "Int", "Duration", "OneOf", "Path", "Has"}
	codeInAPage = regexp.MustCompile("(?s)```.*?```|`[^`\n]+`")
)

// keysIn returns the expressions that name a key: in a table of fields, or as the argument of a ParamReader or of a helper.
func keysIn(n ast.Node) (keys []ast.Expr, mustHaveUnderscore bool) {
	switch n := n.(type) {
	case *ast.CompositeLit:
		if name, ok := n.Type.(*ast.Ident); ok && name.Name == "fields" {
			for _, field := range n.Elts {
				keys = append(keys, field.(*ast.KeyValueExpr).Key)
			}
		}
	case *ast.IndexExpr:
		if name, ok := n.X.(*ast.Ident); ok && name.Name == "readers" {
			keys = append(keys, n.Index)
		}
	case *ast.CallExpr:
		method, isMethod := n.Fun.(*ast.SelectorExpr)
		if len(n.Args) > 0 && (!isMethod || slices.Contains(keyReaders, method.Sel.Name)) {
			return n.Args[:1], !isMethod
		}
	}
	return keys, false
}

func TestEveryKeyIsDocumented(t *testing.T) {
	var documented []string
	eachFile(t, "docs", ".md", func(_, text string) {
		for _, code := range codeInAPage.FindAllString(text, -1) {
			documented = append(documented, regexp.MustCompile(`\w+`).FindAllString(code, -1)...)
		}
	})
	found := 0
	check := func(path string, key ast.Expr, mustHaveUnderscore bool) {
		sum, hasPrefix := key.(*ast.BinaryExpr)
		if hasPrefix {
			key = sum.Y
		}
		hasPrefix = hasPrefix || mustHaveUnderscore // a helper may add one
		literal, ok := key.(*ast.BasicLit)
		if !ok {
			return
		}
		name, _ := strconv.Unquote(literal.Value)
		if !keyForm.MatchString(name) || mustHaveUnderscore && !strings.Contains(name, "_") {
			return
		}
		found++
		if !slices.ContainsFunc(documented, func(word string) bool { return word == name || hasPrefix && strings.HasSuffix(word, name) }) {
			t.Errorf("%s reads the key %s, which no page of docs/ has", path, name)
		}
	}
	for _, dir := range []string{"catalog/spicepod", "catalog/source", "engine/refresh"} {
		eachFile(t, dir, ".go", func(path, text string) {
			file, err := parser.ParseFile(token.NewFileSet(), path, text, 0)
			if err != nil {
				t.Fatal(err)
			}
			ast.Inspect(file, func(n ast.Node) bool {
				keys, mustHaveUnderscore := keysIn(n)
				for _, key := range keys {
					check(path, key, mustHaveUnderscore)
				}
				return true
			})
		})
	}
	if found < 200 {
		t.Errorf("only %d keys were found, so the code has some way to read them that this test misses", found)
	}
}
