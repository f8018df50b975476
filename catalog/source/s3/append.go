package s3

import (
	"context"
	"errors"
	"slices"
	"strings"

	"pimento/catalog/source"
	"pimento/catalog/source/files"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// appendIfNew makes one transaction of an object's rows, unless the copy has them.
func (f *follower) appendIfNew(ctx context.Context, object listed) error {
	if _, isHeld := f.ledger.entries[object.Name]; isHeld {
		return nil
	}
	var refusal error
	err := f.read(ctx, object.Object, func(change *source.Change) error {
		refusal = f.sink.Change(change)
		return refusal
	})
	if _, isSinks := errors.AsType[*source.TableError](err); refusal != nil || isSinks {
		return err
	} else if err != nil {
		return f.explainFailure(ctx, object.Object, err)
	}
	f.ledger.note(object.Object, false)
	return f.commit(object.modified)
}

func (f *follower) read(ctx context.Context, object files.Object, pass func(*source.Change) error) error {
	one := f.prefix.Of(object)
	describe := func() error {
		described, err := f.describeWith(ctx, object)
		if err != nil {
			return err
		}
		return f.report(described, false)
	}
	if f.known == nil {
		if err := describe(); err != nil {
			return err
		}
	}
	exceeds, err := one.Exceeds(ctx, f.known)
	if exceeds {
		err = describe()
	}
	if err != nil {
		return err
	}
	plan, err := one.Plan(ctx, &source.Request{Env: types.DefaultEnv(), Columns: f.table.Columns})
	change := &source.Change{Operation: source.Insert, New: make([]vector.Value, len(f.table.Columns))}
	for split := 0; err == nil && split < plan.Splits; split++ {
		err = plan.Read(ctx, split, func(batch *vector.Batch) error {
			for row := range batch.Rows {
				for i, column := range batch.Columns {
					change.New[i] = column.Get(row)
				}
				if err := pass(change); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return err
}

// describeWith returns the columns of a sample of the copy's objects and some more. From those a format of text also learns how dates and numbers are written.
func (f *follower) describeWith(ctx context.Context, more ...files.Object) ([]source.Column, error) {
	schema, err := f.prefix.Of(append(f.ledger.sample(), more...)...).Describe(ctx)
	if err != nil {
		return nil, err
	}
	return schema.Columns, nil
}

// report tells the sink of the columns that are not followed, and with retypes of the other types of those that are.
func (f *follower) report(described []source.Column, retypes bool) error {
	columns, names := slices.Clone(f.table.Columns), make([]string, len(described))
	for i, column := range described {
		names[i] = column.Name
	}
	for i, column := range columns {
		if at := files.FindColumn(names, column.Name); at >= 0 && retypes {
			columns[i].Type, columns[i].Mod = described[at].Type, described[at].Mod
		}
	}
	for _, at := range files.Unmatched(names, columns) {
		columns = append(columns, described[at])
	}
	f.known = columns
	return f.sink.Columns(0, columns)
}

// explainFailure tells an object that cannot be read, which stops the table, from a fault of the link or the moment.
func (f *follower) explainFailure(ctx context.Context, object files.Object, failure error) error {
	if now, err := f.prefix.store.find(ctx, object.Name); err != nil || now == nil || now.Object != object {
		return failure
	}
	if f.prefix.retypes {
		if described, err := f.describeWith(ctx, object); err == nil {
			if err := f.report(described, true); err != nil {
				return err
			}
		}
	}
	stop := *pgerror.From(failure)
	stop.Message = "could not append an object: " + stop.Message
	stop.Hint = strings.TrimSpace(stop.Hint + " If the object is at fault, overwrite or remove it.")
	return &source.TableError{Err: &stop}
}
