package types

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// The OIDs that every anonymous record type, and its array type, show.
const recordOID, recordArrayOID = 2249, 2287

// Field is a column of a record type.
type Field struct {
	Name string
	Type *Type
	Mod  int32
}

// IsRecord reports whether t is a record type, or the pseudo-type that stands for any.
func (t *Type) IsRecord() bool { return t.Fields != nil || t.OID == recordOID }

// IsAnonymous reports whether t is a record type that no catalog names.
func (t *Type) IsAnonymous() bool { return t.OID == recordOID }

// RecordOf returns the anonymous record type that has some fields.
func RecordOf(fields []Field) *Type {
	return RowType(Type{OID: recordOID, ArrayOID: recordArrayOID, Name: "record", SQLName: "record", Fields: fields})
}

// rowTypes gives all the record types of one name and shape one address, for as long as any is in use.
var rowTypes = struct {
	sync.Mutex
	byShape map[string]weak.Pointer[Type]
}{byShape: map[string]weak.Pointer[Type]{}}

// RowType returns the record type that has the OIDs, names and fields of described.
func RowType(described Type) *Type {
	key := fmt.Appendf(nil, "%d %d %q %q", described.OID, described.ArrayOID, described.Name, described.SQLName)
	for _, f := range described.Fields {
		key = fmt.Appendf(key, " %q %p %d", f.Name, f.Type, f.Mod)
	}
	rowTypes.Lock()
	defer rowTypes.Unlock()
	if t := rowTypes.byShape[string(key)].Value(); t != nil {
		return t
	}
	t := newRecordType(described)
	t.Array = newArrayType(t, t.ArrayOID, "_"+t.Name)
	rowTypes.byShape[string(key)] = weak.Make(t)
	runtime.AddCleanup(t, forgetRowType, string(key))
	return t
}

func forgetRowType(key string) {
	rowTypes.Lock()
	defer rowTypes.Unlock()
	if rowTypes.byShape[key].Value() == nil {
		delete(rowTypes.byShape, key)
	}
}

func newRecordType(described Type) *Type {
	t := &described
	t.Fields, t.Size, t.Kind, t.Category = append([]Field{}, t.Fields...), -1, vector.Bytes, CategoryComposite
	// An untyped literal in a row constructor compares as its text.
	t.Unordered = slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type.Unordered && f.Type != Unknown })
	t.SortForm = t.recordSortForm
	t.Codec = Codec{ParseText: t.parseRecordText, AppendText: t.appendRecordText,
		ParseBinary: t.parseRecordBinary, AppendBinary: t.appendRecordBinary}
	if t.IsAnonymous() {
		t.Category = CategoryPseudo
	}
	return t
}

// anyRecord describes the pseudo-type, whose only value is NULL.
func anyRecord() Type {
	return Type{OID: recordOID, ArrayOID: recordArrayOID, Name: "record", SQLName: "record", Size: -1, Category: CategoryPseudo,
		Kind: vector.Bytes, Codec: outputOnly(func() error {
			return pgerror.New(pgerror.FeatureNotSupported, "input of anonymous composite types is not implemented")
		})}
}

// AppendRecord appends the record of one row of some vectors, which have any shape.
// Each field is a byte that is 0 for NULL, or else 1 and the value.
func AppendRecord(dst []byte, fields []*vector.Vector, row int) []byte {
	for _, v := range fields {
		if v.IsNull(row) {
			dst = append(dst, 0)
		} else {
			dst = appendNested(append(dst, 1), v, row)
		}
	}
	return dst
}

// cutField splits the first field off a record. A record that ends early has NULL in its remaining fields.
func cutField(data []byte, kind vector.Kind) (value, rest []byte, isNull bool) {
	if len(data) == 0 || data[0] == 0 {
		return nil, data[min(len(data), 1):], true
	}
	value, rest = cutNested(data[1:], kind)
	return value, rest, false
}

func pushField(data []byte, kind vector.Kind, out *vector.Vector) (rest []byte) {
	value, rest, isNull := cutField(data, kind)
	if isNull {
		out.PushNull()
	} else {
		pushNested(out, kind, value)
	}
	return rest
}

// DecodeRecord pushes each field of a value of the record type t onto its vector.
func DecodeRecord(t *Type, data []byte, out []*vector.Vector) {
	for i, f := range t.Fields {
		data = pushField(data, f.Type.Kind, out[i])
	}
}

// PushField pushes one field of a value of the record type t.
func (t *Type) PushField(data []byte, field int, out *vector.Vector) {
	for _, f := range t.Fields[:field] {
		_, data, _ = cutField(data, f.Type.Kind)
	}
	pushField(data, t.Fields[field].Type.Kind, out)
}

// NullFields counts the fields of a value of the record type t that are NULL.
func (t *Type) NullFields(data []byte) (count int) {
	for _, f := range t.Fields {
		var isNull bool
		if _, data, isNull = cutField(data, f.Type.Kind); isNull {
			count++
		}
	}
	return count
}

// FieldVectors returns an empty vector for each field of the record type t.
func (t *Type) FieldVectors() []*vector.Vector {
	vectors := make([]*vector.Vector, len(t.Fields))
	for i, f := range t.Fields {
		vectors[i] = vector.New(f.Type.Kind)
	}
	return vectors
}

// recordScratch holds one field at a time.
type recordScratch struct {
	field        vector.Vector
	text, record []byte
}

var recordScratches = sync.Pool{New: func() any { return new(recordScratch) }}

