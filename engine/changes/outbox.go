package changes

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"pimento/catalog"
	"pimento/engine/keys"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Outbox is the table of the default database that has clients' writes to copies, from their commit until they
// return through the stream. Meanwhile the stream leaves their keys alone, since they will overwrite what it brings.
var Outbox = catalog.Name{Database: catalog.DefaultDatabase, Schema: "pimento", Object: "pending_writes"}

// OutboxColumns defines them. key and new_row are JSON objects of texts, by the source's names. A delete has no new_row.
const OutboxColumns = "id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, dataset text NOT NULL, key text NOT NULL, new_row text"

const idColumn, datasetColumn, keyColumn, rowColumn = 0, 1, 2, 3

// pendingWrite is a row of the outbox.
type pendingWrite struct {
	id                int64
	dataset, key, row string
}

// outboxOf returns nil if there is none.
func outboxOf(t *txn.Txn) *catalog.Table {
	database, err := t.Mount(Outbox.Database)
	if err != nil || database.Schema(Outbox.Schema) == nil {
		return nil
	}
	table, _ := database.Catalog.Holder(catalog.Key{Parent: database.Schema(Outbox.Schema).OID, Name: Outbox.Object}).(*catalog.Table)
	return table
}

// readOutbox returns the writes to some datasets, in no order.
func readOutbox(ctx context.Context, t *txn.Txn, datasets []string) (writes []pendingWrite, _ error) {
	outbox := outboxOf(t)
	if outbox == nil {
		return nil, nil
	}
	contents, err := t.Contents(outbox)
	if err != nil {
		return nil, err
	}
	names, env := vector.NewBatch([]vector.Kind{vector.Bytes}), types.DefaultEnv()
	for _, name := range datasets {
		names.Columns[0].PushValue(vector.StringValue(name))
	}
	names.Rows, env.Context = len(datasets), ctx
	err = keys.Find(env, outbox, contents, []int{datasetColumn}, names, []int{idColumn, keyColumn, rowColumn}, func(found []uint32, rows *vector.Batch) error {
		for i, name := range found {
			values := valuesOf(rows, i)
			writes = append(writes, pendingWrite{values[0].Int(), datasets[name], string(values[1].Data), string(values[2].Data)})
		}
		return nil
	})
	return writes, err
}

// pendingKeys returns the keys of a table that have writes in the outbox, or nil.
func (t *transaction) pendingKeys(ctx context.Context, m *member) (*vector.Batch, error) {
	if m.seat.WritesBack == "" {
		return nil, nil
	}
	writes, err := readOutbox(ctx, t.local, []string{m.seat.WritesBack})
	if err != nil {
		return nil, err
	}
	held, env := vector.NewBatch(types.Kinds(m.keyTypes())), types.DefaultEnv()
	for _, w := range writes {
		var key map[string]string
		if err := json.Unmarshal([]byte(w.key), &key); err != nil {
			return nil, errMalformed(w)
		}
		for i, at := range m.Key {
			if c := m.Columns[at]; c.Type.ParseText(env, []byte(key[c.Name]), c.Mod, held.Columns[i]) != nil {
				return nil, errMalformed(w)
			}
		}
		held.Rows++
	}
	return held, nil
}

func errMalformed(w pendingWrite) error {
	return pgerror.New(pgerror.DataException, "write %d in %s.%s does not fit its dataset", w.id, Outbox.Schema, Outbox.Object)
}

// receiptOf names some writes, which are in order, to the data directory that has them.
func receiptOf(owner string, writes []pendingWrite) string {
	receipt := []byte(owner)
	for first := 0; first < len(writes); {
		last := first
		for last+1 < len(writes) && writes[last+1].id == writes[last].id+1 {
			last++
		}
		receipt = strconv.AppendInt(append(strconv.AppendInt(append(receipt, ' '), writes[first].id, 10), '+'), int64(last-first), 10)
		first = last + 1
	}
	return string(receipt)
}

// maxRun bounds what one number in a receipt can make the server do.
const maxRun = 1 << 24

// idsOf undoes receiptOf. It returns nothing for another's receipt.
func idsOf(owner, receipt string) (ids []int64) {
	runs, isOwn := strings.CutPrefix(receipt, owner+" ")
	for run := range strings.FieldsSeq(runs) {
		start, length, _ := strings.Cut(run, "+")
		first, startErr := strconv.ParseInt(start, 10, 62)
		more, lengthErr := strconv.ParseInt(length, 10, 62)
		if !isOwn || startErr != nil || lengthErr != nil || more+int64(len(ids)) > maxRun {
			return nil
		}
		for i := range more + 1 {
			ids = append(ids, first+i)
		}
	}
	return ids
}

// takeReceipts removes from the outbox the writes that have come back.
func (t *transaction) takeReceipts(ctx context.Context, receipts []string) error {
	var ids []int64
	for _, receipt := range receipts {
		ids = append(ids, idsOf(t.session.stream.hub.stores.Identity(), receipt)...)
	}
	return t.removeWrites(ctx, ids)
}

func (t *transaction) removeWrites(ctx context.Context, ids []int64) error {
	if ids == nil || outboxOf(t.local) == nil {
		return nil
	}
	outbox, err := t.lock(ctx, outboxOf(t.local), lock.RowExclusive)
	if err != nil {
		return err
	}
	slices.Sort(ids)
	wanted := vector.NewBatch([]vector.Kind{vector.Int64})
	for _, id := range slices.Compact(ids) {
		wanted.Columns[0].PushValue(vector.ValueOf(vector.Int64, id))
		wanted.Rows++
	}
	var addresses []int64
	if err := outbox.find([]int{idColumn}, wanted, []int{scan.RowID}, func(_ []uint32, found *vector.Batch) {
		for row := range found.Rows {
			addresses = append(addresses, found.Columns[0].Get(row).Int())
		}
	}); err != nil {
		return err
	}
	return outbox.change(addresses, &vector.Batch{})
}
