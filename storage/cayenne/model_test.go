package cayenne

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"testing"

	"pimento/sql/expr"
	"pimento/sql/scan"
	"pimento/storage/cayenne/schema"
)

var seeds = flag.Uint64("seeds", 1, "how many seeds the model test tries on each layout")

var layouts = map[string]func(*schema.Table){
	"plain":         func(*schema.Table) {},
	"bucket by key": func(t *schema.Table) { t.PartitionBy = bucketOf(4, t.Columns[0]) },
	"bucket by numeric, sorted": func(t *schema.Table) {
		t.PartitionBy, t.ClusterBy = bucketOf(3, columnNamed(t, "number")), []expr.ColumnID{columnNamed(t, "words").ID}
	},
	"by padded string": func(t *schema.Table) {
		column := columnNamed(t, "padded")
		t.PartitionBy = expr.Column(column.ID, column.Type)
	},
	"clustered, with more indexes": func(t *schema.Table) {
		id := func(name string) expr.ColumnID { return columnNamed(t, name).ID }
		t.ClusterBy = []expr.ColumnID{id("price"), id("span"), id("double")}
		for i, s := range samples {
			t.Indexes = append(t.Indexes, schema.Index{ID: uint32(2 + i), Name: s.name, Columns: []expr.ColumnID{id(s.name), id("day")}})
		}
	},
}

// model runs random operations on a store and on a list of rows.
type model struct {
	*fixture
	*generator
	rows []row
	// lastID is the highest ID of a column or an index.
	lastID int
}

const modelIDs = 3000

func TestAgainstModel(t *testing.T) {
	for name, arrange := range layouts {
		for seed := range *seeds {
			t.Run(fmt.Sprint(name, " ", seed), func(t *testing.T) {
				t.Parallel()
				definition := everyType()
				arrange(definition)
				m := &model{fixture: newFixture(t, definition, Options{limits: &tinyLimits}), generator: newGenerator(seed*100 + uint64(len(name))), lastID: 100}
				for range 30 {
					m.step()
				}
				m.check(m.Checkpoint(t.Context()))
				m.expectNoStrayObjects()
				for s := range m.Latest().table(testTable).Segments {
					if isBufferOrHasDeletions(s) {
						t.Errorf("segment %d is untidy after a checkpoint", s.ID)
					}
				}
			})
		}
	}
}

func (m *model) step() {
	// An old snapshot stays as it is, whatever follows.
	old, oldRows, oldSchema := m.Begin(), m.rows, m.schema
	m.transaction()
	if m.IntN(6) == 0 {
		m.check(m.Checkpoint(m.Context()))
	}
	current := m.schema
	m.schema = oldSchema
	m.compare(old, oldRows)
	m.schema = current
	old.Rollback()
	if m.IntN(8) == 0 {
		m.reopen()
	}
	m.expect("committed rows", m.committed().rows, m.rows)
}

func (m *model) transaction() {
	tx, rows := m.Begin(), m.rows
	defer tx.Rollback()
	original := m.schema
	mark, marked, markedSchema := tx.Mark(), rows, m.schema
	for range 1 + m.IntN(5) {
		switch choice := m.IntN(52); {
		case choice == 0:
			m.check(tx.TruncateTable(testTable))
			rows = nil
		case choice == 1:
			m.check(errors.Join(tx.DropTable(testTable), tx.CreateTable(testTable, m.schema)))
			rows = nil
		case choice < 5:
			mark, marked, markedSchema = tx.Mark(), rows, m.schema
		case choice < 8:
			tx.RollbackTo(mark)
			rows, m.schema = marked, markedSchema
		case choice < 12:
			m.check(m.Checkpoint(m.Context()))
		case choice < 16:
			tx.Refresh()
		case choice < 18:
			m.check(m.Vacuum(m.Context(), testTable, choice == 16))
		case choice < 23:
			rows = m.alterColumn(tx, rows)
		case choice < 28:
			m.alterIndex(tx)
		default:
			rows = m.statement(tx, rows)
			m.check(tx.Relieve(m.Context()))
		}
		m.compare(tx, rows)
	}
	if m.IntN(6) > 0 {
		m.check(tx.Commit())
		m.rows = rows
	} else {
		m.schema = original
	}
}

