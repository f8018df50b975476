package mysql

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	wire "github.com/go-mysql-org/go-mysql/mysql"
	events "github.com/go-mysql-org/go-mysql/replication"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// followedTable decodes the rows of one copy.
type followedTable struct {
	*connector
	index  int
	name   tableName
	start  position
	layout *layout
	// places has that of each of the copy's columns in the layout, and key the places of its key among those.
	places, key []int
	// verified is the last table map that has matched the layout.
	verified []byte
	values   valueReader
	// scratch has a vector for each of before and after.
	scratch       *vector.Batch
	before, after []vector.Value
	// isWarned is set once its user has been told of a statement in the log.
	isWarned bool
}

func newFollowedTable(index int, table source.Followed, v *server, h history) (t *followedTable, err error) {
	c, width := table.Source.(*connector), len(table.Columns)
	t = &followedTable{connector: c, index: index, name: tableName{v.fold(c.database), v.fold(c.table)}, layout: c.checked.Load(), key: table.Key,
		scratch: &vector.Batch{}, before: make([]vector.Value, width), after: make([]vector.Value, width)}
	if t.layout == nil {
		return nil, pgerror.Internal("a table is followed without a check")
	} else if t.start, err = c.checkCopy(table, v, h, t.layout); err != nil {
		return nil, err
	}
	t.values = newValueReader(c.pool, t.layout)
	for _, wanted := range table.Columns {
		column, err := t.layout.find(wanted)
		if err != nil {
			return nil, source.Reload(err)
		}
		t.places = append(t.places, slices.Index(t.layout.columns, column))
		t.scratch.Columns = append(t.scratch.Columns, vector.New(wanted.Type.Kind), vector.New(wanted.Type.Kind))
	}
	return t, nil
}

func (t *followedTable) fail(err error) error { return &source.TableError{Table: t.index, Err: err} }

func newParser() *events.BinlogParser {
	parser := events.NewBinlogParser()
	parser.SetTimestampStringLocation(time.UTC)
	return parser
}

const (
	// The body of a table map or a rows event starts with the table's number and two bytes of flags.
	tableNumberSize, namesOffset = 6, 8
	// emptyRowsSize is the most that an event takes which only ends a statement.
	emptyRowsSize = 12
)

func tableNumber(e event) uint64 {
	return wire.FixedLengthInt(e.body()[:min(len(e.body()), tableNumberSize)])
}

// mappedName reads no more of a table map than it must: that of a table which is not followed may have any types.
func mappedName(e event) (name tableName, err error) {
	err = guard(func() error {
		database := e.body()[namesOffset:]
		table := database[int(database[0])+2:]
		name = tableName{string(database[1:][:database[0]]), string(table[1:][:table[0]])}
		return nil
	})
	return name, err
}

// decodeRows takes a table map or a rows event that is sure to be committed.
func (f *follower) decodeRows(ctx context.Context, e event) error {
	tables := f.open.mapped[tableNumber(e)]
	if e.kind() == events.PARTIAL_UPDATE_ROWS_EVENT {
		t := tables[0]
		return t.fail(t.stranded(settingFix("binlog_row_value_options", ""), "the log has only a part of a JSON value of %s at %s", t.quotedTable(), f.open.start))
	}
	var parsed *events.BinlogEvent
	if guard(func() (err error) {
		parsed, err = f.parser.Parse(e)
		return err
	}) != nil {
		return tables[0].fail(errUndecodable(f.open.start, errMalformed))
	}
	for _, t := range tables {
		switch parsed := parsed.Event.(type) {
		case *events.TableMapEvent:
			if !bytes.Equal(t.verified, e.body()) && !t.layout.matches(parsed) {
				return t.fail(t.stranded("A change of the table may have been kept out of the log, or show_gipk_in_create_table_and_information_schema may be OFF.",
					"the rows at %s do not have the columns that the source shows for %s", f.open.start, t.quotedTable()))
			}
			t.verified = append(t.verified[:0], e.body()...)
		case *events.RowsEvent:
			if err := f.passRows(ctx, t, parsed); err != nil {
				return err
			}
		}
	}
	if mapping, isMap := parsed.Event.(*events.TableMapEvent); isMap {
		// The library's text of a JSON value is not MySQL's. It is stored as a BLOB is, so this gets its bytes.
		mapping.ColumnType = bytes.ReplaceAll(mapping.ColumnType, []byte{wire.MYSQL_TYPE_JSON}, []byte{wire.MYSQL_TYPE_BLOB})
	}
	return nil
}

func errUndecodable(at place, err error) error {
	cause := pgerror.From(err)
	failure := pgerror.New(cause.Code, "cannot decode the transaction at %s: %s", at, cause.Message)
	failure.Detail, failure.Hint = cause.Detail, cause.Hint
	return failure
}

