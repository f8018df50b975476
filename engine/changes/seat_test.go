package changes

import (
	"context"
	"testing"

	"pimento/catalog/source"
)

// slowCheck is a stream that does something else in the middle of a check.
type slowCheck struct {
	source.Stream
	meanwhile func()
}

func (s *slowCheck) Check(context.Context, source.Followed) (string, error) {
	s.meanwhile()
	return "", nil
}

func TestSourceKeepsThePositionThatIsBeingChecked(t *testing.T) {
	from := &slowCheck{}
	st := &stream{Stream: from, hub: &Hub{}, changed: make(chan struct{})}
	seat := &Seat{stream: st, state: following, mark: Bookmark{Position: "1"}}
	st.seats = []*Seat{seat}
	s := newSession(st, st.seats)
	checkpointAt := func(position source.Position) {
		if err := s.advance(position); err != nil {
			t.Fatal(err)
		}
		st.update(func() { s.publish(&transaction{parts: make([]part, 1)}, nil, true, true) })
	}
	checkpointAt("2")
	from.meanwhile = func() { checkpointAt("3") }
	if err := seat.Check(t.Context(), &Copy{}); err != nil || s.Durable() != "2" {
		t.Errorf("while position 2 was checked, the source was told of %q (%v)", s.Durable(), err)
	}
	if checkpointAt("4"); s.Durable() != "4" {
		t.Errorf("after the check, the source is told of %q", s.Durable())
	}
}
