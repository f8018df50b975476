package keys

import (
	"slices"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/engine/txn"
	"pimento/planner/bind"
	"pimento/sql/expr"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// actionOf returns what becomes of the rows that refer to a key which is deleted or updated.
func actionOf(key *catalog.ForeignKey, kind eventKind) catalog.Action {
	if kind == deleted {
		return key.OnDelete
	}
	return key.OnUpdate
}

// act deletes or updates the rows that refer to an event's keys. It is one
// write, so no row that it gives a new key is found again under that key.
func (r *reference) act(e *event) error {
	latest, err := r.Txn.Latest(r.child)
	if err != nil {
		return err
	}
	s := r.children(latest)
	if r.Txn.KeepsSnapshot() {
		if s.contents, err = r.Txn.Contents(r.child); err != nil {
			return err
		}
	}
	var update *rewrite
	if e.kind == updated || r.key.OnDelete != catalog.Cascade {
		if update, err = r.newRewrite(e.kind); err != nil {
			return err
		}
		s.read = r.child.Positions(r.child.ColumnIDs())
	}
	s.read = append(s.read, scan.RowID)
	var w exec.Writer
	if r.child.HasTriggers() { // those of the statement fire even if no row changes
		if w, err = r.Triggers().Open(r.target(e.kind, s.contents)); err != nil {
			return err
		}
	}
	err = e.eachChunk(func(chunk *vector.Batch) error {
		keys := leading(chunk, len(r.parentTypes))
		if s.contents != latest {
			if err := r.checkSeesAll(s.contents, latest, keys); err != nil {
				return err
			}
		}
		return s.find(keys, func(found []uint32, rows *vector.Batch) (err error) {
			if w == nil {
				if w, err = r.openWriter(s.contents); err != nil {
					return err
				}
			}
			addresses := vector.Values[int64](rows.Columns[len(s.read)-1])
			if update == nil {
				return w.Delete(addresses)
			}
			if rows, err = update.apply(leading(rows, len(s.read)-1), chunk, found); err != nil {
				return err
			}
			return w.(exec.Replacer).Replace(addresses, rows)
		})
	})
	if err != nil || w == nil {
		return err
	}
	if err := w.Finish(); err != nil || actionOf(r.key, e.kind) != catalog.SetDefault {
		return err
	}
	// A row whose default is the key that went has not changed, and so has no event.
	return e.eachChunk(r.checkRemoval(catalog.NoAction))
}

// target describes the write of an action to the referencing table's triggers.
func (r *reference) target(kind eventKind, contents scan.Table) exec.Target {
	target := exec.Target{Table: r.child, Contents: contents, Operations: catalog.OnUpdate, Assigned: r.key.Columns}
	if kind == deleted && r.key.OnDelete == catalog.Cascade {
		target.Operations = catalog.OnDelete
	} else if kind == deleted && len(r.key.SetColumns) > 0 {
		target.Assigned = r.key.SetColumns
	}
	return target
}

func (r *reference) openWriter(contents scan.Table) (exec.Writer, error) {
	if r.child.IsPartitioned() {
		return r.OpenRouted(r.Checker, r.child, contents)
	}
	w, err := r.OpenWriter(r.child, contents)
	if err != nil {
		return nil, err
	}
	return r.Watch(w, r.child, contents)
}

// checkSeesAll fails with 40001 if a commit after the snapshot has changed how many rows refer to one of the keys.
func (r *reference) checkSeesAll(snapshot, latest scan.Table, keys *vector.Batch) error {
	seen, err := r.children(snapshot).counts(keys)
	if err != nil {
		return err
	}
	current, err := r.children(latest).counts(keys)
	if err == nil && !slices.Equal(seen, current) {
		return txn.TargetChanged()
	}
	return err
}

// rewrite makes the rows that an action writes.
type rewrite struct {
	// assigned columns are computed from an event's row, and then generated ones from the table's.
	assigned []assignment
	generate *expr.List
	causes   vector.Batch
}

type assignment struct {
	position int
	value    *expr.Program
}

func (r *reference) newRewrite(kind eventKind) (_ *rewrite, err error) {
	w, keys := &rewrite{generate: exec.Regenerate(r.child, r.Env)}, len(r.key.Columns)
	for i, id := range r.key.Columns {
		if kind == deleted && len(r.key.SetColumns) > 0 && !slices.Contains(r.key.SetColumns, id) {
			continue
		}
		position, scope := r.child.Position(id), &expr.Scope{Env: r.Env}
		column := &r.child.Columns[position]
		value := column.Null()
		if actionOf(r.key, kind) == catalog.Cascade {
			scope.Columns = append(make([]expr.ColumnID, keys+i), 1) // the new key follows the old
			if value, err = bind.Assigned(r.Env, expr.Column(1, r.parentTypes[i]), column); err != nil {
				return nil, err
			}
		} else if actionOf(r.key, kind) == catalog.SetDefault {
			value = column.DefaultOrNull()
		}
		w.assigned = append(w.assigned, assignment{position, expr.Compile(value, scope)})
	}
	return w, nil
}

// apply returns what becomes of rows, each of which refers to the row of an event's chunk that causes gives.
func (w *rewrite) apply(rows, chunk *vector.Batch, causes []uint32) (_ *vector.Batch, err error) {
	w.causes.Gather(chunk, causes)
	rows = &vector.Batch{Columns: slices.Clone(rows.Columns), Rows: rows.Rows}
	for _, a := range w.assigned {
		if rows.Columns[a.position], err = a.value.Eval(&w.causes); err != nil {
			return nil, err
		}
	}
	return w.generate.Eval(rows)
}
