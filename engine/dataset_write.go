package engine

import (
	"context"
	"slices"

	"pimento/catalog"
	"pimento/catalog/source"
	"pimento/engine/bulk"
	"pimento/engine/txn"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// awaitCopies follows a commit at a source, which a copy's failure does not undo.
func (s *Session) awaitCopies(remote txn.Remote) {
	defer s.running.Store(s.running.Load())
	ctx, cancel := s.cancellable(context.Background())
	defer cancel(nil)
	if err := remote.AwaitCopies(ctx); err != nil {
		s.notify(pgerror.Warning(pgerror.WarningCode, "the transaction has committed at the source, but a dataset's copy does not have its changes yet").
			WithDetail("%s.", pgerror.From(err).Message))
	}
}

// remoteLoad sends the rows of a COPY to a dataset's source, and takes those that its triggers skip off the count.
type remoteLoad struct {
	ctx   context.Context
	table *source.Table
	mask  string
	count *int64
}

func (x *execution) openRemoteLoad(table *catalog.Table, layout bulk.Layout, count *int64) (bulk.Writer, error) {
	if layout.Options.HasDefaultMarker {
		return nil, pgerror.Unsupported("COPY with DEFAULT into a dataset")
	}
	contents, err := x.view().Contents(table)
	if err != nil {
		return nil, err
	}
	mask := slices.Repeat([]byte{source.Defaulted}, len(table.Columns))
	for _, position := range layout.Positions {
		mask[position] = source.Forced // as COPY does to an identity column
	}
	return &remoteLoad{x.env.Context, contents.(*source.Table), string(mask), count}, nil
}

func (l *remoteLoad) Insert(rows *vector.Batch) error {
	made, _, err := l.table.Write(l.ctx, &source.Write{Operation: source.Insert, Mask: l.mask, New: rows})
	*l.count -= int64(rows.Rows - len(made))
	return err
}

func (*remoteLoad) Finish() error { return nil }