var operations = map[events.EnumRowsEventType]source.Operation{
	events.EnumRowsEventTypeInsert: source.Insert, events.EnumRowsEventTypeUpdate: source.Update, events.EnumRowsEventTypeDelete: source.Delete}

func (f *follower) passRows(ctx context.Context, t *followedTable, rows *events.RowsEvent) error {
	if slices.ContainsFunc(rows.SkippedColumns, t.lacksAny) {
		return t.fail(t.stranded(settingFix("binlog_row_image", "FULL"), "the log has only some columns of a row of %s at %s", t.quotedTable(), f.open.start))
	}
	for images := rows.Rows; len(images) > 0; {
		change := source.Change{Table: t.index, Operation: operations[rows.Type()]}
		t.scratch.Reset()
		var err error
		if change.Operation != source.Insert {
			change.Old, err = t.before, t.decodeImage(ctx, images[0], true)
			images = images[1:]
		}
		if change.Operation != source.Delete && err == nil {
			change.New, err = t.after, t.decodeImage(ctx, images[0], false)
			images = images[1:]
		}
		if pgerror.Is(err, pgerror.ConnectionFailure) || err != nil && ctx.Err() != nil {
			return err
		} else if err != nil {
			return t.fail(errUndecodable(f.open.start, err))
		} else if err := f.sink.Change(&change); err != nil {
			return err
		}
	}
	return nil
}

func (t *followedTable) lacksAny(skipped []int) bool {
	return slices.ContainsFunc(skipped, func(place int) bool { return slices.Contains(t.places, place) })
}

// decodeImage fills after, or the key's part of before.
func (t *followedTable) decodeImage(ctx context.Context, image []any, isBefore bool) error {
	if len(image) != len(t.layout.columns) {
		return errors.New("a row has other columns than its table")
	}
	for i, place := range t.places {
		row, scratch := t.after, t.scratch.Columns[2*i]
		if isBefore {
			if row, scratch = t.before, t.scratch.Columns[2*i+1]; !slices.Contains(t.key, i) {
				continue
			}
		}
		if err := t.values.push(ctx, t.layout.columns[place], image[place], scratch); err != nil {
			return err
		}
		row[i] = scratch.Get(0)
	}
	return nil
}

// loggedTypes has the code in a table map of each type that has one to itself.
var loggedTypes = map[string]byte{
	"tinyint": wire.MYSQL_TYPE_TINY, "smallint": wire.MYSQL_TYPE_SHORT, "mediumint": wire.MYSQL_TYPE_INT24, "int": wire.MYSQL_TYPE_LONG, "bigint": wire.MYSQL_TYPE_LONGLONG,
	"decimal": wire.MYSQL_TYPE_NEWDECIMAL, "float": wire.MYSQL_TYPE_FLOAT, "double": wire.MYSQL_TYPE_DOUBLE, "bit": wire.MYSQL_TYPE_BIT, "year": wire.MYSQL_TYPE_YEAR,
	"date": wire.MYSQL_TYPE_DATE, "datetime": wire.MYSQL_TYPE_DATETIME2, "timestamp": wire.MYSQL_TYPE_TIMESTAMP2, "time": wire.MYSQL_TYPE_TIME2,
	"char": wire.MYSQL_TYPE_STRING, "binary": wire.MYSQL_TYPE_STRING, "enum": wire.MYSQL_TYPE_STRING, "set": wire.MYSQL_TYPE_STRING,
	"varchar": wire.MYSQL_TYPE_VARCHAR, "varbinary": wire.MYSQL_TYPE_VARCHAR, "json": wire.MYSQL_TYPE_JSON, "vector": wire.MYSQL_TYPE_VECTOR,
}

// matches is a second line of defence, for a change of the table that is not in the log.
func (l *layout) matches(mapping *events.TableMapEvent) bool {
	if len(mapping.ColumnType) != len(l.columns) {
		return false
	}
	for i, c := range l.columns {
		code, hasOwn := loggedTypes[declaredForm.FindStringSubmatch(c.declared)[1]]
		switch {
		case c.family == unknownFamily:
			continue
		case c.family == spatialFamily:
			code = wire.MYSQL_TYPE_GEOMETRY
		case !hasOwn:
			code = wire.MYSQL_TYPE_BLOB
		}
		if mapping.ColumnType[i] != code || mapping.IsEnumOrSetColumn(i) != (c.family == labelFamily) || i < len(mapping.ColumnName) && string(mapping.ColumnName[i]) != c.remoteName {
			return false
		}
	}
	return true
}
