package iceberg

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strconv"
	"sync"

	icetable "github.com/apache/iceberg-go/table"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

func init() {
	source.Register("iceberg", open)
	source.RegisterCatalog("iceberg", openCatalog)
}

// home is what says which of a table's metadata files is the current one.
type home interface {
	load(ctx context.Context) (*table, error)
	// commit fails with icetable.ErrCommitFailed if the table is no longer as base has it, and with
	// errRefused for any other cause that is known to have changed nothing.
	commit(ctx context.Context, base *table, change icetable.TableCommit) error
}

// Source is one table.
type Source struct {
	home
	link    string
	writers *writers
	redact  func(string) string
	leave   func()
}

func open(dataset *spicepod.Dataset, params *spicepod.ParamReader) (source.Source, error) {
	settings := readSettings(params)
	place, err := readPlace(dataset, params)
	if err == nil {
		err = place.pin(params)
	}
	switch {
	case err != nil:
		return nil, err
	case place.uri != "" && place.name == "":
		return nil, fmt.Errorf("from names no table: write %s", tableForms)
	case place.file != "" && dataset.Access != spicepod.Read:
		return nil, pgerror.Unsupported("access: read_write on one metadata file of an Iceberg table").WithHint("Name the table in its catalog, or its folder.")
	}
	c, err := connect(settings, place)
	if err != nil {
		return nil, err
	}
	s := &Source{home: folderHome{c, place}, redact: params.Redact, leave: sync.OnceFunc(c.leave)}
	if place.uri != "" {
		s.home = restHome{c, place.identifier()}
	}
	s.link = fmt.Sprintf("iceberg %x", sha256.Sum256(fmt.Appendf(nil, "%#v", []any{c.settings, place})))
	s.writers = c.writersOf(s.link)
	return s, nil
}

// Close implements source.Source.
func (s *Source) Close() { s.leave() }

// Describe implements source.Source.
func (s *Source) Describe(ctx context.Context) (*source.Schema, error) {
	t, err := s.load(ctx)
	if err != nil {
		return nil, err
	}
	schema := &source.Schema{Comment: t.Properties()["comment"]}
	for _, field := range t.schema.Fields() {
		schema.Columns = append(schema.Columns, columnOf(field))
	}
	if t.snapshot != nil && t.snapshot.Summary != nil {
		rows, _ := strconv.ParseUint(t.snapshot.Summary.Properties["total-records"], 10, 63) // a writer need not give it
		schema.Rows = float64(rows)
	}
	return schema, nil
}

// Plan implements source.Source.
func (s *Source) Plan(ctx context.Context, request *source.Request) (*source.Plan, error) {
	t, err := s.load(ctx)
	if err != nil {
		return nil, err
	}
	return t.plan(ctx, request, &pending{})
}

// Link implements source.Writable. Only the writes to one table can commit as one.
func (s *Source) Link() string { return s.link }
