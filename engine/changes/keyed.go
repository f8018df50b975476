package changes

import (
	"slices"

	"pimento/catalog/source"
	"pimento/engine/exec/hashtable"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// What a key holds, if not a row of the log.
const (
	stored int32 = -1
	gone   int32 = -2
)

// origin is where an unchanged value is: in a row of the log, or else in the stored row of a key.
type origin struct{ row, key int32 }

// netEffect is what a log leaves of each key that it names.
type netEffect struct {
	*eventLog
	groups *hashtable.Groups
	// holds has a row of the log, stored or gone for each of the groups.
	holds []int32
	// origins has those of each column of the rows that lack values.
	origins map[int32][]origin
}

func (l *eventLog) errNoRow() error {
	err := pgerror.New(pgerror.DataException, "an update leaves a value unchanged in a row that the copy does not have")
	if l.seat.Info.Replays { // no snapshot would bring the row
		return err.WithHint("Have the source log whole rows, as PostgreSQL's REPLICA IDENTITY FULL does.")
	}
	return source.Reload(err)
}

func newNetEffect(l *eventLog) (*netEffect, error) {
	n := &netEffect{eventLog: l, groups: hashtable.NewGroups(l.keyTypes()), origins: map[int32][]origin{}}
	numbers := make([]uint32, 0, l.keys.Rows)
	_ = eachSlice(l.keys, vector.BatchRows, func(_ int, keys *vector.Batch) error { // it cannot fail
		found, _ := n.groups.Add(keys)
		numbers = append(numbers, found...)
		return nil
	})
	n.holds = slices.Repeat([]int32{stored}, n.groups.Len())
	for _, e := range l.events {
		before := e.oldKey
		if before < 0 {
			before = e.newKey
		}
		key := numbers[before]
		if e.unchanged != nil && n.holds[key] == gone {
			return nil, n.errNoRow()
		} else if e.unchanged != nil {
			n.origins[e.row] = n.inherit(e, int32(key))
		}
		if l.seat.KeepsFirst && n.holds[key] != stored {
			continue
		}
		if n.holds[key] = gone; e.row >= 0 {
			n.holds[numbers[e.newKey]] = e.row
		}
	}
	return n, nil
}

// inherit returns the origins of the row of an update, whose old key is given.
func (n *netEffect) inherit(e event, key int32) []origin {
	origins := slices.Repeat([]origin{{row: e.row}}, len(e.unchanged))
	before := n.holds[key]
	for column, isUnchanged := range e.unchanged {
		if earlier := n.origins[before]; isUnchanged && earlier != nil {
			origins[column] = earlier[column]
		} else if isUnchanged {
			origins[column] = origin{row: before, key: key}
		}
	}
	return origins
}

// applyKeyed gives each key that a log names its last row. held has the keys that are left as they are, and may be nil.
func applyKeyed(to *target, l *eventLog, held *vector.Batch) (added int64, _ error) {
	n, err := newNetEffect(l)
	if err != nil {
		return 0, err
	}
	isHeld := n.hold(held)
	var changed []uint32
	for key, row := range n.holds {
		if row != stored {
			changed = append(changed, uint32(key))
		}
	}
	var addresses []int64
	if err := to.find(l.Key, gathered(n.groups.Keys, changed), []int{scan.RowID}, func(keys []uint32, found *vector.Batch) {
		for i, key := range keys {
			if l.seat.KeepsFirst {
				n.holds[changed[key]] = stored
			} else {
				addresses = append(addresses, found.Columns[0].Get(i).Int())
			}
		}
	}); err != nil {
		return 0, err
	}
	var last []uint32
	for _, row := range n.holds {
		if row >= 0 {
			last = append(last, uint32(row))
		}
	}
	slices.Sort(last)
	rows := gathered(l.rows, last)
	if len(n.origins) > 0 {
		if rows, err = n.completed(to, last, isHeld); err != nil {
			return 0, err
		}
	}
	return int64(rows.Rows - len(addresses)), to.change(addresses, rows)
}

// hold takes some keys out of the effect, and returns which groups they are.
func (n *netEffect) hold(keys *vector.Batch) map[int32]bool {
	isHeld := map[int32]bool{}
	if keys == nil {
		return nil
	}
	_ = eachSlice(keys, vector.BatchRows, func(_ int, keys *vector.Batch) error { // it cannot fail
		for _, key := range n.groups.Find(keys) {
			if key != vector.NoRow {
				n.holds[key], isHeld[int32(key)] = stored, true
			}
		}
		return nil
	})
	return isHeld
}

// completed returns some rows of the log with their unchanged values.
func (n *netEffect) completed(to *target, rows []uint32, isHeld map[int32]bool) (*vector.Batch, error) {
	all := gathered(n.rows, rows)
	whole := &vector.Batch{Columns: slices.Clone(all.Columns), Rows: all.Rows}
	for column := range whole.Columns {
		var keys []uint32
		lacks := false
		for _, row := range rows {
			if origins := n.origins[int32(row)]; origins != nil && origins[column].row != int32(row) {
				if lacks = true; origins[column].row == stored {
					keys = append(keys, uint32(origins[column].key))
				}
			}
		}
		if !lacks {
			continue
		}
		kept := map[int32]vector.Value{}
		if err := to.find(n.Key, gathered(n.groups.Keys, keys), []int{column}, func(found []uint32, values *vector.Batch) {
			for i, key := range found {
				kept[int32(keys[key])] = values.Columns[0].Get(i).Clone()
			}
		}); err != nil {
			return nil, err
		}
		whole.Columns[column] = vector.New(n.types[column].Kind)
		for _, row := range rows {
			from := origin{row: int32(row)}
			if origins := n.origins[from.row]; origins != nil {
				from = origins[column]
			}
			if from.row != stored {
				whole.Columns[column].PushValue(n.rows.Columns[column].Get(int(from.row)))
			} else if value, found := kept[from.key]; found && !isHeld[from.key] {
				whole.Columns[column].PushValue(value)
			} else {
				return nil, n.errNoRow()
			}
		}
	}
	return whole, nil
}

// gathered returns the chosen rows. It is shallow.
func gathered(rows *vector.Batch, chosen []uint32) *vector.Batch {
	some := &vector.Batch{}
	some.Gather(rows, chosen)
	return some
}

// eachSlice visits rows in pieces of at most a size, with the number of the first row of each.
func eachSlice(rows *vector.Batch, size int, visit func(from int, piece *vector.Batch) error) error {
	var piece vector.Batch
	for from := 0; from < rows.Rows; from += size {
		piece.Slice(rows, from, min(from+size, rows.Rows))
		if err := visit(from, &piece); err != nil {
			return err
		}
	}
	return nil
}
