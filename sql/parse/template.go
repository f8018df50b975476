package parse

import (
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"
)

const (
	// maxTemplateText is the length of the longest text that gets a template.
	maxTemplateText = 64 << 10
	// maxCachedStructs bounds the cache, at about 200 bytes for each.
	maxCachedStructs = 128 << 10
)

// template makes the statements of every text that has its key.
type template struct {
	key      string
	literals []Literal
	// placed is false for a literal that the grammar consumed, as in float(10).
	// The template serves only texts that have the same one.
	placed     []bool
	statements []templateStatement
	weight     int
}

type templateStatement struct {
	tree                           *blueprint
	shape                          *Shape
	start, end                     int
	literalsToStart, literalsToEnd int
}

// newTemplate takes ownership of the statements' trees.
func newTemplate(s *survey, statements []*Statement) *template {
	d := drafter{literals: append([]Literal(nil), s.literals...), placed: make([]bool, len(s.literals))}
	t := &template{key: string(s.key), literals: d.literals, placed: d.placed}
	for _, statement := range statements {
		t.statements = append(t.statements, templateStatement{
			tree:            d.draft(reflect.ValueOf(statement.Node)),
			start:           statement.Start,
			end:             statement.End,
			literalsToStart: d.literalsBefore(int32(statement.Start)),
			literalsToEnd:   d.literalsBefore(int32(statement.End)),
		})
	}
	if len(statements) == 1 { // only a lone statement is told its literals
		t.statements[0].shape = t.statements[0].tree.shape()
	}
	// The key and the text, which the literals point into, count as well.
	t.weight = 1 + d.structs + len(t.key)/64
	for _, literal := range t.literals {
		t.weight += len(literal.Text) / 128
	}
	return t
}

func (t *template) serves(literals []Literal) bool {
	for i, placed := range t.placed {
		if !placed && literals[i].Text != t.literals[i].Text {
			return false
		}
	}
	return true
}

func (t *template) instantiate(sql string, literals []Literal) []*Statement {
	shifts := make([]int32, 1, 16)
	for i := range literals {
		shifts = append(shifts, literals[i].end()-t.literals[i].end())
	}
	statements := make([]*Statement, len(t.statements))
	for i, from := range t.statements {
		start, end := from.start+int(shifts[from.literalsToStart]), from.end+int(shifts[from.literalsToEnd])
		statements[i] = &Statement{Node: from.tree.buildNode(literals, shifts), Text: sql[start:end], Start: start, End: end, shape: from.shape}
	}
	return statements
}

// templateCache holds the templates of texts that were seen more than once.
// Eviction is random, so a hit writes nothing.
type templateCache struct {
	// seen holds hashes of keys that missed, so that one-off texts cost no template.
	seen [4096]atomic.Uint64

	mu     sync.RWMutex
	byKey  map[string]*template
	weight int
}

var templates = templateCache{byKey: map[string]*template{}}

func (c *templateCache) parse(sql string, s *survey) ([]*Statement, error) {
	c.mu.RLock()
	t := c.byKey[string(s.key)]
	c.mu.RUnlock()
	if t != nil && t.serves(s.literals) {
		return s.label(t.instantiate(sql, s.literals), t.key), nil
	}
	statements, err := parseStatements(sql, sql)
	if err != nil {
		return nil, err
	}
	if hash := xxh3.Hash(s.key); t != nil || c.seen[hash%uint64(len(c.seen))].Swap(hash) != hash {
		return s.label(statements, string(s.key)), nil
	}
	t = newTemplate(s, statements)
	c.add(t)
	return s.label(t.instantiate(sql, s.literals), t.key), nil
}

func (c *templateCache) add(t *template) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byKey[t.key] != nil || t.weight > maxCachedStructs/2 {
		return
	}
	c.weight += t.weight
	for key, victim := range c.byKey {
		if c.weight <= maxCachedStructs {
			break
		}
		c.weight -= victim.weight
		delete(c.byKey, key)
	}
	c.byKey[t.key] = t
}
