package s3

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"pimento/catalog/source"
	"pimento/catalog/source/files"
	"pimento/sql/pgerror"
)

// stream is the new objects of a prefix. It serves one table, for which Snapshot and Follow never run at once.
type stream struct {
	prefix *prefix
	ledger ledger
	// unreported has the columns of the last snapshot's objects, until Follow has told of them.
	unreported []source.Column
	// applied has the messages that have yet to be deleted.
	applied []types.Message
}

// Check asks nothing of the servers, as Follow does so all the time.
func (st *stream) Check(_ context.Context, table source.Followed) (string, error) {
	st.prefix.followed.Store(&table.Columns)
	return "", nil
}

func (st *stream) Snapshot(ctx context.Context, _ []source.Followed) (*source.Snapshot, error) {
	objects, err := st.prefix.Files(ctx)
	if err != nil {
		return nil, err
	}
	st.ledger.reset(objects, st.ledger.nextStamp())
	snapshot := &source.Snapshot{Position: st.ledger.position.text()}
	if st.unreported = nil; objects == nil {
		return snapshot, nil
	}
	fixed := st.prefix.Of(objects...)
	schema, err := fixed.Describe(ctx) // some may have come since the table was defined
	if err != nil {
		return nil, err
	}
	st.unreported, snapshot.Tables = schema.Columns, []source.Source{fixed}
	return snapshot, nil
}

// Reached also takes an object's URL for wanted.
func (st *stream) Reached(have, wanted source.Position) (bool, error) {
	had, _ := parsePosition(have)
	if path, isURL := strings.CutPrefix(string(wanted), "s3://"); isURL && strings.HasPrefix(path, st.prefix.store.start) {
		return st.ledger.hadAt(path, had.stamp), nil
	} else if want, ok := parsePosition(wanted); ok {
		return had.stamp >= want.stamp, nil
	}
	return false, pgerror.New(pgerror.InvalidParameterValue, `"%s" is not an object of the dataset`, wanted).
		WithHint("Give a URL that starts with s3://%s.", st.prefix.store.start)
}

func (*stream) Close(bool) error { return nil }

// choose returns those of some objects that belong to the dataset, in their order.
func (st *stream) choose(ctx context.Context, candidates []listed) ([]listed, error) {
	objects := objectsOf(candidates)
	if st.ledger.first.Name != "" { // whether a note is taken for data depends on what else there is
		objects = append(objects, st.ledger.first)
	}
	chosen, err := st.prefix.Of(objects...).Files(ctx)
	if err != nil {
		return nil, &source.TableError{Err: err}
	}
	isChosen := make(map[files.Object]bool, len(chosen))
	for _, object := range chosen {
		isChosen[object] = true
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(c listed) bool { return !isChosen[c.Object] }), nil
}

// restore fills the ledger from a listing, unless it is at a copy's position already.
func (st *stream) restore(text source.Position, chosen []listed) error {
	if st.ledger.position.text() == text {
		return nil
	}
	if p, ok := parsePosition(text); ok {
		if held, ok := p.among(objectsOf(chosen)); ok {
			st.ledger.reset(held, p.stamp)
			return nil
		}
	}
	return errReload("objects under s3://%s have been overwritten, removed or missed since the copy was last followed", st.prefix.store.start)
}

func errReload(format string, args ...any) error {
	return &source.TableError{Err: source.Reload(pgerror.New(pgerror.ObjectNotInPrerequisiteState, format, args...))}
}