// eachField calls visit with each field of a record in s.field.
func (t *Type) eachField(data []byte, visit func(i int, of *Type, s *recordScratch)) {
	s := recordScratches.Get().(*recordScratch)
	defer recordScratches.Put(s)
	for i, f := range t.Fields {
		s.field.Reset(f.Type.Kind)
		data = pushField(data, f.Type.Kind, &s.field)
		visit(i, f.Type, s)
	}
}

// buildRecord pushes the record whose fields read pushes onto s.field, if end then finds no fault.
func (t *Type) buildRecord(out *vector.Vector, read func(i int, s *recordScratch) error, end func() error) error {
	s := recordScratches.Get().(*recordScratch)
	defer recordScratches.Put(s)
	s.record = s.record[:0]
	for i, f := range t.Fields {
		s.field.Reset(f.Type.Kind)
		if err := read(i, s); err != nil {
			return err
		}
		s.record = AppendRecord(s.record, []*vector.Vector{&s.field}, 0)
	}
	if err := end(); err != nil {
		return err
	}
	out.PushBytes(s.record)
	return nil
}

func (t *Type) recordSortForm(dst, value []byte) []byte {
	t.eachField(value, func(_ int, of *Type, s *recordScratch) { dst = of.appendNestedKey(dst, &s.field, 0) })
	return dst
}

func (t *Type) appendRecordText(env *Env, dst []byte, v *vector.Vector, row int) []byte {
	end := len(dst) + MaxValueBytes
	dst = append(dst, '(')
	t.eachField(v.Bytes(row), func(i int, of *Type, s *recordScratch) {
		if i > 0 {
			dst = append(dst, ',')
		}
		if !s.field.IsNull(0) {
			s.text = of.AppendText(env, s.text[:0], &s.field, 0)
			checkRoom(s.text, end-len(dst))
			dst = appendQuotable(dst, s.text, recordSpecials)
		}
	})
	return append(dst, ')')
}

// recordSpecials are the characters that a field has only in quotes.
const recordSpecials = "\"\\(), \t\n\r\v\f"

// appendQuotable appends a field or a bound.
func appendQuotable(dst, text []byte, specials string) []byte {
	if len(text) > 0 && !bytes.ContainsAny(text, specials) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, c := range text {
		if c == '"' || c == '\\' {
			dst = append(dst, c)
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

func (t *Type) parseRecordText(env *Env, text []byte, _ int32, out *vector.Vector) error {
	malformed := func(detail string) error {
		return pgerror.New(pgerror.InvalidTextRepresentation, `malformed record literal: "%s"`, string(text)).WithDetail("%s", detail)
	}
	rest, ok := bytes.CutPrefix(trimSpace(text), []byte("("))
	if !ok {
		return malformed("Missing left parenthesis.")
	}
	return t.buildRecord(out, func(i int, s *recordScratch) error {
		if i > 0 {
			if rest, ok = bytes.CutPrefix(rest, []byte(",")); !ok {
				return malformed("Too few columns.")
			}
		}
		before := len(rest)
		if s.text, rest = cutQuotable(s.text[:0], rest, ",)"); len(rest) == 0 {
			return malformed("Unexpected end of input.")
		} else if len(rest) == before {
			s.field.PushNull()
			return t.Fields[i].Type.CheckNull(env)
		}
		return t.Fields[i].Type.ParseText(env, s.text, t.Fields[i].Mod, &s.field)
	}, func() error {
		if len(rest) == 0 || rest[0] != ')' {
			return malformed("Too many columns.")
		} else if len(rest) > 1 {
			return malformed("Junk after right parenthesis.")
		}
		return nil
	})
}

// cutQuotable unquotes text up to the one of ends that closes a field or a bound.
func cutQuotable(field, text []byte, ends string) (_, rest []byte) {
	for quoted := false; len(text) > 0 && (quoted || strings.IndexByte(ends, text[0]) < 0); text = text[1:] {
		switch c := text[0]; {
		case len(text) > 1 && (c == '\\' || quoted && c == '"' && text[1] == '"'):
			field, text = append(field, text[1]), text[1:]
		case c == '"':
			quoted = !quoted
		default:
			field = append(field, c)
		}
	}
	return field, text
}

func (t *Type) appendRecordBinary(env *Env, dst []byte, v *vector.Vector, row int) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(t.Fields)))
	t.eachField(v.Bytes(row), func(_ int, of *Type, s *recordScratch) {
		dst = of.appendSized(env, binary.BigEndian.AppendUint32(dst, of.OID), &s.field, 0)
	})
	return dst
}

func (t *Type) parseRecordBinary(env *Env, data []byte, _ int32, out *vector.Vector) error {
	in := binaryInput{data: data}
	if count := in.int32(); int(count) != len(t.Fields) {
		in.fail(pgerror.New(pgerror.DatatypeMismatch, "wrong number of columns: %d, expected %d", count, len(t.Fields)))
	}
	return t.buildRecord(out, func(i int, s *recordScratch) error {
		f := t.Fields[i]
		if oid := uint32(in.int32()); differsAsBuiltin(oid, f.Type) {
			in.fail(pgerror.New(pgerror.DatatypeMismatch, "binary data has type %d (%s) instead of expected %d (%s) in record column %d",
				oid, nameOfOID(oid), f.Type.OID, f.Type, i+1))
		}
		in.push(env, f.Type, f.Mod, &s.field)
		return in.err
	}, in.finish)
}
