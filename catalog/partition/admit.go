package partition

import (
	"slices"

	"pimento/catalog"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// Admit fails unless a partition of some name and bound can join a table.
// The error points at what locate gives for one of the bound's datums, or for nil if it concerns the whole bound.
func Admit(c *catalog.Catalog, parent *catalog.Table, env *types.Env, name string, b *catalog.Bound, locate func(*catalog.Datum) int32) error {
	if taken, err := takenOf(c, parent); err != nil || taken.surelyFits(b) {
		return err
	}
	l, err := LevelOf(c, parent)
	if err != nil {
		return err
	}
	switch {
	case b.IsDefault && l.fallback != None:
		return invalid(`partition "%s" conflicts with existing default partition "%s"`, name, l.Partitions[l.fallback].Name).At(locate(nil))
	case b.Modulus > 0:
		return l.admitHash(name, b, locate(nil))
	case b.From != nil:
		return l.admitRange(env, name, b, locate)
	}
	for i, d := range b.In {
		holder := l.null
		if !isNull(d) {
			key, err := l.encode(b.In[i : i+1])
			if err != nil {
				return err
			}
			holder = l.findKey([]byte(key))
		}
		if holder != None && holder != l.fallback {
			return overlap(name, l.Partitions[holder]).At(locate(&b.In[i]))
		}
	}
	return nil
}

func (l *Level) admitRange(env *types.Env, name string, b *catalog.Bound, locate func(*catalog.Datum) int32) error {
	spans, err := l.spansOf(b)
	if err != nil {
		return err
	}
	own, key := spans[0], l.Table.PartitionKey
	if own.low >= own.high {
		return invalid(`empty range bound specified for partition "%s"`, name).At(locate(deciding(b.From, b.To))).
			WithDetail("Specified lower bound %s is greater than or equal to upper bound %s.", datumList(env, key, b.From), datumList(env, key, b.To))
	}
	others := l.overlapping(own)
	if len(others) == 0 {
		return nil
	}
	p, blamed := l.Partitions[others[0].partition], &b.From[0]
	if others[0].low > own.low {
		blamed = deciding(b.To, p.Bound.From)
	} else if others[0].low < own.low {
		blamed = deciding(b.From, p.Bound.From)
	}
	return overlap(name, p).At(locate(blamed))
}

// deciding returns the first of some datums that differs from the others, or else the last.
func deciding(datums, others []catalog.Datum) *catalog.Datum {
	at := 0
	for at < len(datums)-1 && datums[at].Value != nil && slices.Equal(datums[at].Value, others[at].Value) {
		at++
	}
	return &datums[at]
}

func (l *Level) admitHash(name string, b *catalog.Bound, location int32) error {
	const message = "every hash partition modulus must be a factor of the next larger modulus"
	// The neighbours in the order of the bounds are the ones to blame.
	at := slices.IndexFunc(l.Partitions, func(p *catalog.Table) bool {
		return p.Bound.Modulus > b.Modulus || p.Bound.Modulus == b.Modulus && p.Bound.Remainder > b.Remainder
	})
	if at < 0 {
		at = len(l.Partitions)
	}
	if at > 0 && b.Modulus%l.Partitions[at-1].Bound.Modulus != 0 {
		p := l.Partitions[at-1]
		return invalid(message).WithDetail(`The new modulus %d is not divisible by %d, the modulus of existing partition "%s".`, b.Modulus, p.Bound.Modulus, p.Name)
	} else if at < len(l.Partitions) && l.Partitions[at].Bound.Modulus%b.Modulus != 0 {
		p := l.Partitions[at]
		return invalid(message).WithDetail(`The new modulus %d is not a factor of %d, the modulus of existing partition "%s".`, b.Modulus, p.Bound.Modulus, p.Name)
	}
	var first *catalog.Table
	for _, p := range l.Partitions {
		common := min(p.Bound.Modulus, b.Modulus)
		if p.Bound.Remainder%common == b.Remainder%common && (first == nil || p.Bound.Remainder < first.Bound.Remainder) {
			first = p
		}
	}
	if first != nil {
		return overlap(name, first).At(location)
	}
	return nil
}

func invalid(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.InvalidObjectDefinition, format, args...)
}

func overlap(name string, other *catalog.Table) *pgerror.Error {
	return invalid(`partition "%s" would overlap partition "%s"`, name, other.Name)
}
