package cluster

import (
	"cmp"
	"context"
	"errors"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/engine/parallel"
	"pimento/engine/rowcheck"
	"pimento/sql/cores"
	"pimento/sql/memory"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/vector"
	"pimento/storage/cayenne/guest"
)

// runner runs tasks, in an executor or for want of one.
type runner struct {
	guest *guest.Guest
	// memory is nil if there is no limit.
	memory   *memory.Budget
	spillDir string
}

// run passes the task's rows to emit. It fails only with the error of that, or of ctx.
func (r *runner) run(ctx context.Context, t *task, emit func(*vector.Batch) error) (o outcome, emitErr error) {
	err := r.execute(ctx, t, &o, func(batch *vector.Batch) error {
		emitErr = emit(batch)
		return emitErr
	})
	if failure, ok := errors.AsType[*pgerror.Error](err); ok && isOfStatement(failure.Code) {
		o = outcome{Error: failure}
	} else if err != nil {
		o = outcome{Refusal: err.Error()}
	}
	return o, cmp.Or(emitErr, context.Cause(ctx))
}

// isOfStatement tells the errors that any executor would give from those of this one's resources.
func isOfStatement(code pgerror.Code) bool {
	return code[:2] != "XX" && code[:2] != "58" && code[:2] != "53" && code[:2] != "57"
}

// tables is all that a task's plan asks of a catalog.
type tables struct {
	catalog.View
	contents map[*catalog.Table]scan.Table
}

func (t tables) Contents(table *catalog.Table) (scan.Table, error) { return t.contents[table], nil }

func (r *runner) execute(ctx context.Context, t *task, o *outcome, emit func(*vector.Batch) error) (err error) {
	defer parallel.RecoverInto(&err)
	p := t.Program
	statement, listed, err := p.statement()
	if err != nil {
		return err
	}
	env, err := p.env(ctx)
	if err != nil {
		return errors.New(err.Error()) // it is this machine that lacks the zone
	}
	view, staged := tables{contents: map[*catalog.Table]scan.Table{}}, &stager{}
	for i, table := range listed {
		stored := p.Tables[i].stored(table)
		if view.contents[table], err = r.guest.Version(t.Run, &t.Shares[i], stored, stored.Project(p.Tables[i].Read)); err != nil {
			return err
		} else if t.Lease != nil && table == statement.Writes[0] {
			if staged.files, err = r.guest.Stage(ctx, t.Run, *t.Lease, stored); err != nil {
				return err
			}
			defer staged.files.Abort()
			staged.checker, staged.outcome = rowcheck.New(table, env), o
		}
	}
	o.Count, err = exec.Run(&exec.Context{Env: env, Catalog: view, Workers: cores.Count(), NoIndexes: p.NoIndexes, NoShortcuts: p.NoShortcuts,
		Memory: r.memory, SpillDir: r.spillDir, OpenWriter: func(catalog.View, *catalog.Table) (exec.Writer, error) { return staged, nil }}, statement, emit)
	o.ReadClock = env.Unrepeatable.Load()
	return err
}

// stager is the exec.Writer of a task.
type stager struct {
	files   *guest.Staging
	checker *rowcheck.Checker
	deleted roaring64.Bitmap
	outcome *outcome
}

func (s *stager) Insert(rows *vector.Batch) error {
	if _, err := s.checker.Check(rows); err != nil {
		return err
	}
	return s.files.Insert(rows)
}

func (s *stager) Delete(addresses []int64) error {
	for _, address := range addresses {
		s.deleted.Add(uint64(address))
	}
	return nil
}

func (s *stager) Finish() (err error) {
	if s.outcome.Files, err = s.files.Finish(); err == nil {
		s.deleted.RunOptimize()
		s.outcome.Deleted, err = s.deleted.ToBytes()
	}
	return err
}
