package postgres

import (
	"context"
	"encoding/json"
	"slices"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
)

// identity is what shows that a table's rows have changed without events. It is stored with a copy, as JSON.
type identity struct {
	// Table and Publication have OIDs, the latter also that of the table's entry.
	Table       uint32    `json:"t"`
	Publication [2]uint32 `json:"p"`
	Leaves      []uint32  `json:"l"`
	// These are hashes: of the followed columns' numbers, of the versions of all columns' definitions, and of the leaves' files.
	Numbers  string `json:"n"`
	Versions string `json:"v"`
	Files    string `json:"f"`
	// Labels is a hash of the labels of its enums, of which the last has the OID LastLabel.
	Labels    string `json:"e"`
	LastLabel uint32 `json:"o"`
}

func (f *facts) identity(table source.Followed) identity {
	id := identity{Table: f.OID, Publication: [2]uint32{f.Publication.OID, f.Publication.Entry}, Versions: shortHash(f.Columns)}
	var numbers []int
	for _, c := range table.Columns {
		numbers = append(numbers, f.Columns[c.Name].Number)
	}
	for _, leaf := range f.Leaves {
		id.Leaves = append(id.Leaves, leaf.OID)
	}
	if len(f.Labels) > 0 {
		id.LastLabel = f.Labels[len(f.Labels)-1].OID
	}
	id.Numbers, id.Files, id.Labels = shortHash(numbers), f.hashFiles(id.Leaves), f.hashLabels(id.LastLabel)
	return id
}

func (f *facts) hashFiles(leaves []uint32) string {
	var files []uint32
	for _, leaf := range f.Leaves {
		if slices.Contains(leaves, leaf.OID) {
			files = append(files, leaf.File)
		}
	}
	return shortHash(files)
}

func (f *facts) hashLabels(last uint32) string {
	var texts []string
	for _, l := range f.Labels {
		if l.OID <= last {
			texts = append(texts, l.Text)
		}
	}
	return shortHash(texts)
}

// checkIdentity fails if a copy with a stored identity has become wrong. seen has the partitions whose changes it has had since.
func (st *stream) checkIdentity(ctx context.Context, f *facts, stored string, now identity, seen []uint32) error {
	var was identity
	_ = json.Unmarshal([]byte(stored), &was) // or else it is another table's
	reason := f.whyOutdated(was, now, seen)
	for _, leaf := range f.Leaves {
		if reason != "" || leaf.Empty || slices.Contains(was.Leaves, leaf.OID) {
			continue
		} else if leaf.Birth != "" { // the log has the rows of all later transactions
			rows, err := st.query(ctx, "SELECT FROM "+leaf.Name+" WHERE xmin = $1 LIMIT 1", leaf.Birth)
			if err != nil && !pgerror.Is(err, pgerror.InsufficientPrivilege) {
				return err
			} else if err == nil && len(rows) == 0 {
				continue
			}
		}
		reason = "a partition with rows has been attached"
	}
	if reason == "" {
		return nil
	}
	return source.Reload(errUnfit("%s, which the log does not tell of", reason))
}

func (f *facts) whyOutdated(was, now identity, seen []uint32) string {
	isRewritten := was.Files != f.hashFiles(was.Leaves)
	switch {
	case was.Table != now.Table:
		return "the table has been replaced"
	case was.Publication != now.Publication:
		return "the table has been out of its publication"
	case was.Numbers != now.Numbers:
		return "a column has been replaced"
	case slices.ContainsFunc(slices.Concat(was.Leaves, seen), func(leaf uint32) bool { return !slices.Contains(now.Leaves, leaf) }):
		return "a partition has been detached or dropped"
	case isRewritten && was.Versions != now.Versions:
		return "ALTER TABLE has rewritten the rows"
	case isRewritten && f.Publication.ViaRoot && !slices.Contains(now.Leaves, now.Table):
		return "a partition may have been truncated"
	case was.Labels != f.hashLabels(was.LastLabel):
		return "a label of an enum has been renamed"
	}
	return ""
}
