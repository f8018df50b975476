package refresh

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/engine"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// localpod is the connector of a dataset that reads another.
const localpod = "localpod"

// parentName returns what a localpod dataset reads.
func parentName(d *spicepod.Dataset) catalog.Name {
	_, path := d.Params.Reader().From(d)
	schema, name, _ := spicepod.SplitName(path)
	return catalog.Name{Schema: schema, Object: name}
}

// readBy returns the datasets that a declaration reads directly.
func readBy(d *spicepod.Dataset, pod *spicepod.Pod) (parents []*spicepod.Dataset, _ error) {
	if d.Connector == localpod {
		name := parentName(d)
		if parent := pod.Dataset(name.Schema, name.Object); parent != nil {
			return []*spicepod.Dataset{parent}, nil
		}
		return nil, fmt.Errorf("%s: %q names no dataset of the spicepod", d.Place, d.From)
	} else if d.SQL == "" {
		return nil, nil
	}
	statement, err := loneSelect("a view's sql", d.SQL)
	if err != nil {
		return nil, err
	}
	for _, name := range relationsIn(statement.Node) {
		if parent := pod.Dataset(name.resolved().Schema, name.Relname); parent != nil && name.isInDefaultDatabase() && !slices.Contains(parents, parent) {
			parents = append(parents, parent)
		}
	}
	return parents, nil
}

// parentsOf is readBy, and fails if the dataset reads itself through them.
func parentsOf(d *spicepod.Dataset, pod *spicepod.Pod) (names []catalog.Name, _ error) {
	seen := map[*spicepod.Dataset]bool{}
	var cycle func(from *spicepod.Dataset) []string
	cycle = func(from *spicepod.Dataset) []string {
		parents, _ := readBy(from, pod) // that dataset reports it
		for _, parent := range parents {
			if parent == d {
				return []string{from.FullName(), d.FullName()}
			} else if !seen[parent] {
				seen[parent] = true
				if rest := cycle(parent); rest != nil {
					return append([]string{from.FullName()}, rest...)
				}
			}
		}
		return nil
	}
	if path := cycle(d); path != nil {
		return nil, fmt.Errorf("%s: the datasets read each other in a cycle: %s", d.Place, strings.Join(path, " -> "))
	}
	parents, err := readBy(d, pod)
	for _, parent := range parents {
		names = append(names, nameOf(parent))
	}
	return names, err
}

// localSource is a query of the server's own tables. Each read has a session and a snapshot of its own.
type localSource struct {
	engine *engine.Engine
	// from is the query as an item of FROM. parent is set if it is all of one dataset.
	from   string
	parent catalog.Name
}

func openLocal(e *engine.Engine, d *spicepod.Dataset) (source.Source, error) {
	if d.SQL == "" {
		parent := parentName(d)
		return &localSource{e, qualified(parent), parent}, nil
	}
	statement, err := loneSelect("a view's sql", d.SQL)
	if err != nil {
		return nil, err
	}
	return &localSource{engine: e, from: enclosed(statement.Text)}, nil
}

func (l *localSource) Close() {}

// isBuiltIn reports whether every database has a type, whatever is created or dropped.
func isBuiltIn(t *types.Type) bool {
	return types.ByOID(t.OID) == t && t.OID < uint32(catalog.FirstOID) && !t.Contains((*types.Type).IsRecord)
}

func describeQuery(s *engine.Session, sql string) ([]source.Column, error) {
	if err := s.Prepare("", sql, nil); err != nil {
		return nil, err
	}
	prepared, err := s.Statement("")
	if err != nil {
		return nil, err
	}
	columns := make([]source.Column, len(prepared.Fields))
	for i, field := range prepared.Fields {
		if columns[i] = (source.Column{Name: field.Name, Type: field.Type, Mod: field.Mod}); !isBuiltIn(field.Type) && !source.HoldsEnum(field.Type) {
			columns[i].Type, columns[i].Mod = types.Text, types.NoMod
		}
	}
	return columns, s.Sync()
}

func (l *localSource) Describe(context.Context) (*source.Schema, error) {
	s, err := l.engine.ConnectAsServer(catalog.DefaultDatabase)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	schema := &source.Schema{}
	schema.Columns, err = describeQuery(s, "SELECT * FROM "+l.from+" AS q")
	if pgerror.Is(err, pgerror.UndefinedTable) && l.parent.Object != "" {
		return nil, pgerror.New(pgerror.ObjectNotInPrerequisiteState, `its parent "%s" is not loaded`, l.parent.Object)
	}
	for _, table := range l.engine.DatasetRelations(catalog.DefaultDatabase) {
		if table.Schema == l.parent.Schema && table.Name == l.parent.Object {
			schema.PrimaryKey, schema.Comment = primaryKeyOf(table), table.Comment
		}
	}
	return schema, err
}

func primaryKeyOf(table *catalog.Table) (names []string) {
	for _, index := range table.Indexes {
		for i := 0; i < len(index.Columns) && index.Primary; i++ {
			names = append(names, table.Columns[table.Position(index.Columns[i])].Name)
		}
	}
	return names
}

func (l *localSource) Plan(_ context.Context, request *source.Request) (*source.Plan, error) {
	// The casts keep the types of the request, whatever the query has by now.
	sql := "SELECT " + list(request.Columns, func(c source.Column) string { return quoteName(c.Name) + "::" + l.engine.TypeSQL(c.Type, c.Mod) }) + " FROM " + l.from + " AS q"
	return &source.Plan{Text: sql, Splits: 1, Read: func(ctx context.Context, _ int, emit func(*vector.Batch) error) error {
		s, err := l.engine.ConnectAsServer(catalog.DefaultDatabase)
		if err != nil {
			return err
		}
		defer s.Close()
		return passBatches(ctx, s, sql, emit)
	}}, nil
}

// passBatches calls emit on the caller's goroutine, though a query's workers each send their own rows.
func passBatches(ctx context.Context, s *engine.Session, sql string, emit func(*vector.Batch) error) error {
	batches, taken, ended := make(chan *vector.Batch), make(chan error), make(chan error)
	go func() {
		ended <- s.Query(ctx, sql, &engine.BatchResults{Each: func(batch *vector.Batch) error {
			batches <- batch
			return <-taken
		}})
	}()
	for {
		select {
		case batch := <-batches:
			taken <- emit(batch)
		case err := <-ended:
			return err
		}
	}
}
