package bulk

import (
	"errors"
	"slices"
	"sync"

	"pimento/catalog"
	"pimento/engine/copyformat"
	"pimento/engine/exec/hashtable"
	"pimento/engine/exec/spill"
	"pimento/engine/indexkey"
	"pimento/sql/memory"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne"
)

// keyLinesBudget sends the notes of a large load to a file, as they are seldom read.
const keyLinesBudget = 8 << 20

// keyLines notes the line of each row that a COPY loads, with a hash of each of
// its unique keys. Storage finds a duplicate only after it has reordered the rows.
type keyLines struct {
	table   *catalog.Table
	indexes []catalog.Index
	space   spill.Space

	mu sync.Mutex
	// notes has a column for each index, and then the lines.
	notes spill.Queue
}

func newKeyLines(table *catalog.Table, spillDir string) *keyLines {
	k := &keyLines{table: table, space: spill.Space{Dir: spillDir},
		indexes: slices.DeleteFunc(slices.Clone(table.Indexes), func(index catalog.Index) bool { return !index.Unique })}
	account := &memory.Account{Budget: memory.NewBudget(keyLinesBudget)}
	k.notes = spill.Queue{Space: &k.space, Held: account.Reserve()}
	return k
}

func (k *keyLines) close() { k.space.Close() }

// keyNoter is one worker's means to add to a keyLines.
type keyNoter struct {
	*keyLines
	hasher hashtable.Hasher
	batch  *vector.Batch
	keys   []*indexkey.Maker
}

func (k *keyLines) newNoter(env *types.Env) *keyNoter {
	n := &keyNoter{keyLines: k, batch: vector.NewBatch(slices.Repeat([]vector.Kind{vector.Int64}, len(k.indexes)+1))}
	for i := range k.indexes {
		n.keys = append(n.keys, indexkey.New(env, k.table, &k.indexes[i]))
	}
	return n
}

// note takes rows of the table, which are the kept ones of the parser's batch.
func (n *keyNoter) note(rows *vector.Batch, places rowPlaces, kept []uint32) error {
	if len(n.indexes) == 0 || rows.Rows == 0 {
		return nil
	}
	for i, maker := range n.keys {
		key, err := maker.Of(rows)
		if err != nil {
			return err
		}
		copy(vector.Alloc[uint64](n.batch.Columns[i], vector.Int64, rows.Rows), n.hasher.Hash(maker.Types, key.Columns, rows.Rows))
	}
	lines := vector.Alloc[int64](n.batch.Columns[len(n.indexes)], vector.Int64, rows.Rows)
	for i := range lines {
		lines[i] = places.Line(int(kept[i]))
	}
	n.batch.Rows = rows.Rows
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.notes.Push(n.batch)
}

func (k *keyLines) keyTypes(index catalog.Index) (list []*types.Type) {
	for _, column := range k.table.StoredKey(&index) {
		list = append(list, column.Type)
	}
	return list
}

// locate gives a duplicate key's error its line: the second with that key, or
// the only one. All workers must have stopped.
func (k *keyLines) locate(err error) error {
	duplicate, ok := errors.AsType[*cayenne.DuplicateKeyError](err)
	if !ok {
		return err
	}
	at := slices.IndexFunc(k.indexes, func(index catalog.Index) bool { return index.Name == duplicate.Index.Name })
	if at < 0 {
		return err
	}
	keyTypes, key := k.keyTypes(k.indexes[at]), make([]*vector.Vector, len(duplicate.Values))
	for i, value := range duplicate.Values {
		key[i] = &vector.Vector{}
		key[i].SetConstant(keyTypes[i].Kind, value, 1)
	}
	wanted := new(hashtable.Hasher).Hash(keyTypes, key, 1)[0]
	var lines []int64
	if k.notes.Replay(func(notes *vector.Batch) error {
		for row, hash := range vector.Values[uint64](notes.Columns[at]) {
			if hash == wanted {
				lines = append(lines, vector.Values[int64](notes.Columns[len(k.indexes)])[row])
			}
		}
		slices.Sort(lines)
		lines = lines[:min(len(lines), 2)]
		return nil
	}) != nil || len(lines) == 0 {
		return err
	}
	return copyformat.LineError(err, k.table.Name, lines[len(lines)-1])
}
