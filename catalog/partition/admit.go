package partition

import (
	"slices"

	"pimento/catalog"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// Admit fails unless a partition of some name and bound can join the level.
func (l *Level) Admit(env *types.Env, name string, b *catalog.Bound) error {
	switch {
	case b.IsDefault && l.fallback != None:
		return invalid(`partition "%s" conflicts with existing default partition "%s"`, name, l.Default().Name)
	case b.Modulus > 0:
		return l.admitHash(name, b)
	case l.null != None && slices.ContainsFunc(b.In, isNull):
		return overlap(name, l.Partitions[l.null])
	}
	spans, err := l.spansOf(b)
	for _, s := range spans {
		if err == nil && s.low >= s.high {
			key := l.Table.PartitionKey
			return invalid(`empty range bound specified for partition "%s"`, name).
				WithDetail("Specified lower bound %s is greater than or equal to upper bound %s.", datumList(env, key, b.From), datumList(env, key, b.To))
		} else if others := l.overlapping(s); len(others) > 0 {
			return overlap(name, l.Partitions[others[0].partition])
		}
	}
	return err
}

func (l *Level) admitHash(name string, b *catalog.Bound) error {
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
		return overlap(name, first)
	}
	return nil
}

func invalid(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.InvalidObjectDefinition, format, args...)
}

func overlap(name string, other *catalog.Table) error {
	return invalid(`partition "%s" would overlap partition "%s"`, name, other.Name)
}