// alterColumn renames a column, or drops it and adds one of its type that has a value in the older rows.
func (m *model) alterColumn(tx *Txn, rows []row) []row {
	at := 1 + m.IntN(len(samples))
	m.lastID++
	old := m.schema.Columns[at]
	column := old
	column.Name = fmt.Sprint("c", m.lastID)
	inLayout := slices.Contains(m.schema.ClusterBy, old.ID) || m.schema.PartitionBy != nil && m.schema.PartitionBy.Columns().Has(old.ID)
	if !inLayout && m.IntN(4) > 0 {
		column.ID, column.Missing = expr.ColumnID(m.lastID), m.generator.rows([]int{0}, true)[0][at]
		rows = slices.Clone(rows)
		for i := range rows {
			rows[i] = slices.Clone(rows[i])
			rows[i][at] = column.Missing
		}
	}
	m.check(m.alter(tx, func(t *schema.Table) {
		t.Columns[at] = column
		t.Indexes = slices.DeleteFunc(t.Indexes, func(x schema.Index) bool { return column.ID != old.ID && slices.Contains(x.Columns, old.ID) })
	}))
	return rows
}

// alterIndex drops an index other than the primary key, or adds one.
func (m *model) alterIndex(tx *Txn) {
	m.lastID++
	m.check(m.alter(tx, func(t *schema.Table) {
		if at := m.IntN(len(t.Indexes)); at > 0 && m.IntN(2) == 0 {
			t.Indexes = slices.Delete(t.Indexes, at, at+1)
			return
		}
		x := schema.Index{ID: uint32(m.lastID), Name: fmt.Sprint("x", m.lastID)}
		for _, at := range m.Perm(len(t.Columns))[:1+m.IntN(2)] {
			x.Columns, x.Unique = append(x.Columns, t.Columns[at].ID), x.Unique || at == 0
		}
		t.Indexes = append(t.Indexes, x)
	}))
}

// statement deletes some rows, and inserts others whose keys may be those of deleted rows or duplicates.
func (m *model) statement(tx *Txn, rows []row) []row {
	var victims result
	if m.IntN(2) == 0 {
		low := m.IntN(modelIDs)
		victims = must(m.read(tx, scan.Request{Filters: []scan.Filter{between(0, low, low+m.IntN(modelIDs/3))}}))
	}
	var ids []int
	for _, victim := range victims.rows {
		ids = append(ids, int(victim[0].Int()))
	}
	after := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return slices.Contains(ids, int(r[0].Int())) })
	ids = ids[:m.IntN(len(ids)+1)]
	used := func(id int) bool {
		return slices.Contains(ids, id) || slices.ContainsFunc(after, func(r row) bool { return int(r[0].Int()) == id })
	}
	for range []int{1, 5, 15, 120}[m.IntN(4)] {
		if id := m.IntN(modelIDs); !used(id) {
			ids = append(ids, id)
		}
	}
	inserted := m.generator.rows(ids, m.IntN(3) == 0)
	if after = append(after, inserted...); m.IntN(6) > 0 || len(after) == 0 {
		m.check(m.write(tx, victims.addresses, inserted))
		return after
	}
	key := after[m.IntN(len(after))][0]
	err := m.write(tx, victims.addresses, append(inserted, m.generator.rows([]int{int(key.Int())}, false)...))
	if duplicate, ok := errors.AsType[*DuplicateKeyError](err); !ok || !duplicate.Values[0].Identical(key) {
		m.Fatalf("inserting key %d again gave %#v", key.Int(), err)
	}
	return rows
}

func (m *model) compare(tx *Txn, rows []row) {
	m.Helper()
	if got := must(tx.Table(testTable)).Statistics().Rows; got != float64(len(rows)) {
		m.Fatalf("statistics count %v rows, want %d", got, len(rows))
	}
	for range 3 {
		request := m.request(modelIDs)
		want := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !m.passes(r, request.Filters) })
		m.expect(fmt.Sprintf("%+v", request), must(m.read(tx, request)).rows, want)
	}
}
