package iceberg

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/apache/iceberg-go"
	icetable "github.com/apache/iceberg-go/table"
	"golang.org/x/sync/errgroup"

	"pimento/sql/pgerror"
)

const (
	// A commit that others keep coming before is tried again for so long, with pauses of up to lastPause.
	retryTime, lastPause = time.Minute, time.Second
	// maxFailures is how many times it may get no answer.
	maxFailures = 4

	resolutionUnknown pgerror.Code = "08007"
)

var errRefused = errors.New("the commit was refused")

func errConflict(format string, args ...any) error {
	return pgerror.New(pgerror.SerializationFailure, "could not serialize access due to concurrent update").
		WithDetail(format, args...).WithHint("The transaction might succeed if retried.")
}

func errReplaced() error { return errConflict("The Iceberg table has been replaced.") }

// attempt is one snapshot that has been proposed. It can succeed only while the table is at its parent,
// and none is made for a version that has an earlier one. So at most one succeeds, whatever answers are lost.
type attempt struct {
	parent     *table
	snapshotID int64
	// manifests are its own, and files those that they name.
	manifests drafts
	files     []iceberg.DataFile
	// isInDoubt is set while it may have succeeded, or may yet.
	isInDoubt bool
	// isUnanswered is set if it has been told neither of success nor of a conflict.
	isUnanswered bool
}

// committer commits one transaction.
type committer struct {
	*transaction
	work     *layer
	attempts []*attempt
	// written has the delete file that was last written for each data file.
	written sync.Map
}

type writtenDeletes struct {
	positions *roaring64.Bitmap
	file      iceberg.DataFile
}

func (t *transaction) Commit(ctx context.Context) error {
	defer t.Rollback()
	t.Release(0)
	t.mu.Lock()
	defer t.mu.Unlock()
	c := &committer{transaction: t, work: t.top()}
	err := t.flush(ctx)
	if err == nil && len(c.work.added)+len(c.work.deleted) > 0 {
		err = c.settle(c.run(ctx))
	}
	if err == nil {
		return nil
	}
	e := pgerror.Error{Code: pgerror.FdwError, Message: "could not commit to the Iceberg table: " + err.Error()}
	if known, ok := errors.AsType[*pgerror.Error](err); ok {
		e = pgerror.Error{Code: known.Code, Message: known.Message, Detail: known.Detail, Hint: known.Hint}
	}
	e.Message, e.Detail = t.source.redact(e.Message), t.source.redact(e.Detail)
	return &e
}

// run returns the attempt that has succeeded, or an error.
func (c *committer) run(ctx context.Context) (_ *attempt, err error) {
	defer catch(&err)
	c.source.writers.committing.Lock()
	defer c.source.writers.committing.Unlock()
	deadline, failures := time.Now().Add(retryTime), 0
	for wait := firstPause / 4; ; wait = min(2*wait, lastPause) {
		now, err := c.source.load(ctx)
		if err == nil {
			if at := slices.IndexFunc(c.attempts, func(a *attempt) bool { return now.SnapshotByID(a.snapshotID) != nil }); at >= 0 {
				return c.attempts[at], nil
			}
			if err := c.dispelDoubts(now); err != nil {
				return nil, err
			} else if time.Now().After(deadline) {
				return nil, errConflict("Other writers of the Iceberg table have come first %d times.", len(c.attempts))
			}
			a, change, failure := c.prepare(ctx, now)
			if failure != nil {
				return nil, failure
			} else if err = c.source.commit(ctx, now, change); err == nil {
				return a, nil
			} else if errors.Is(err, errRefused) {
				a.isInDoubt = false
				return nil, err
			}
			a.isUnanswered = !errors.Is(err, icetable.ErrCommitFailed)
		}
		if !errors.Is(err, icetable.ErrCommitFailed) {
			if failures++; failures == maxFailures {
				return nil, err
			}
		}
		if err := pause(ctx, wait/2+rand.N(wait)); err != nil {
			return nil, err
		}
	}
}

// dispelDoubts notes the attempts that can no longer succeed, since the table has left their parent without them.
// It fails if one may be among the snapshots that have expired, or that the catalog leaves out.
func (c *committer) dispelDoubts(now *table) error {
	for _, a := range c.attempts {
		if !a.isInDoubt || now.hasRowsOf(a.parent) {
			continue
		} else if a.isUnanswered && !now.showsAllSince(a.parent) {
			return errors.New("its answer was lost, and the table does not show all the snapshots that have followed")
		}
		a.isInDoubt = false
	}
	return nil
}

// settle keeps the files that a snapshot names or may name, and removes the manifests of the other attempts.
func (c *committer) settle(succeeded *attempt, err error) error {
	for _, a := range c.attempts {
		if a != succeeded && (succeeded != nil || !a.isInDoubt) {
			a.manifests.remove()
			continue
		}
		for _, f := range a.files {
			c.drafts.keep(f.FilePath())
		}
		if err != nil && !pgerror.Is(err, resolutionUnknown) {
			err = pgerror.New(resolutionUnknown, "could not learn whether the commit to the Iceberg table has succeeded: %v", err).
				WithHint("Look at the table's rows before you repeat the transaction.")
		}
	}
	return err
}

// prepare writes a snapshot that follows a version of the table.
func (c *committer) prepare(ctx context.Context, now *table) (_ *attempt, change icetable.TableCommit, err error) {
	switch {
	case now.readOnly != nil:
		return nil, change, now.readOnly
	case now.TableUUID() != c.inserter.TableUUID():
		return nil, change, errReplaced()
	case c.isolation == "serializable" && c.pinned != nil && !now.hasRowsOf(c.pinned):
		return nil, change, errConflict("Another transaction has changed the Iceberg table that this one read.")
	}
	targets, err := c.locate(ctx, now)
	if err != nil {
		return nil, change, err
	}
	deletes, err := c.writeDeletes(ctx, now, targets)
	if err != nil {
		return nil, change, err
	}
	a := &attempt{parent: now}
	c.attempts = append(c.attempts, a)
	for _, f := range c.work.added {
		a.files = append(a.files, f.DataFile)
	}
	staged := a.manifests.libraryTable(ctx, now, now.Metadata).NewTransaction()
	if err := staged.NewRowDelta(nil).AddRows(a.files...).AddDeletes(deletes...).Commit(ctx); err != nil {
		return nil, change, err
	}
	next, err := staged.StagedTable()
	if err != nil {
		return nil, change, err
	} else if change, err = staged.TableCommit(); err != nil {
		return nil, change, err
	}
	a.snapshotID, a.files, a.isInDoubt = next.CurrentSnapshot().SnapshotID, append(a.files, deletes...), true
	return a, change, nil
}

func (c *committer) writeDeletes(ctx context.Context, now *table, targets []deletion) ([]iceberg.DataFile, error) {
	files := make([]iceberg.DataFile, len(targets))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	for i, target := range targets {
		if before, ok := c.written.Load(target.FilePath()); ok && before.(writtenDeletes).positions.Equals(target.positions) {
			files[i] = before.(writtenDeletes).file
			continue
		}
		group.Go(func() (err error) {
			if files[i], err = now.writePositions(ctx, target.file, target.positions, &c.drafts); err == nil {
				c.written.Store(target.FilePath(), writtenDeletes{target.positions, files[i]})
			}
			return err
		})
	}
	return files, group.Wait()
}
