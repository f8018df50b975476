package document

import (
	"fmt"
	"hash/crc32"
	"strings"
	"sync/atomic"

	"pimento/catalog/source"
	"pimento/catalog/source/files"
	"pimento/catalog/spicepod"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// MaxDepth is the most levels of objects that can be unnested.
const MaxDepth = 100

// Layout is how a dataset's documents make columns. It is safe for concurrent use.
type Layout struct {
	depth     int
	sampleKey string
	// declared has the dataset's `columns` that have a type.
	declared []source.Column
	names    []string
	kept     atomic.Pointer[[]source.Column]
}

// NewLayout makes columns such as "a.b" of the fields of objects, down to a depth; what lies deeper is jsonb.
// sampleKey is the parameter that says how many documents are sampled. It fails if a declared type is unknown.
func NewLayout(dataset *spicepod.Dataset, depth int, sampleKey string) (*Layout, error) {
	l := &Layout{depth: depth, sampleKey: sampleKey}
	for _, declared := range dataset.Columns {
		if c, err := files.DeclaredColumn(dataset, declared.Name); err != nil {
			return nil, err
		} else if c.Type != nil {
			l.declared, l.names = append(l.declared, c), append(l.names, c.Name)
		}
	}
	return l, nil
}

// IsDeclared reports whether the dataset gives a column's type.
func (l *Layout) IsDeclared(column string) bool { return files.FindColumn(l.names, column) >= 0 }

// Keep has later samples start from the columns of a copy, since a field that they happen to lack is not gone.
func (l *Layout) Keep(columns []source.Column) { l.kept.Store(&columns) }

// ColumnName returns the name of a field's column. One that SQL cannot have is cut, and ends in a checksum.
func ColumnName(path string) string {
	if path != "" && len(path) <= types.MaxNameBytes && types.CheckText([]byte(path)) == nil {
		return path
	}
	start := strings.ReplaceAll(strings.ToValidUTF8(path, ""), "\x00", "")
	return fmt.Sprintf("%s_%08x", parse.Clip(start, types.MaxNameBytes-9), crc32.ChecksumIEEE([]byte(path)))
}

// IsField reports whether a column can only come from the field of the same name, at the top of a document.
func IsField(column string) bool {
	cut := strings.LastIndexByte(column, '_')
	mayBeCut := cut >= 0 && len(column)-cut == 9 && strings.Trim(column[cut+1:], "0123456789abcdef") == ""
	return !mayBeCut && !strings.Contains(column, ".")
}

// field is a value under its column's name.
type field struct {
	name  string
	value *Value
	// parent is the length of the path to its object. isUnnested marks an object whose own fields follow.
	parent     int
	isUnnested bool
}

// fields lists those of a document.
func (l *Layout) fields(list []field, document *Value) ([]field, error) {
	if document.Kind != Object {
		return list, pgerror.New(pgerror.InvalidTextRepresentation, "expected an object for a row, but found %s", shown(document))
	}
	return l.appendFields(list, document, "", 0), nil
}

func (l *Layout) appendFields(list []field, object *Value, prefix string, depth int) []field {
	for i, key := range object.Keys {
		f := field{name: ColumnName(prefix + key), value: &object.Items[i], parent: len(prefix)}
		f.isUnnested = f.value.Kind == Object && depth < l.depth && !l.IsDeclared(f.name)
		if list = append(list, f); f.isUnnested {
			list = l.appendFields(list, f.value, prefix+key+".", depth+1)
		} else if f.value.Kind == Object {
			list = l.appendDeclared(list, f.value, prefix+key+".")
		}
	}
	return list
}

// appendDeclared adds the fields of an object that are declared, however deep they lie.
func (l *Layout) appendDeclared(list []field, object *Value, prefix string) []field {
	for _, name := range l.names {
		if len(name) <= len(prefix) || !strings.EqualFold(name[:len(prefix)], prefix) {
			continue
		}
		for i, key := range object.Keys {
			item := &object.Items[i]
			if l.IsDeclared(prefix + key) {
				list = append(list, field{name: prefix + key, value: item, parent: len(prefix)})
			}
			if item.Kind == Object {
				list = l.appendDeclared(list, item, prefix+key+".")
			}
		}
		break
	}
	return list
}

// shownBytes is how much of a value an error shows.
const shownBytes = 60

func shown(v *Value) string {
	text := strings.ToValidUTF8(string(v.appendJSON(nil)), "?")
	if len(text) > shownBytes {
		return parse.Clip(text, shownBytes) + "..."
	}
	return text
}
