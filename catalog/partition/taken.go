package partition

import (
	"slices"
	"strconv"

	"github.com/benbjohnson/immutable"

	"pimento/catalog"
)

// taken is the bounds of a table's partitions. Unlike a Level it is cheap to add
// to, so creating many partitions does not sort them all each time. It is immutable.
type taken struct {
	// keys is a level without partitions, for its encoding.
	keys *Level
	// spans has the low end of each span under its high end.
	spans *immutable.SortedMap[string, string]
	// fallback is the default partition, or 0.
	fallback catalog.OID
	hasNull  bool
	// modulus is that of every hash partition: 0 if there is none, and -1 if they differ.
	modulus int32
}

func takenOf(c *catalog.Catalog, table *catalog.Table) (*taken, error) {
	summary, err := c.PartitionSummary(table.OID, &taken{keys: &Level{Table: table}, spans: immutable.NewSortedMap[string, string](nil)})
	if err != nil {
		return nil, err
	}
	return summary.(*taken), nil
}

// DefaultOf returns a table's default partition, or nil.
func DefaultOf(c *catalog.Catalog, table *catalog.Table) (*catalog.Table, error) {
	t, err := takenOf(c, table)
	if err != nil {
		return nil, err
	}
	fallback, _ := c.Object(t.fallback).(*catalog.Table)
	return fallback, nil
}

// spansOf gives a hash partition a span for its remainder.
func (t *taken) spansOf(b *catalog.Bound) ([]span, error) {
	if b.Modulus == 0 {
		return t.keys.spansOf(b)
	}
	key := strconv.Itoa(int(b.Remainder)) + "."
	return []span{{low: key, high: past(key)}}, nil
}

// With implements catalog.PartitionSummary.
func (t *taken) With(p *catalog.Table) (catalog.PartitionSummary, error) {
	next, b := *t, p.Bound
	spans, err := t.spansOf(b)
	for _, s := range spans {
		next.spans = next.spans.Set(s.high, s.low)
	}
	if next.hasNull = t.hasNull || slices.ContainsFunc(b.In, isNull); b.IsDefault {
		next.fallback = p.OID
	}
	if next.modulus = b.Modulus; t.modulus != 0 && t.modulus != b.Modulus {
		next.modulus = -1
	}
	return &next, err
}

// surelyFits reports whether a bound is valid and free. If not, the Level decides and explains.
func (t *taken) surelyFits(b *catalog.Bound) bool {
	spans, err := t.spansOf(b)
	if err != nil || b.IsDefault && t.fallback != 0 || t.hasNull && slices.ContainsFunc(b.In, isNull) || t.modulus != 0 && t.modulus != b.Modulus {
		return false
	}
	return !slices.ContainsFunc(spans, func(s span) bool {
		after := t.spans.Iterator()
		after.Seek(s.low + "\x00")
		_, low, found := after.Next()
		return s.low >= s.high || found && low < s.high
	})
}
