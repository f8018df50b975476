package jsonfn

import (
	"pimento/sql/function"
	"pimento/sql/json"
	"pimento/sql/types"
)

func init() {
	for _, c := range allContainers() {
		for _, args := range [][]*types.Type{nil, {types.Any}} {
			d := &function.Def{Name: c.constructorName(), Args: args, Variadic: args != nil, Result: c.Format,
				Volatility: function.Stable, Kernel: eachRow(c.construct)}
			if c.suffix() == "" {
				function.Register(d)
			} else {
				function.Internal(d)
			}
		}
	}
	for _, t := range formats {
		function.Register(
			define(t.Name+"_object", t, eachRow(objectFromTexts), texts),
			define(t.Name+"_object", t, eachRow(objectFromTexts), texts, texts))
	}
}

func (c Container) constructorName() string {
	return c.Format.Name + "_build_" + c.Kind.String() + c.suffix()
}

// Constructor returns the function that makes c of some number of arguments. An object's are keys and values in turn.
func (c Container) Constructor(args int) *function.Def {
	if args == 0 {
		return function.Find(c.constructorName())
	}
	return function.Find(c.constructorName(), types.Any)
}

type construction struct {
	assembler
	encoders encoderList
}

func (c Container) construct(s *construction, call *function.Call, row int) (err error) {
	if c.Kind == json.Object && len(call.Args)%2 != 0 {
		return errInvalid("argument list must have even number of elements").
			WithHint("The arguments of %s() must consist of alternating keys and values.", c.constructorName())
	}
	s.begin(c)
	var key, value []byte
	for i, e := range s.encoders.of(call) {
		switch arg := call.Args[i]; {
		case c.Kind == json.Array || i%2 == 1:
			if value, err = e.encode(c.Format, arg, row); err == nil {
				err = s.add(key, value)
			}
		case !arg.IsNull(row):
			key, err = e.key(arg, row)
		case c.Format == jsonb:
			err = errInvalid("argument %d: key must not be null", i+1)
		default:
			err = errNullKey()
		}
		if err != nil {
			return err
		}
	}
	return s.finish(call.Out)
}

type textPairs struct {
	assembler
	arrays  [2]types.ArrayValue
	encoder *encoder
}

// objectFromTexts takes an array of keys and one of values, or one array that has them in turn.
func objectFromTexts(s *textPairs, c *function.Call, row int) error {
	for i, arg := range c.Args {
		s.arrays[i].Decode(texts, arg.Bytes(row))
	}
	keys, values, stride := &s.arrays[0], &s.arrays[len(c.Args)-1], 3-len(c.Args)
	switch dims := len(keys.Dims); {
	case dims > stride || dims != len(values.Dims):
		return errTooManyDimensions()
	case keys.Elements.Len() != values.Elements.Len():
		return errSubscripts("mismatched array dimensions")
	case dims == 2 && keys.Dims[1].Length != 2:
		return errSubscripts("array must have two columns")
	case keys.Elements.Len()%stride != 0:
		return errSubscripts("array must have even number of elements")
	}
	if s.encoder == nil {
		s.encoder = newEncoder(c.Env, text)
	}
	s.begin(Container{Format: c.Result, Kind: json.Object})
	for i := 0; i < keys.Elements.Len(); i += stride {
		if keys.Elements.IsNull(i) {
			return errNullKey()
		}
		value, err := s.encoder.encode(c.Result, &values.Elements, i+stride-1)
		if err == nil {
			err = s.add(keys.Elements.Bytes(i), value)
		}
		if err != nil {
			return err
		}
	}
	return s.finish(c.Out)
}
