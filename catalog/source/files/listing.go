package files

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

// listing is a dataset's files at one moment, in the order of their names. There is at least one.
type listing struct {
	files  []*File
	format Format
	// root is the folder that was listed, or the one file.
	root string
}

// Match returns the file, or those of the folder or the glob, at a location in a store. It chooses as a dataset does, but whatever their format.
func Match(ctx context.Context, store Store, location string) ([]Object, error) {
	_, objects, _, err := (&table{store: store, location: location, dataset: &spicepod.Dataset{}}).choose(ctx)
	return objects, err
}

// choose returns at least one object, in the order of their names.
func (t *table) choose(ctx context.Context) (root string, objects []Object, isGlob bool, err error) {
	if root, objects, isGlob, err = t.find(ctx); err != nil {
		return "", nil, false, err
	}
	isFolder := len(objects) != 1 || objects[0].Name != root
	if isFolder {
		objects = slices.DeleteFunc(objects, func(o Object) bool {
			return o.Size == 0 || isHidden(strings.TrimPrefix(o.Name, root)) || !t.hasExtension(o.Name)
		})
	}
	if len(objects) == 0 {
		return "", nil, false, pgerror.New(pgerror.UndefinedFile, `there is no file to read at "%s"`, t.location)
	}
	slices.SortFunc(objects, func(a, b Object) int { return strings.Compare(a.Name, b.Name) })
	return root, objects, isGlob, nil
}

// otherCodecs end the names of files that cannot be read, and that have rows which must not be passed over as notes are.
var otherCodecs = []string{".bz2", ".xz", ".lz4", ".lzo", ".snappy", ".deflate", ".br"}

func (t *table) list(ctx context.Context) (*listing, error) {
	root, objects, isGlob, err := t.choose(ctx)
	if err != nil {
		return nil, err
	}
	name := t.formatName
	if name == "" {
		if name, err = t.commonFormat(objects); err != nil {
			return nil, err
		}
	}
	// A folder may also hold notes and checksums. What the user has picked out is read whatever its name.
	isOwn := func(o Object) bool { return FormatOf(o.Name) == name }
	keepsAll := t.formatName != "" && (isGlob || t.extension != "") || !slices.ContainsFunc(objects, isOwn)
	found := &listing{format: t.formats[name], root: root}
	for _, object := range objects {
		if codec := path.Ext(object.Name); slices.Contains(otherCodecs, strings.ToLower(codec)) && FormatOf(strings.TrimSuffix(object.Name, codec)) == name {
			return nil, pgerror.Unsupported(`the compression of "%s"`, object.Name).WithHint("Use gzip or zstd, or set file_extension to leave the file out.")
		} else if keepsAll || isOwn(object) {
			found.files = append(found.files, &File{object, t.store})
		}
	}
	return found, nil
}

// find takes the location as a glob only if nothing has that very name.
func (t *table) find(ctx context.Context) (root string, objects []Object, isGlob bool, err error) {
	objects, err = t.store.List(ctx, t.location)
	if err != nil || len(objects) > 0 || !strings.ContainsAny(t.location, "*?[{") {
		return t.location, objects, false, err
	}
	// The name of the pod's own directory is no pattern.
	literal := 0
	if t.dataset.Dir != "" && strings.HasPrefix(t.location, t.dataset.Dir+"/") {
		literal = len(t.dataset.Dir) + 1
	}
	wildcard := literal + max(0, strings.IndexAny(t.location[literal:], "*?[{"))
	root = t.location[:strings.LastIndexByte(t.location[:wildcard], '/')+1]
	pattern := strings.TrimSuffix(t.location[len(root):], "/")
	if !doublestar.ValidatePattern(pattern) {
		return "", nil, true, pgerror.New(pgerror.InvalidParameterValue, `"%s" is neither a file nor a valid glob`, t.location)
	}
	objects, err = t.store.List(ctx, root)
	return root, slices.DeleteFunc(objects, func(o Object) bool {
		name := strings.TrimPrefix(o.Name, root)
		return !doublestar.MatchUnvalidated(pattern, name) && !doublestar.MatchUnvalidated(pattern+"/**", name)
	}), true, err
}

// isHidden reports whether a path has a part such as .git, _SUCCESS, _temporary or an office program's ~$lock.
func isHidden(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if strings.HasPrefix(part, ".") || strings.HasPrefix(part, "~$") || strings.HasPrefix(part, "_") && !strings.Contains(part, "=") {
			return true
		}
	}
	return false
}

func (t *table) hasExtension(name string) bool {
	extension, _ := extensionOf(name)
	return strings.HasSuffix(strings.ToLower(name), t.extension) || strings.HasSuffix(extension, t.extension)
}

func (t *table) commonFormat(objects []Object) (name string, _ error) {
	for _, object := range objects {
		if other := FormatOf(object.Name); name == "" {
			name = other
		} else if other != "" && other != name {
			return "", pgerror.New(pgerror.InvalidParameterValue, `"%s" has both %s and %s files`, t.location, name, other).WithHint("Set file_format to those to read.")
		}
	}
	if name == "" {
		return "", pgerror.New(pgerror.InvalidParameterValue, `the name "%s" does not tell the format`, objects[0].Name).WithHint("Set file_format to one of %s.", formatNames())
	}
	return name, nil
}
