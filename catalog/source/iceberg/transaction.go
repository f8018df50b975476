package iceberg

import (
	"context"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"pimento/catalog/source"
)

// An address is a data file's place among those that the transaction has scanned, and then a position of so many bits.
const positionBits = 38

// layer is what a transaction has done between two savepoints.
type layer struct {
	// records are the inserted rows that are in no file yet.
	records []arrow.RecordBatch
	added   []*file
	deleted positions
}

// transaction is a source.Transaction on one table.
type transaction struct {
	source    *Source
	isolation string

	// mu guards what follows, against scans that are planned at once.
	mu sync.Mutex
	// pinned is the version that it reads, once it has looked for rows to change, or at all above READ COMMITTED.
	pinned   *table
	tookTurn bool
	// inserter makes files of the layers' records. It is nil until the first write.
	inserter *inserter
	layers   []*layer
	// drafts has every file that it has written. Those that no commit may name are removed at its end.
	drafts drafts

	addressed sync.Mutex
	scanned   []*file
	places    map[string]int
}

// Begin implements source.Writable.
func (s *Source) Begin(isolation string) source.Transaction {
	return &transaction{source: s, isolation: isolation, layers: []*layer{newLayer()}, places: map[string]int{}}
}

func newLayer() *layer { return &layer{deleted: positions{}} }

func (t *transaction) top() *layer { return t.layers[len(t.layers)-1] }

// writer is a Source inside a transaction.
type writer struct {
	*Source
	t *transaction
}

func (t *transaction) Join(s source.Source) source.Writer { return writer{s.(*Source), t} }

func (t *transaction) Mark() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.layers = append(t.layers, newLayer())
	return len(t.layers) - 1
}

func (t *transaction) RollbackTo(mark int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.layers = append(slices.Delete(t.layers, mark, len(t.layers)), newLayer())
}

func (t *transaction) Release(mark int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	mark = min(max(mark, 1), len(t.layers))
	kept := t.layers[mark-1]
	for _, l := range t.layers[mark:] {
		kept.records, kept.added = append(kept.records, l.records...), append(kept.added, l.added...)
		for path, deleted := range l.deleted {
			kept.deleted.of(path).Or(deleted)
		}
	}
	t.layers = slices.Delete(t.layers, mark, len(t.layers))
}

func (t *transaction) Rollback() {
	t.source.writers.endTurn(t)
	t.drafts.remove()
}

// flush writes the rows that are held in memory.
func (t *transaction) flush(ctx context.Context) error {
	for _, l := range t.layers {
		if len(l.records) == 0 {
			continue
		}
		files, err := t.inserter.write(ctx, l.records, &t.drafts)
		if err != nil {
			return err
		}
		l.records, l.added = nil, append(l.added, files...)
	}
	return nil
}

// Plan implements source.Source.
func (w writer) Plan(ctx context.Context, request *source.Request) (*source.Plan, error) {
	version, own, err := w.t.view(ctx, slices.Contains(request.Columns, source.Address))
	if err != nil {
		return nil, err
	}
	return version.plan(ctx, request, own)
}

// view returns what a scan sees, which later writes do not change.
func (t *transaction) view(ctx context.Context, changesRows bool) (version *table, _ *pending, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if changesRows && !t.tookTurn {
		if err := t.source.writers.takeTurn(ctx, t); err != nil {
			return nil, nil, err
		}
		t.tookTurn = true
	}
	if version = t.pinned; version == nil {
		if version, err = t.source.load(ctx); err != nil {
			return nil, nil, err
		} else if changesRows || t.isolation != "read committed" {
			t.pinned = version
		}
	}
	if err := t.flush(ctx); err != nil {
		return nil, nil, err
	}
	own := &pending{deleted: positions{}, addressOf: t.addressOf}
	for _, l := range t.layers {
		own.added = append(own.added, l.added...)
		for path, deleted := range l.deleted {
			own.deleted.of(path).Or(deleted)
		}
	}
	return version, own, nil
}

func (t *transaction) addressOf(f *file) int64 {
	t.addressed.Lock()
	defer t.addressed.Unlock()
	place, ok := t.places[f.FilePath()]
	if !ok {
		place = len(t.scanned)
		t.places[f.FilePath()], t.scanned = place, append(t.scanned, f)
	}
	return int64(place) << positionBits
}

func (t *transaction) fileAt(address int64) *file {
	t.addressed.Lock()
	defer t.addressed.Unlock()
	return t.scanned[address>>positionBits]
}

// scannedFile returns the data file of a path at which rows have been deleted.
func (t *transaction) scannedFile(path string) *file {
	t.addressed.Lock()
	defer t.addressed.Unlock()
	return t.scanned[t.places[path]]
}
