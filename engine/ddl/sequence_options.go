package ddl

import (
	"math"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/bind"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// sequenceTypes has the greatest value of each type that a sequence may have.
var sequenceTypes = map[*types.Type]int64{types.Int2: math.MaxInt16, types.Int4: math.MaxInt32, types.Int8: math.MaxInt64}

// sequenceOptions is the options of one statement, by name. Their nodes are shared between runs.
type sequenceOptions map[string]*pg_query.DefElem

// number stores an option's value, if it is given with one, or else fallback if that is due.
func (o sequenceOptions) number(name string, into *int64, fallback int64, isDue bool) error {
	if option := o[name]; option.GetArg() != nil {
		value, err := types.Int8.Parse(nil, OptionText(option), types.NoMod)
		if err != nil {
			return err
		}
		*into = value.Int()
	} else if option != nil || isDue {
		*into = fallback
	}
	return nil
}

// configure applies options, and the type as unless that is nil. Its defaults and checks are PostgreSQL's, in its order.
func (s *sequenceDraft) configure(o sequenceOptions, as *types.Type) (err error) {
	if option := o["sequence_name"]; option != nil {
		return pgerror.New(pgerror.SyntaxError, "invalid sequence option SEQUENCE NAME").At(option.Location)
	}
	if option := o["as"]; option != nil {
		if as, _, err = bind.TypeName(s.Env, option.Arg.GetTypeName()); err != nil {
			return err
		}
	}
	isNew, wasAscending := s.Counter == 0, s.Increment > 0
	position := s.position()
	// A bound that was its type's follows the type.
	followsMin := as != nil && !isNew && s.Min == -sequenceTypes[s.Type]-1
	followsMax := as != nil && !isNew && s.Max == sequenceTypes[s.Type]
	if err := s.setType(as); err != nil {
		return err
	}
	if err := o.number("increment", &s.Increment, 1, isNew); err != nil {
		return err
	} else if s.Increment == 0 {
		return invalidValue("INCREMENT must not be zero")
	}
	if option := o["cycle"]; option != nil {
		s.Cycle = option.Arg.GetBoolean().GetBoolval()
	}
	if err := s.setBounds(o, isNew, followsMin, followsMax); err != nil {
		return err
	}
	if err := s.setWithinBounds(o, "start", "START", &s.Start, s.firstValue(), isNew); err != nil {
		return err
	}
	if err := s.setWithinBounds(o, "restart", "RESTART", &position.Last, s.Start, isNew); err != nil {
		return err
	}
	if err := o.number("cache", &s.Cache, 1, isNew); err != nil {
		return err
	} else if s.Cache <= 0 {
		return invalidValue("CACHE (%d) must be greater than zero", s.Cache)
	}
	if restarts := isNew || o["restart"] != nil; restarts || wasAscending != (s.Increment > 0) {
		return s.moveTo(catalog.Position{Last: position.Last, Called: position.Called && !restarts})
	}
	return nil
}

func (s *sequenceDraft) setType(as *types.Type) error {
	switch _, ok := sequenceTypes[as]; {
	case ok:
		s.Type = as
	case as != nil && s.Owner.Identity:
		return invalidValue("identity column type must be smallint, integer, or bigint")
	case as != nil:
		return invalidValue("sequence type must be smallint, integer, or bigint")
	}
	return nil
}

func (s *sequenceDraft) setBounds(o sequenceOptions, isNew, followsMin, followsMax bool) error {
	greatest := sequenceTypes[s.Type]
	set := func(option, word string, bound *int64, usual int64, isDue bool) error {
		err := o.number(option, bound, usual, isDue)
		if err == nil && (*bound > greatest || *bound < -greatest-1) {
			return invalidValue("%s (%d) is out of range for sequence data type %s", word, *bound, s.Type)
		}
		return err
	}
	usualMin, usualMax := int64(1), int64(-1)
	if s.Increment > 0 || followsMax {
		usualMax = greatest
	}
	if s.Increment < 0 || followsMin {
		usualMin = -greatest - 1
	}
	if err := set("maxvalue", "MAXVALUE", &s.Max, usualMax, isNew || followsMax); err != nil {
		return err
	}
	if err := set("minvalue", "MINVALUE", &s.Min, usualMin, isNew || followsMin); err != nil {
		return err
	}
	if s.Min >= s.Max {
		return invalidValue("MINVALUE (%d) must be less than MAXVALUE (%d)", s.Min, s.Max)
	}
	return nil
}

func (s *sequenceDraft) firstValue() int64 {
	if s.Increment > 0 {
		return s.Min
	}
	return s.Max
}

func (s *sequenceDraft) setWithinBounds(o sequenceOptions, option, word string, value *int64, usual int64, isDue bool) error {
	switch err := o.number(option, value, usual, isDue); {
	case err != nil:
		return err
	case *value < s.Min:
		return invalidValue("%s value (%d) cannot be less than MINVALUE (%d)", word, *value, s.Min)
	case *value > s.Max:
		return invalidValue("%s value (%d) cannot be greater than MAXVALUE (%d)", word, *value, s.Max)
	}
	return nil
}
