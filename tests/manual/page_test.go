// Package manual runs the examples of README.md and docs/, and follows the links of every Markdown file.
// tests/README.md says what is done with each kind of block.
package manual

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

const root = "../.."

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// page is a Markdown file. Its path starts from the root.
type page struct {
	path           string
	blocks         []*block
	links, anchors []string
	// spans has the code that is inside sentences and tables.
	spans []string
}

// block is a fenced block.
type block struct {
	place, language, text string
	// note is the HTML comment just before the block.
	note string
	// output is the block without a language that comes just after it.
	output string
}

func (p *page) isInManual() bool { return p.path == "README.md" || strings.HasPrefix(p.path, "docs/") }

// excuse returns the reason that the page gives for not running the block, or "".
func (b *block) excuse() string {
	if reason, ok := strings.CutPrefix(b.note, "not run:"); ok {
		return strings.TrimSpace(reason)
	}
	return ""
}

var pages = sync.OnceValue(func() (all []*page) {
	for _, path := range files("*.md") {
		all = append(all, readPage(path, must(os.ReadFile(filepath.Join(root, path)))))
	}
	return all
})

// files lists those of the checkout whose names match, but for what builds and tools have left there.
func files(pattern string) (paths []string) {
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		} else if name := entry.Name(); entry.IsDir() && path != "." && (name[0] == '.' || name == "dist" || name == "node_modules" || name == "pimento-data") {
			return fs.SkipDir
		} else if must(filepath.Match(pattern, name)) {
			paths = append(paths, path)
		}
		return nil
	})
	return must(paths, err)
}

var (
	comment      = regexp.MustCompile(`(?s)^\s*<!--\s*(.*?)\s*-->\s*$`)
	notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)
)

func readPage(path string, source []byte) *page {
	p, headings := &page{path: path}, map[string]int{}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	return must(p, ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.CodeSpan:
			p.spans = append(p.spans, wordsOf(n, source))
		case *ast.Heading: // named as GitHub does
			anchor := strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(wordsOf(n, source)), ""), " ", "-")
			if headings[anchor]++; headings[anchor] > 1 {
				anchor = fmt.Sprint(anchor, "-", headings[anchor]-1)
			}
			p.anchors = append(p.anchors, anchor)
		case *ast.FencedCodeBlock:
			p.add(n, source)
		}
		return ast.WalkContinue, nil
	}))
}

func (p *page) add(n *ast.FencedCodeBlock, source []byte) {
	line := bytes.Count(source[:n.Lines().At(0).Start], []byte("\n"))
	b := &block{place: fmt.Sprint(p.path, ":", line), language: string(n.Language(source)), text: string(n.Lines().Value(source))}
	switch before := n.PreviousSibling().(type) {
	case *ast.HTMLBlock:
		b.note = comment.ReplaceAllString(string(before.Lines().Value(source)), "$1")
	case *ast.FencedCodeBlock:
		if b.language == "" {
			p.blocks[len(p.blocks)-1].output = b.text
		}
	}
	p.blocks = append(p.blocks, b)
}

func wordsOf(n ast.Node, source []byte) (words string) {
	if leaf, ok := n.(*ast.Text); ok {
		return string(leaf.Value(source))
	}
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		words += wordsOf(child, source)
	}
	return words
}
