package spicepod

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// watch makes a file, which is about to be read, one of the pod's.
func (d *decoder) watch(path string) {
	d.files, d.versions = append(d.files, path), d.versions+fileVersion(path)
}

func fileVersion(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return "none;"
	}
	return fmt.Sprintf("%d %d;", info.ModTime().UnixNano(), info.Size())
}

// FilesVersion returns a text that equals Version until one of the pod's Files changes.
func (p *Pod) FilesVersion() (version string) {
	for _, path := range p.Files {
		version += fileVersion(path)
	}
	return version
}

// read returns the contents of a file that v names, which becomes one of the pod's.
func (d *decoder) read(v value, path string) []byte {
	d.watch(path)
	text, err := os.ReadFile(path)
	if err != nil {
		d.fail(v, "%v", err)
	}
	return text
}

// follow reads a list's item, or else the file that it refers to: name.yaml in a directory, or a file.
func (d *decoder) follow(item value, name string, read func(*decoder, value)) {
	if !item.has("ref") {
		read(d, item)
		return
	}
	var path string
	d.mapping(item, d.ignoring(fields{"ref": func(v value) { path = d.localPath(v) }}, "dependsOn"))
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, name+".yml")
		if _, err := os.Stat(path); err != nil {
			path = path[:len(path)-len("yml")] + "yaml"
		}
	}
	faults := len(d.errors)
	if text := d.read(item, path); len(d.errors) == faults {
		outer := d.file // paths in it still start from the pod's directory
		d.file = path
		read(d, value{node: d.parse(text)})
		d.file = outer
	}
}

// digest sums up a declaration, with the values of its secrets and without its place.
func (d *decoder) digest(v value, more string) (sum [sha256.Size]byte) {
	hash := sha256.New()
	_, _ = io.WriteString(hash, more) // a hash takes all
	quiet := *d
	var add func(n *node)
	add = func(n *node) {
		text := n.text
		if n.kind == scalar {
			quiet.errors = nil
			text, _ = quiet.secret(value{node: n})
		}
		_, _ = fmt.Fprintf(hash, "%q%q%d,%d;", n.text, text, len(n.items), len(n.entries))
		for _, item := range n.items {
			add(item)
		}
		for _, e := range n.entries {
			_, _ = fmt.Fprintf(hash, "%q", e.key)
			add(e.value)
		}
	}
	add(v.node)
	return [sha256.Size]byte(hash.Sum(nil))
}

// Settings returns the parameters as they are written, in order, with references to secrets left as they are.
func (p Params) Settings() (pairs [][2]string) {
	for _, e := range p.section.entries {
		pairs = append(pairs, [2]string{e.key, e.value.text})
	}
	return pairs
}
