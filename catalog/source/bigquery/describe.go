package bigquery

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"cloud.google.com/go/bigquery"

	"pimento/catalog/source"
	"pimento/catalog/source/document"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// table is what a query is written from. It is immutable.
type table struct {
	// path has the IDs of its dataset and its own, and name is the whole path in quotes.
	path                    [2]string
	name, location, comment string
	columns                 []*column
	rows                    uint64
}

type column struct {
	source.Column
	field *bigquery.FieldSchema
	// scalar is zero for an array, a struct and a foreign type.
	scalar
}

func (c *connector) Describe(ctx context.Context) (*source.Schema, error) {
	t, err := c.describe(ctx)
	if err != nil {
		return nil, err
	}
	schema := &source.Schema{Comment: t.comment, Rows: float64(t.rows)} // BigQuery enforces no key
	for _, column := range t.columns {
		schema.Columns = append(schema.Columns, column.Column)
	}
	return schema, nil
}

func (c *connector) describe(ctx context.Context) (*table, error) {
	client, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	project := cmp.Or(c.tableProject, client.Project())
	names := [][2]string{{c.dataset, c.table}}
	if known := c.last.Load(); known != nil { // another table must not stand in for one that is dropped
		names[0] = known.path
	} else if !c.isQuoted { // Spice folds such names, so a pod may have capitals that the table lacks
		names = append(names, [2]string{strings.ToLower(c.dataset), strings.ToLower(c.table)})
	}
	for _, name := range slices.Compact(names) {
		found, err := call(ctx, &c.link, func(ctx context.Context) (*bigquery.TableMetadata, error) {
			return client.DatasetInProject(project, name[0]).Table(name[1]).Metadata(ctx)
		})
		if faultOf(err).status == http.StatusNotFound {
			continue
		} else if err != nil {
			return nil, err
		}
		t := &table{path: name, name: quoteName(project + "." + name[0] + "." + name[1]), location: cmp.Or(c.location, found.Location),
			comment: cleanComment(found.Description), rows: found.NumRows}
		if len(found.Schema) == 0 {
			return nil, pgerror.New(pgerror.ObjectNotInPrerequisiteState, "the table %s of BigQuery has no schema", t.name)
		}
		for _, field := range found.Schema {
			t.columns = append(t.columns, newColumn(field))
		}
		c.last.Store(t)
		return t, nil
	}
	return nil, pgerror.New(pgerror.UndefinedTable, `BigQuery has no table "%s.%s.%s"`, project, c.dataset, c.table).WithHint("Its name is case-sensitive.")
}

func newColumn(field *bigquery.FieldSchema) *column {
	c := &column{field: field, Column: source.Column{Name: document.ColumnName(field.Name), Mod: types.NoMod, NotNull: field.Required, Comment: cleanComment(field.Description)}}
	switch c.Foreign = foreignType(field); {
	case c.Foreign != "":
		c.Type = types.Text
	case field.Type == bigquery.RecordFieldType:
		c.Type = types.JSONB
	case field.Repeated:
		c.Type, c.Mod = scalarOf(field).local.Array, modOf(field)
	default:
		c.scalar = scalarOf(field)
		c.Type, c.Mod = c.local, modOf(field)
	}
	return c
}

func cleanComment(text string) string { return strings.ReplaceAll(text, "\x00", "") }

func (t *table) find(wanted source.Column) (*column, error) {
	i := slices.IndexFunc(t.columns, func(c *column) bool { return c.Name == wanted.Name })
	if i < 0 {
		return nil, pgerror.New(pgerror.UndefinedColumn, `the source no longer has the column "%s"`, wanted.Name)
	}
	c := t.columns[i]
	if c.Type != wanted.Type || c.Mod != wanted.Mod {
		return nil, pgerror.New(pgerror.DatatypeMismatch, `column "%s" has changed from %s to %s at the source`, c.Name, wanted.Type.Format(wanted.Mod), c.Type.Format(c.Mod))
	}
	return c, nil
}
