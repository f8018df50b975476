package iceberg

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	icecatalog "github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/rest"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/sql/types"
)

const (
	// maxLevels is how deep namespaces are looked for.
	maxLevels = 8
	pageSize  = 1000
)

// warehouse is a source.Catalog. Each namespace is a schema, whose name has dots between the levels.
type warehouse struct {
	*connection
	place
}

func openCatalog(template *spicepod.Dataset, params *spicepod.ParamReader) (source.Catalog, error) {
	settings := readSettings(params)
	place, err := readPlace(template, params)
	if err != nil {
		return nil, err
	} else if place.name != "" {
		return nil, errors.New("from names one table: end it with /v1/namespaces, or declare a dataset")
	} else if params.Has("metadata_path") || params.Has("iceberg_metadata_path") {
		return nil, errors.New("metadata_path applies to one table: remove it, or declare a dataset")
	}
	c, err := connect(settings, place)
	if err != nil {
		return nil, err
	}
	return warehouse{c, place}, nil
}

func (w warehouse) Close() { w.leave() }

func (w warehouse) Tables(ctx context.Context) (tables []source.Listed, err error) {
	taken := map[[2]string]string{}
	add := func(namespace []string, name, from string) error {
		key := [2]string{string(types.ClipName([]byte(strings.Join(namespace, ".")))), string(types.ClipName([]byte(name)))}
		if other := taken[key]; other == "" {
			taken[key], tables = from, append(tables, source.Listed{Schema: key[0], Name: key[1], From: "iceberg:" + from})
		} else if other != from {
			return fmt.Errorf("the tables %s and %s would have the same name; declare them as datasets", other, from)
		}
		return nil
	}
	if w.uri == "" {
		err = w.listFolder(ctx, w.storageAt(w.folder, nil), nil, add)
	} else if err = w.listNamespace(ctx, w.namespace, true, add); err != nil {
		err = explainCatalog("list the Iceberg tables", err)
	}
	return tables, err
}

type tableAdder func(namespace []string, name, from string) error

// listNamespace leaves out an inner namespace that may not be read, or has just been dropped.
func (w warehouse) listNamespace(ctx context.Context, namespace []string, isNamed bool, add tableAdder) error {
	var inner [][]string
	err := w.ask(ctx, func(ctx context.Context, catalog *rest.Catalog) (err error) {
		if ctx = catalog.SetPageSize(ctx, pageSize); namespace == nil {
			inner, err = catalog.ListNamespaces(ctx, nil)
			return err
		}
		for identifier, err := range catalog.ListTables(ctx, namespace) {
			if err != nil {
				return err
			}
			name := icecatalog.ObjectNameFromIdent(identifier)
			if err := add(namespace, name, w.tableURL(namespace, name)); err != nil {
				return err
			}
		}
		if inner, err = catalog.ListNamespaces(ctx, namespace); isAny(err, rest.ErrBadRequest, rest.ErrForbidden, icecatalog.ErrNoSuchNamespace) {
			return nil // as from a catalog whose namespaces have one level
		}
		return err
	})
	if err != nil && (isNamed || !isAny(err, rest.ErrForbidden, icecatalog.ErrNoSuchNamespace)) {
		return err
	}
	for _, child := range inner {
		// Some catalogs ignore which parent is asked for.
		if len(child) <= len(namespace) || len(child) > maxLevels || !slices.Equal(child[:len(namespace)], namespace) {
			continue
		} else if err := w.listNamespace(ctx, child, false, add); err != nil {
			return err
		}
	}
	return nil
}

// listFolder takes any folder that has one named metadata for a table, and those above it for its namespace.
func (w warehouse) listFolder(ctx context.Context, s *storage, path []string, add tableAdder) error {
	folder := strings.Join(append([]string{w.folder}, path...), "/")
	names, err := s.children(ctx, folder)
	switch last := len(path) - 1; {
	case err != nil:
		return err
	case last < 0 && names == nil:
		return fmt.Errorf(`the warehouse "%s" is empty or does not exist`, folder)
	case last == 0 && slices.Contains(names, "metadata/"):
		return add([]string{"public"}, path[last], folder)
	case last > 0 && slices.Contains(names, "metadata/"):
		namespace := slices.Clone(path[:last])
		namespace[last-1] = strings.TrimSuffix(namespace[last-1], ".db") // as Hive names a database's folder
		return add(namespace, path[last], folder)
	}
	for _, name := range names {
		if name, isFolder := strings.CutSuffix(name, "/"); !isFolder || name == "" || name[0] == '.' || len(path) > maxLevels {
			continue
		} else if err := w.listFolder(ctx, s, append(slices.Clip(path), name), add); err != nil {
			return err
		}
	}
	return nil
}
