package partitioned

import (
	"cmp"
	"maps"
	"slices"

	"pimento/catalog/partition"
	"pimento/engine/exec"
	"pimento/sql/vector"
)

// Writer is an exec.Replacer that passes each change to its leaf. A row that
// an update takes out of its leaf's bounds is deleted there and inserted in another.
type Writer struct {
	checker  *Checker
	contents *Table
	open     func(*partition.Node) (exec.Writer, error)
	leaves   map[*partition.Node]exec.Writer
	// IsChecked says that the new rows have passed a Checker.
	IsChecked bool
	gathered  vector.Batch
}

// NewWriter takes addresses in contents. open is called
// for each leaf that changes, and its writer need not check rows on their own.
func NewWriter(checker *Checker, contents *Table, open func(*partition.Node) (exec.Writer, error)) *Writer {
	return &Writer{checker: checker, contents: contents, open: open, leaves: map[*partition.Node]exec.Writer{}}
}

func (w *Writer) writer(leaf *partition.Node) (_ exec.Writer, err error) {
	leaf = w.checker.tree.Leaves[leaf.Leaf] // contents may be of another catalog's tree
	if w.leaves[leaf] == nil {
		w.leaves[leaf], err = w.open(leaf)
	}
	return w.leaves[leaf], err
}

// Insert implements exec.Writer.
func (w *Writer) Insert(rows *vector.Batch) error { return w.Replace(nil, rows) }

// Delete implements exec.Writer.
func (w *Writer) Delete(rowIDs []int64) error {
	owners, err := w.contents.Owners(rowIDs)
	if err != nil {
		return err
	}
	leaves, members := partition.Split(owners, rowIDs)
	for i, leaf := range leaves {
		writer, err := w.writer(leaf)
		if err != nil {
			return err
		} else if err := writer.Delete(members[i]); err != nil {
			return err
		}
	}
	return nil
}

// Replace implements exec.Replacer. rowIDs may be nil if all would be 0.
func (w *Writer) Replace(rowIDs []int64, rows *vector.Batch) error {
	owners, err := w.contents.Owners(rowIDs)
	if err != nil {
		return err
	}
	groups, err := w.checker.route(rows)
	for i := 0; i < len(groups) && err == nil; i++ {
		g := groups[i]
		own := rowsOf(g, rows, &w.gathered)
		if !w.IsChecked {
			if _, err = w.checker.checkerOf(g.Table).Check(own); err != nil {
				break
			}
		}
		if err := w.replace(g, own, rowIDs, owners); err != nil {
			return err
		}
	}
	if err != nil {
		_, first := w.checker.Check(rows)
		return cmp.Or(first, err)
	}
	return nil
}

func (w *Writer) replace(g partition.Group, rows *vector.Batch, rowIDs []int64, owners []*partition.Node) error {
	writer, err := w.writer(g.Node)
	if err != nil {
		return err
	} else if len(rowIDs) == 0 {
		return writer.Insert(rows)
	}
	replacer, pairs := writer.(exec.Replacer)
	var deleted []int64
	stayed := make([]int64, len(g.Rows))
	for i, row := range g.Rows {
		if owner := owners[row]; owner != nil && owner.Leaf == g.Leaf && pairs {
			stayed[i] = rowIDs[row]
		} else if owner != nil {
			deleted = append(deleted, rowIDs[row])
		}
	}
	if err := w.Delete(deleted); err != nil {
		return err
	} else if pairs {
		return replacer.Replace(stayed, rows)
	}
	return writer.Insert(rows)
}

// Finish implements exec.Writer. It goes by the order of the leaves, so that writers take their locks alike.
func (w *Writer) Finish() error {
	for _, leaf := range slices.SortedFunc(maps.Keys(w.leaves), partition.CompareLeaves) {
		if err := w.leaves[leaf].Finish(); err != nil {
			return err
		}
	}
	return nil
}
