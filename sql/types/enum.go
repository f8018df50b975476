package types

import (
	"bytes"
	"encoding/hex"
	"slices"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// EnumLabel is one value of an enum.
//
// A vector holds Key, not Name. Keys compare as bytes in the enum's order and
// never end in a zero byte, so another fits between any two. Adding or renaming
// a label therefore changes no stored row, bound or index.
type EnumLabel struct {
	OID  uint32 `json:"oid"`
	Name string `json:"name"`
	Key  []byte `json:"key"`
	// Order is pg_enum.enumsortorder.
	Order float32 `json:"order"`
}

// CheckUsable fails, as PostgreSQL does, if the transaction that has added the label is still open.
func (l *EnumLabel) CheckUsable(env *Env, typeName string) error {
	if env == nil || !slices.Contains(env.NewLabels, l.OID) {
		return nil
	}
	return pgerror.New(pgerror.UnsafeNewEnumValueUsage, `unsafe use of new value "%s" of enum type %s`, l.Name, typeName).
		WithHint("New enum values must be committed before they can be used.")
}

// Enum is the labels of an enum type, in order. It is immutable.
type Enum []EnumLabel

// Find returns the place of a label, or -1.
func (e Enum) Find(name string) int {
	return slices.IndexFunc(e, func(l EnumLabel) bool { return l.Name == name })
}

// Search returns the place of the first label whose key is at least key, and whether it is that key.
func (e Enum) Search(key []byte) (int, bool) {
	return slices.BinarySearchFunc(e, key, func(l EnumLabel, key []byte) int { return bytes.Compare(l.Key, key) })
}

// Numbered returns labels with the keys and orders of a new enum.
func Numbered(labels []EnumLabel) Enum {
	const base = 254 // leaves out 0x00 and 0xFF, as room before and after
	width := 1
	for room := base; room < len(labels); room *= base {
		width++
	}
	e := Enum(slices.Clone(labels))
	for i := range e {
		e[i].Key, e[i].Order = make([]byte, width), float32(i+1)
		for place, rest := width-1, i; place >= 0; place, rest = place-1, rest/base {
			e[i].Key[place] = byte(rest%base + 1)
		}
	}
	return e
}

// Insert returns e with a label added at a place.
func (e Enum) Insert(place int, oid uint32, name string) Enum {
	e = slices.Insert(slices.Clone(e), place, EnumLabel{OID: oid, Name: name, Order: 1})
	var low, high []byte
	label := &e[place]
	if place > 0 {
		low, label.Order = e[place-1].Key, e[place-1].Order+1
	}
	if place+1 < len(e) {
		high, label.Order = e[place+1].Key, e[place+1].Order-1
	}
	if label.Key = keyBetween(low, high); low != nil && high != nil {
		e.orderBetween(place)
	}
	return e
}

// orderBetween gives a label the mean of its neighbours' orders, and numbers the others anew if floats have none.
func (e Enum) orderBetween(place int) {
	low, high := e[place-1].Order, e[place+1].Order
	if e[place].Order = (low + high) / 2; e[place].Order != low && e[place].Order != high {
		return
	}
	for i := range e {
		if e[i].Order = float32(i); i < place {
			e[i].Order++
		}
	}
	e[place].Order += 0.5
}

// keyBetween returns a short key after low and before high. Nil is no bound.
func keyBetween(low, high []byte) []byte {
	var key []byte
	appending := high == nil
	for i := 0; ; i++ {
		from, to := 0, 256
		if i < len(low) {
			from = int(low[i])
		}
		if high != nil {
			to = int(high[i])
		}
		switch {
		case to-from > 1 && appending: // the commonest change, so it leaves the most room
			return append(key, byte(from+1))
		case to-from > 1:
			return append(key, byte((from+to)/2))
		case to > from:
			high = nil
		}
		key = append(key, byte(from))
	}
}

// Codec returns the external forms of the enum, which are both its labels.
func (e Enum) Codec(typeName string) Codec {
	labels := make(map[string]*EnumLabel, len(e))
	for i := range e {
		labels[e[i].Name] = &e[i]
	}
	parse := func(env *Env, text []byte, _ int32, out *vector.Vector) error {
		label := labels[string(text)]
		if label == nil {
			return pgerror.New(pgerror.InvalidTextRepresentation, `invalid input value for enum %s: "%s"`, typeName, string(text))
		} else if err := label.CheckUsable(env, typeName); err != nil {
			return err
		}
		out.PushBytes(label.Key)
		return nil
	}
	format := func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
		if place, found := e.Search(v.Bytes(row)); found {
			return append(dst, e[place].Name...)
		}
		// A message about a key can show a row that is newer than the statement's catalog.
		return hex.AppendEncode(append(dst, `\x`...), v.Bytes(row))
	}
	receive := func(env *Env, data []byte, mod int32, out *vector.Vector) error {
		if err := CheckText(data); err != nil {
			return err
		}
		return parse(env, data, mod, out)
	}
	return Codec{ParseText: parse, ParseBinary: receive, AppendText: format, AppendBinary: format}
}
