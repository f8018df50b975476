package spicepod

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// decoder turns nodes into settings. It notes each fault and carries on, so
// what its methods return counts only if errors stays empty.
type decoder struct {
	file    string
	dir     string // where relative paths start
	podName string
	stores  []*secretStore
	errors  []error
	// warnings has the keys that have no effect, and files those that have been read, with their versions before that.
	warnings, files []string
	versions        string
	// keyFiles has the private keys that have been read.
	keyFiles []string
}

// value is a node with the path that led to it, such as catalogs[0].name.
type value struct {
	*node
	path string
}

func (v value) child(e entry) value {
	return value{e.value, strings.TrimPrefix(v.path+"."+e.key, ".")}
}

func (v value) find(key string) (value, bool) {
	if i := slices.IndexFunc(v.entries, func(e entry) bool { return e.key == key }); i >= 0 {
		return v.child(v.entries[i]), true
	}
	return value{}, false
}

// fields maps the keys of a section to their readers.
type fields map[string]func(value)

func (d *decoder) fail(v value, format string, args ...any) {
	d.failAt(v.line, v.path, format, args...)
}

func (d *decoder) failAt(line int, path, format string, args ...any) {
	if path != "" {
		path += ": "
	}
	d.errors = append(d.errors, fmt.Errorf("%s:%d: %s%s", d.file, line, path, fmt.Sprintf(format, args...)))
}

func (d *decoder) expect(v value, want kind) bool {
	if v.kind != want {
		d.fail(v, "expected %s, found %s", want, v.kind)
	}
	return v.kind == want
}

// mapping reads a section. The unsupported keys are Spice's that Pimento lacks.
func (d *decoder) mapping(v value, readers fields, unsupported ...string) {
	if v.kind == null || !d.expect(v, mapping) {
		return
	}
	for _, e := range v.entries {
		switch read, ok := readers[e.key]; {
		case ok:
			read(v.child(e))
		case !slices.Contains(unsupported, e.key):
			d.failAt(e.line, v.path, "unknown key %q; %s", e.key, advise(e.key, slices.Sorted(maps.Keys(readers)), unsupported))
		case !e.value.isEmpty():
			d.failAt(e.line, v.path, "%q is not supported", e.key)
		}
	}
}

func (d *decoder) require(v value, keys ...string) {
	for _, key := range keys {
		if (v.kind == mapping || v.kind == null) && !v.has(key) {
			d.fail(v, "missing key %q", key)
		}
	}
}

func (d *decoder) list(v value) []value {
	if v.kind == null || !d.expect(v, sequence) {
		return nil
	}
	items := make([]value, len(v.items))
	for i, item := range v.items {
		items[i] = value{item, fmt.Sprintf("%s[%d]", v.path, i)}
	}
	return items
}

// text reads a scalar as it is written, quoted or not.
func (d *decoder) text(v value) (string, bool) {
	switch {
	case !d.expect(v, scalar):
	case v.text == "":
		d.fail(v, "the value is empty")
	case strings.ContainsRune(v.text, 0):
		d.fail(v, "the value contains a NUL character")
	case !v.isResolved && secretReference.MatchString(v.text):
		d.fail(v, "secret references such as %s are supported only in runtime.auth, runtime.tls, and a dataset's from and params", secretReference.FindString(v.text))
	default:
		return v.text, true
	}
	return "", false
}

// oneOf returns the position of v among choices.
func (d *decoder) oneOf(v value, choices ...string) int {
	text, ok := d.text(v)
	i := slices.Index(choices, text)
	if ok && i < 0 {
		d.fail(v, "invalid value %q; %s", text, advise(text, choices, nil))
	}
	return max(i, 0)
}

func (d *decoder) integer(v value, least, most int64) int64 {
	text, ok := d.text(v)
	n, err := strconv.ParseInt(text, 10, 64)
	if ok && (err != nil || n < least || n > most) {
		d.fail(v, "%q is not a whole number from %d to %d", text, least, most)
	}
	return n
}

func (d *decoder) localPath(v value) string {
	path, _ := d.text(v)
	path = strings.TrimPrefix(path, "file://")
	if scheme, _, isURL := strings.Cut(path, "://"); isURL {
		d.fail(v, "expected a local directory, found a URL with the scheme %q", scheme)
	}
	return d.absolute(path)
}

func (d *decoder) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(d.dir, path)
}
