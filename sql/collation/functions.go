package collation

import (
	"bytes"

	"golang.org/x/text/cases"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// These take a string and the name of a collation. They are registered so that stored expressions can name them.
var (
	// Key gives bytes that compare as the string does.
	Key = declare("pimento_collation_key", types.Bytea, newKeyMaker)
	// CaseFunctions stands in for the functions that change case, by their names.
	CaseFunctions = map[string]*function.Def{
		"lower":   declare("pimento_collated_lower", types.Text, caseChanger(cases.Lower, false, false)),
		"upper":   declare("pimento_collated_upper", types.Text, caseChanger(cases.Upper, true, true)),
		"initcap": declare("pimento_collated_initcap", types.Text, caseChanger(cases.Title, true, false)),
	}
)

// Value gives back the string that a Key was made from.
var Value = function.Pure1("pimento_collation_value", types.Bytea, types.Text, func(key []byte) ([]byte, error) {
	return bytes.ToValidUTF8(key[bytes.LastIndexByte(key, 0)+1:], nil), nil
})

func init() { function.Register(Value) }

// transform appends what it makes of a string. It belongs to one worker.
type transform func(dst, s []byte) []byte

func declare(name string, result *types.Type, start func(*Collation) transform) *function.Def {
	type state struct {
		name      string
		transform transform
		buffer    []byte
	}
	d := function.Strict(name, function.Immutable, function.Args(types.Text, types.Text), result, function.EachRow(func(c *function.Call, row int) error {
		s := function.State[state](c)
		if name := c.Args[1].Bytes(row); s.transform == nil || string(name) != s.name {
			collation := Named(string(name))
			if collation == nil {
				return NotFound(string(name))
			}
			s.name, s.transform = collation.Name, start(collation)
		}
		s.buffer = s.transform(s.buffer[:0], c.Args[0].Bytes(row))
		c.Out.PushBytes(s.buffer)
		return c.CheckCancelled(row)
	}))
	function.Register(d)
	return d
}

// NotFound is the error for a name that no collation has.
func NotFound(name string) *pgerror.Error {
	return pgerror.New(pgerror.UndefinedObject, `collation "%s" for encoding "UTF8" does not exist`, name)
}

// newKeyMaker writes the language's sort key with each zero as 00 FF, then 00 00, and then the string, which breaks ties.
func newKeyMaker(c *Collation) transform {
	collator, buffer := collate.New(c.language), &collate.Buffer{}
	return func(dst, s []byte) []byte {
		buffer.Reset()
		for _, b := range collator.Key(buffer, s) {
			if dst = append(dst, b); b == 0 {
				dst = append(dst, 0xFF)
			}
		}
		return append(append(dst, 0, 0), s...)
	}
}

// caseChanger takes whether a word's first letter, and its others, become upper case.
func caseChanger(newCaser func(language.Tag, ...cases.Option) cases.Caser, first, others bool) func(*Collation) transform {
	return func(c *Collation) transform {
		if !c.OnlyASCII {
			caser := newCaser(c.language)
			return func(dst, s []byte) []byte { return append(dst, caser.Bytes(s)...) }
		}
		return func(dst, s []byte) []byte {
			upper := first
			for _, b := range s {
				isLetter := (b|0x20)-'a' < 26
				if isLetter && upper {
					b &^= 0x20
				} else if isLetter {
					b |= 0x20
				}
				if dst, upper = append(dst, b), first; isLetter || b-'0' < 10 {
					upper = others
				}
			}
			return dst
		}
	}
}

// HasOwnCase reports whether letters change case otherwise than under Default.
func (c *Collation) HasOwnCase() bool {
	base, _ := c.language.Base()
	return c.OnlyASCII || c.Provider == ICU || base.String() == "tr" || base.String() == "az"
}
