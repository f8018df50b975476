package system

import (
	"pimento/catalog"
	"pimento/sql/function"
	"pimento/sql/types"
)

// sequenceColumns names, in order, the columns for a sequence's type, start, increment, bounds, cycle and cache.
func sequenceColumns(dataType, start, increment, least, greatest, cycle, cache string) columns {
	return columns{
		dataType:  func(r class) any { return r.Sequence.Type.OID },
		start:     func(r class) any { return r.Sequence.Start },
		increment: func(r class) any { return r.Sequence.Increment },
		least:     func(r class) any { return r.Sequence.Min },
		greatest:  func(r class) any { return r.Sequence.Max },
		cycle:     func(r class) any { return r.Sequence.Cycle },
		cache:     func(r class) any { return r.Sequence.Cache },
	}
}

func init() {
	define("pg_sequence", overClasses(classesThat(isSequence), classKeys{oid: "seqrelid"}, size{0, 0.5}, columns{"seqrelid": classOID},
		sequenceColumns("seqtypid", "seqstart", "seqincrement", "seqmin", "seqmax", "seqcycle", "seqcache")))
	own := func(c *Context, r class) []class { return optional(r, isSequence(r) && !c.isOthers(r.Schema)) }
	define("pg_sequences", overClasses(own, classKeys{name: "sequencename", schema: "schemaname"}, size{0, 0.5},
		sequenceColumns("data_type", "start_value", "increment_by", "min_value", "max_value", "cycle", "cache_size"), columns{
			"schemaname":    classSchema,
			"sequencename":  className,
			"sequenceowner": classOwnerName,
			"last_value":    func(c *Context, r class) any { return choose(c.mayReadSequence(r), c.lastValue(r), nil) },
		}))
	Declare("pg_sequence_last_value", types.Int8, func(c *Context, args Args) any {
		switch r, found := c.class(args.OID(0)); {
		case !found:
			return noRelationWithOID(args.OID(0))
		case r.Sequence == nil:
			return catalog.NotSequence(r.name())
		case !c.mayReadSequence(r):
			return catalog.Denied("sequence", r.Name)
		default:
			return c.lastValue(r)
		}
	}, types.Regclass).Volatility = function.Volatile
}

func (c *Context) mayReadSequence(r class) bool {
	return c.Actor().Has(&r.Ownership, catalog.SequenceACL, catalog.Select|catalog.Usage)
}

func (c *Context) lastValue(r class) any {
	position := c.Session.SequencePosition(r.OID)
	return choose[any](position.Called, position.Last, nil)
}
