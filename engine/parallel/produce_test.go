package parallel

import (
	"errors"
	"runtime"
	"testing"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

const testPieces, batchesPerPiece = 200, 5

type countingProducer struct {
	next  *int64
	piece int64
	fail  func(piece int64) error
}

func (p *countingProducer) Claim() (bool, error) {
	p.piece = *p.next
	*p.next++
	return p.piece < testPieces, nil
}

func (p *countingProducer) Make(emit func(*vector.Batch) error) error {
	batch := vector.NewBatch([]vector.Kind{vector.Int64})
	for i := range int64(batchesPerPiece) {
		runtime.Gosched()
		batch.Reset()
		vector.Push(batch.Columns[0], p.piece*batchesPerPiece+i)
		batch.Rows = 1
		if err := emit(batch); err != nil {
			return err
		}
	}
	return p.fail(p.piece)
}

func produceNumbers(t *testing.T, fail func(piece int64) error) (consumed int64, err error) {
	var next int64
	err = Produce(t.Context(), 6, func() Producer { return &countingProducer{next: &next, fail: fail} },
		func(batch *vector.Batch) error {
			if got := batch.Columns[0].Get(0).Int(); got != consumed {
				t.Errorf("got batch %d in place of %d", got, consumed)
			}
			consumed++
			return nil
		})
	return consumed, err
}

func TestProduceKeepsOrder(t *testing.T) {
	if consumed, err := produceNumbers(t, func(int64) error { return nil }); err != nil || consumed != testPieces*batchesPerPiece {
		t.Fatalf("consumed %d batches, error %v", consumed, err)
	}
}

func TestProduceReturnsTheFirstErrorInOrder(t *testing.T) {
	first := errors.New("first")
	consumed, err := produceNumbers(t, func(piece int64) error {
		switch {
		case piece == 50:
			return first
		case piece > 50:
			return errors.New("later")
		}
		return nil
	})
	if !errors.Is(err, first) || consumed != 51*batchesPerPiece {
		t.Fatalf("consumed %d batches, error %v", consumed, err)
	}
}

func TestProduceTurnsAPanicIntoAnError(t *testing.T) {
	_, err := produceNumbers(t, func(piece int64) error {
		if piece == 20 {
			panic("broken")
		}
		return nil
	})
	if _, panicked := errors.AsType[*PanicError](err); !panicked || !pgerror.Is(err, pgerror.InternalError) {
		t.Fatalf("got %v", err)
	}
}
