package cluster

import (
	"context"
	"errors"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"golang.org/x/sync/errgroup"

	"pimento/engine/exec"
	"pimento/engine/parallel"
	"pimento/sql/vector"
	"pimento/storage/cayenne/guest"
)

// adopter is a statement's writer if nothing has to see the rows on their way.
type adopter interface {
	exec.Writer
	Lease(sharer *guest.Sharer, files int) (guest.Lease, bool, error)
	Revoke(lease guest.Lease)
	Adopt(lease guest.Lease, files []guest.StagedFile) error
}

// staging is a job that writes.
type staging struct {
	*job
	writer adopter

	stagedMu sync.Mutex
	staged   []stagedPart
}

type stagedPart struct {
	lease guest.Lease
	outcome
}

var errNotStaged = errors.New("no executor can stage the rows")

// Stage implements exec.Cluster. A failed write is left to the scheduler, which also words its error for what the user may see.
func (s *Scheduler) Stage(f *exec.Fragment, w exec.Writer) (count int64, ok bool, err error) {
	writer, ok := w.(adopter)
	j, err := s.newJob(f)
	if j == nil || !ok {
		return 0, false, err
	}
	st := &staging{job: j, writer: writer}
	group, ctx := errgroup.WithContext(f.Env.Context)
	for _, p := range j.parts() {
		group.Go(func() (err error) {
			defer parallel.RecoverInto(&err)
			return st.stage(ctx, p, 1)
		})
	}
	if group.Wait() != nil {
		for _, p := range st.staged {
			writer.Revoke(p.lease)
		}
		s.counts.ownTasks.Add(1)
		return 0, false, context.Cause(f.Env.Context)
	}
	for _, p := range st.staged {
		count, err = count+p.Count, errors.Join(err, writer.Adopt(p.lease, p.Files), deleteAll(writer, p.Deleted))
	}
	return count, true, err
}

func (st *staging) stage(ctx context.Context, p part, attempt int) error {
	if p.executor == "" || attempt > maxAttempts {
		return errNotStaged
	}
	t := st.task(p.keys)
	lease, ok, err := st.writer.Lease(&st.sharer, st.filesFor(p))
	if !ok {
		return errors.Join(errNotStaged, err)
	}
	t.Lease = &lease
	o, err := st.call(ctx, p.executor, t, func(*vector.Batch) error { return nil })
	if err == nil {
		st.stagedMu.Lock()
		defer st.stagedMu.Unlock()
		st.staged = append(st.staged, stagedPart{lease, o})
		return nil
	}
	st.writer.Revoke(lease)
	if failure, ok := errors.AsType[*executorError](err); !ok || !failure.isLost {
		return err
	}
	st.counts.retries.Add(1)
	for _, moved := range st.divide(p.keys) {
		if err := st.stage(ctx, moved, attempt+1); err != nil {
			return err
		}
	}
	return nil
}

// filesFor is generous, and allows for rows that go to any of the partitions.
func (st *staging) filesFor(p part) int {
	const leastFiles, rowsPerFile = 256, 1 << 14
	rows := 0.0
	for _, v := range st.versions {
		if v != nil {
			rows += v.Statistics().Rows
		}
	}
	return leastFiles + 2*len(st.keys) + int(rows)*len(p.keys)/len(st.keys)/rowsPerFile
}

func deleteAll(w exec.Writer, encoded []byte) error {
	var deleted roaring64.Bitmap
	if err := deleted.UnmarshalBinary(encoded); err != nil {
		return err
	}
	found, addresses := make([]uint64, vector.BatchRows), make([]int64, vector.BatchRows)
	for all := deleted.ManyIterator(); ; {
		n := all.NextMany(found)
		for i, address := range found[:n] {
			addresses[i] = int64(address)
		}
		if n == 0 {
			return nil
		} else if err := w.Delete(addresses[:n]); err != nil {
			return err
		}
	}
}
