package changes

import (
	"context"
	"encoding/json"
	"slices"

	"pimento/catalog/source"
)

// A snapshot has the writes that the source has taken, and may be past their receipt, which then never comes.
// So each stream's last delivery is recorded, in the outbox's bookmark, before the source commits it.

// delivery is some writes on their way, with the ticket by which the source tells whether it has them.
type delivery struct {
	Ticket  string `json:"t"`
	Receipt string `json:"r"`
}

// lastDeliveries returns them by their streams' short keys.
func (h *Hub) lastDeliveries() map[string]delivery {
	t, last := h.stores.BeginMaintenance(), map[string]delivery{}
	defer t.Rollback()
	if outbox := outboxOf(t); outbox != nil {
		_ = json.Unmarshal([]byte(h.stores.Bookmark(outbox.OID)), &last) // there is none before the first
	}
	return last
}

func (st *stream) recordDelivery(d delivery) error {
	st.hub.recording.Lock()
	defer st.hub.recording.Unlock()
	last := st.hub.lastDeliveries()
	last[shortName(st.key)] = d
	text, err := json.Marshal(last)
	if err != nil {
		return err
	}
	t := st.hub.stores.BeginMaintenance()
	defer t.Rollback()
	if outbox := outboxOf(t); outbox != nil {
		t.SetBookmark(outbox.OID, string(text))
	}
	return t.Commit()
}

// forgetDelivered precedes a snapshot, and takes out of the outbox the seat's writes that the source has.
func (s *Seat) forgetDelivered(ctx context.Context) error {
	st := s.stream
	if s.WritesBack == "" {
		return nil
	}
	last := st.hub.lastDeliveries()[shortName(st.key)]
	t := &transaction{local: st.hub.stores.BeginMaintenance()}
	defer t.rollback()
	writes, err := readOutbox(ctx, t.local, []string{s.WritesBack})
	if err != nil {
		return err
	}
	sent := idsOf(st.hub.stores.Identity(), last.Receipt)
	var ids []int64
	for _, w := range writes {
		if _, wasSent := slices.BinarySearch(sent, w.id); wasSent {
			ids = append(ids, w.id)
		}
	}
	if ids == nil {
		return nil
	} else if isTaken, err := st.hasTaken(ctx, last); err != nil || !isTaken {
		return err
	} else if err := t.removeWrites(ctx, ids); err != nil {
		return err
	} else if err := t.local.EndStatement(ctx); err != nil {
		return err
	}
	return t.local.Commit()
}

func (st *stream) hasTaken(ctx context.Context, d delivery) (bool, error) {
	st.mu.Lock()
	wasAnswered := st.answered == d.Receipt
	if st.mu.Unlock(); wasAnswered {
		return true, nil
	}
	return st.Stream.(source.Receiver).HasTaken(ctx, d.Ticket)
}
