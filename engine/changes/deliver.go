package changes

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"pimento/catalog/source"
	"pimento/engine/parallel"
)

const (
	// outboxInterval is how often the outbox is looked at.
	outboxInterval = 20 * time.Millisecond
	// roundTripTime bounds one delivery, with the wait for the one before it to come back.
	roundTripTime = 10 * time.Minute
)

// deliver sends the outbox to the source until the stream is closed.
func (st *stream) deliver(to source.Receiver) {
	for wait := outboxInterval; ; {
		var seats []*Seat
		if st.await(st.ctx, func() bool {
			seats = slices.DeleteFunc(slices.Clone(st.seats), func(s *Seat) bool { return s.WritesBack == "" })
			return len(seats) > 0
		}) != nil {
			return
		}
		err := st.deliverPending(to, seats)
		if wait = min(max(2*wait, firstRetry), lastRetry); err == nil {
			wait = outboxInterval
		}
		st.mu.Lock()
		isNews := err != nil && st.ctx.Err() == nil && (st.refusal == nil || st.refusal.Error() != err.Error())
		st.refusal = err
		st.mu.Unlock()
		if isNews {
			seats[0].Log.Error().Str("error", seats[0].Explain(err).Error()).Msg("could not write back to a source")
		}
		if !parallel.Sleep(st.ctx, wait) {
			return
		}
	}
}

// pending returns the writes to some seats' copies, in the order in which they were made, and as of one moment.
func (st *stream) pending(seats []*Seat) ([]pendingWrite, error) {
	names := make([]string, len(seats))
	for i, s := range seats {
		names[i] = s.WritesBack
	}
	slices.Sort(names) // an edit of the pod gives a dataset two seats for a moment
	t := st.hub.stores.BeginMaintenance()
	defer t.Rollback()
	writes, err := readOutbox(st.ctx, t, slices.Compact(names))
	slices.SortFunc(writes, func(a, b pendingWrite) int { return cmp.Compare(a.id, b.id) })
	counts := map[string]int64{}
	for _, w := range writes {
		counts[w.dataset]++
	}
	st.mu.Lock()
	defer st.mu.Unlock()
	for _, s := range seats {
		s.pendingWrites = counts[s.WritesBack]
	}
	return writes, err
}

// deliverPending sends all that is pending as one transaction. It first lets the stream bring back
// whatever the source has taken, be it before a crash or without an answer, so that nothing goes twice.
func (st *stream) deliverPending(to source.Receiver, seats []*Seat) (err error) {
	defer parallel.RecoverInto(&err)
	if writes, err := st.pending(seats); err != nil || writes == nil {
		return err
	}
	ctx, cancel := context.WithTimeout(st.ctx, roundTripTime)
	defer cancel()
	if err := st.await(ctx, func() bool { return st.isConnected && len(st.seatsIn(following)) > 0 }); err != nil {
		return err
	}
	settled, err := to.Settle(ctx)
	if err != nil {
		return err
	}
	st.hurry(1)
	defer st.hurry(-1)
	if err := st.await(ctx, func() bool {
		reached, _ := st.Reached(st.position, settled) // both are the stream's own
		return reached
	}); err != nil {
		return err
	}
	writes, err := st.pending(seats)
	if err != nil || writes == nil {
		return err
	}
	receipt := receiptOf(st.hub.stores.Identity(), writes)
	if err = st.send(ctx, to, seats, writes, receipt); err != nil && isLasting(err) && len(lastOfEach(writes)) < len(writes) {
		err = st.send(ctx, to, seats, lastOfEach(writes), receipt) // a later write may have mended the row that the source refuses
	}
	if err == nil {
		st.update(func() { st.answered = receipt })
	}
	return err
}

func lastOfEach(writes []pendingWrite) []pendingWrite {
	last := map[[2]string]int64{}
	for _, w := range writes {
		last[[2]string{w.dataset, w.key}] = w.id
	}
	return slices.DeleteFunc(slices.Clone(writes), func(w pendingWrite) bool { return last[[2]string{w.dataset, w.key}] != w.id })
}

func (st *stream) send(ctx context.Context, to source.Receiver, seats []*Seat, writes []pendingWrite, receipt string) error {
	rows := make([]source.WrittenRow, len(writes))
	for i, w := range writes {
		rows[i].Table = seats[slices.IndexFunc(seats, func(s *Seat) bool { return s.WritesBack == w.dataset })].source
		if json.Unmarshal([]byte(w.key), &rows[i].Key) != nil || w.row != "" && json.Unmarshal([]byte(w.row), &rows[i].Row) != nil {
			return errMalformed(w)
		}
	}
	return to.Receive(ctx, rows, receipt, func(ticket string) error { return st.recordDelivery(delivery{ticket, receipt}) })
}
