package notify

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	"pimento/sql/pgerror"
)

func succeed() error { return nil }

func listen(t *testing.T, h *Hub) (*Listener, chan string) {
	heard := make(chan string, 10)
	l := h.NewListener("d", 1, func(_ int32, m Message) { heard <- m.Payload })
	var p Pending
	p.Listen("c")
	if err := l.Commit(&p, succeed); err != nil {
		t.Fatal(err)
	}
	return l, heard
}

func send(h *Hub, commit func() error, payloads ...string) error {
	var p Pending
	for _, payload := range payloads {
		if err := p.Notify(Message{"c", payload}); err != nil {
			return err
		}
	}
	return h.NewListener("d", 2, nil).Commit(&p, commit)
}

func TestACommitUnderWayHoldsUpLaterOnes(t *testing.T) {
	var h Hub
	l, heard := listen(t, &h)
	l.Resume()
	refused := errors.New("refused")
	err := send(&h, func() error {
		if err := send(&h, func() error { return refused }, "failed"); !errors.Is(err, refused) {
			t.Errorf("got %v", err)
		}
		return send(&h, succeed, "second")
	}, "first")
	if got := <-heard + " " + <-heard; err != nil || got != "first second" {
		t.Errorf("heard %s (%v)", got, err)
	}
}

func TestTheQueueIsBounded(t *testing.T) {
	var h Hub
	l, _ := listen(t, &h)
	var payloads []string
	for i := range 1000 {
		payloads = append(payloads, strconv.Itoa(i)+strings.Repeat("x", 7000))
	}
	var err error
	for err == nil {
		err = send(&h, succeed, payloads...)
	}
	if !pgerror.Is(err, pgerror.ProgramLimitExceeded) || h.Usage() < 0.9 || h.Usage() > 1 {
		t.Errorf("got %v at a usage of %v", err, h.Usage())
	}
	if l.Close(); h.Usage() != 0 {
		t.Errorf("usage is %v without listeners", h.Usage())
	}
}
