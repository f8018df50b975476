package json

import (
	"bytes"
	"slices"

	"pimento/sql/decimal"
	"pimento/sql/pgerror"
)

// The limits on a document.
const (
	// MaxDepth is how many arrays and objects may lie one inside another.
	MaxDepth = 4096
	// MaxBytes is the size of the largest jsonb value, as in PostgreSQL.
	MaxBytes = 1<<28 - 1
)

// ErrTooDeep reports nesting beyond MaxDepth.
func ErrTooDeep() error {
	return pgerror.New(pgerror.StatementTooComplex, "stack depth limit exceeded").
		WithDetail("JSON may nest %d levels deep.", MaxDepth)
}

// Builder makes a Value from its parts, in the order of its text. An object's
// keys may come in any order, and the last of equal ones wins. The zero
// Builder is ready, and one that is Reset allocates nothing more.
type Builder struct {
	data []byte
	ends []int // in data, of the parts of the open containers
	open []container
	err  error

	order     []int
	unescaped []byte
	scratch   []byte
}

type container struct {
	tag             byte
	start, firstEnd int
}

// Reset starts a new document, and reuses the last one's memory.
func (b *Builder) Reset() {
	b.data, b.ends, b.open, b.err = b.data[:0], b.ends[:0], b.open[:0], nil
}

// Finish returns the document, which is valid until Reset, or the first limit that it broke.
func (b *Builder) Finish() (Value, error) { return b.data, b.err }

func (b *Builder) endPart() {
	if len(b.data) > MaxBytes {
		b.fail(pgerror.New(pgerror.ProgramLimitExceeded, "total size of jsonb elements exceeds the maximum of %d bytes", MaxBytes))
	}
	if b.err != nil {
		b.data, b.ends = b.data[:0], b.ends[:0]
	}
	b.ends = append(b.ends, len(b.data))
}

func (b *Builder) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

// Key adds the key of the next value. It does nothing in an array, so that one loop copies both containers.
func (b *Builder) Key(key []byte) {
	if b.open[len(b.open)-1].tag == tagObject {
		b.data = append(b.data, key...)
		b.endPart()
	}
}

// Value adds a whole value.
func (b *Builder) Value(v Value) {
	if deeperThan(v, MaxDepth-len(b.open)) {
		b.fail(ErrTooDeep())
	}
	b.data = append(b.data, v...)
	b.endPart()
}

func deeperThan(v Value, depth int) bool {
	const leastPerLevel = 2 // a tag and a count
	if v.Kind().IsScalar() || len(v) <= depth*leastPerLevel {
		return false
	}
	if depth <= 0 {
		return true
	}
	for i := range v.Len() {
		if deeperThan(v.At(i), depth-1) {
			return true
		}
	}
	return false
}

// String adds a string.
func (b *Builder) String(text []byte) {
	b.data = append(append(b.data, tagString), text...)
	b.endPart()
}

// Number adds a number, given in JSON's syntax.
func (b *Builder) Number(text []byte) {
	const maxPlainBytes = decimal.MaxScale // no number this short breaks a limit of numeric
	b.data = append(b.data, tagNumber)
	switch {
	case b.err != nil:
	case len(text) > maxPlainBytes || slices.ContainsFunc(text, func(c byte) bool { return c > '9' }):
		if n, err := decimal.Parse(string(text)); err != nil {
			b.fail(err)
		} else {
			b.data = n.AppendText(b.data)
		}
	case text[0] == '-' && len(bytes.TrimLeft(text, "-0.")) == 0:
		b.data = append(b.data, text[1:]...)
	default:
		b.data = append(b.data, text...)
	}
	b.endPart()
}

// Begin opens an Array or an Object.
func (b *Builder) Begin(kind Kind) {
	tag := byte(tagArray)
	if kind == Object {
		tag = tagObject
	}
	if len(b.open) >= MaxDepth {
		b.fail(ErrTooDeep())
	}
	b.open = append(b.open, container{tag: tag, start: len(b.data), firstEnd: len(b.ends)})
}

// End closes the innermost container.
func (b *Builder) End() {
	c := b.open[len(b.open)-1]
	b.open = b.open[:len(b.open)-1]
	if b.err != nil {
		return
	}
	count := len(b.ends) - c.firstEnd
	if c.tag == tagObject {
		count = b.sortMembers(c)
	}
	ends, size, width := b.ends[c.firstEnd:], len(b.data)-c.start, 4
	if size < 1<<8 {
		width = 1
	} else if size < 1<<16 {
		width = 2
	}
	headerSize := 1 + (1+len(ends))*width
	b.data = slices.Grow(b.data, headerSize)[:len(b.data)+headerSize]
	copy(b.data[c.start+headerSize:], b.data[c.start:])
	header := appendWord(append(b.data[:c.start], c.tag|byte(width)), count, width)
	for _, end := range ends {
		header = appendWord(header, end-c.start, width)
	}
	b.ends = b.ends[:c.firstEnd]
	b.endPart()
}

func appendWord(dst []byte, word, width int) []byte {
	for range width {
		dst, word = append(dst, byte(word)), word>>8
	}
	return dst
}

// sortMembers puts an object's members in order, drops those that a later one
// replaces, and returns how many are left.
func (b *Builder) sortMembers(c container) int {
	ends := b.ends[c.firstEnd:]
	start := func(member int) int {
		if member == 0 {
			return c.start
		}
		return ends[2*member-1]
	}
	key := func(member int) []byte { return b.data[start(member):ends[2*member]] }
	count, sorted := len(ends)/2, true
	for i := 1; i < count && sorted; i++ {
		sorted = compareKeys(key(i-1), key(i)) < 0
	}
	if sorted {
		return count
	}
	b.order = b.order[:0]
	for i := range count {
		b.order = append(b.order, i)
	}
	slices.SortFunc(b.order, func(i, j int) int {
		if order := compareKeys(key(i), key(j)); order != 0 {
			return order
		}
		return i - j
	})
	b.scratch = b.scratch[:0]
	for i, member := range b.order {
		if i+1 < count && bytes.Equal(key(member), key(b.order[i+1])) {
			continue
		}
		keyEnd := c.start + len(b.scratch) + len(key(member))
		b.scratch = append(b.scratch, b.data[start(member):ends[2*member+1]]...)
		b.ends = append(b.ends, keyEnd, c.start+len(b.scratch))
	}
	b.ends = append(b.ends[:c.firstEnd], b.ends[c.firstEnd+len(ends):]...)
	b.data = append(b.data[:c.start], b.scratch...)
	return (len(b.ends) - c.firstEnd) / 2
}
