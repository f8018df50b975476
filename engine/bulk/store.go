package bulk

import (
	"context"
	"errors"
	"io"

	"pimento/catalog/source/files"
	"pimento/sql/pgerror"
)

// fromStore loads the objects that a URL names, such as s3://bucket/*.csv.
func (l *Load) fromStore(scheme, location string) (rows int64, err error) {
	ctx := l.Env.Context
	store, err := files.FindStore(scheme)(location)
	if err != nil {
		return 0, pgerror.New(pgerror.InvalidParameterValue, "%v", err)
	}
	defer store.Close()
	objects, err := files.Match(ctx, store, location)
	if err != nil {
		return 0, storeError(ctx, err)
	}
	for _, object := range objects {
		l.progress.TotalBytes += object.Size
	}
	return l.from(func(read func(io.Reader) error) error {
		for _, object := range objects {
			if err := readObject(ctx, store, object, read); err != nil {
				e := *pgerror.From(err)
				return e.Within(`file "` + scheme + "://" + object.Name + `"`)
			}
		}
		return nil
	})
}

func readObject(ctx context.Context, store files.Store, object files.Object, read func(io.Reader) error) error {
	body, err := store.Open(ctx, object)
	if err != nil {
		return storeError(ctx, err)
	}
	defer func() { _ = body.Close() }() // it was only read
	return readCopyFile(object.Name, objectReader{ctx, body}, read)
}

type objectReader struct {
	ctx  context.Context
	body io.Reader
}

func (r objectReader) Read(p []byte) (int, error) {
	n, err := r.body.Read(p)
	return n, storeError(r.ctx, err)
}

// storeError gives a store's failure a SQLSTATE.
func storeError(ctx context.Context, err error) error {
	if err == nil || err == io.EOF {
		return err
	} else if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if _, isKnown := errors.AsType[*pgerror.Error](err); isKnown {
		return err
	}
	return pgerror.New(pgerror.IOError, "%v", err)
}
