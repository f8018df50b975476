package parse

import (
	"strings"

	"pimento/sql/pgerror"
)

// maxDepth bounds a tree's depth, in units of about one node. At this depth
// pg_query needs between 1 and 2 MB of a thread's stack, which is usually 8 MB.
const maxDepth = 4000

// The units charged for a bracket or CASE and for a query in it. They cover
// the nodes that no counted token stands for, such as calls, ANDs and ORs.
const (
	bracketDepth = 2
	queryDepth   = 4
)

// depthGuard computes an upper bound on the depth of a parse tree from tokens.
//
// A chain of n operators, joins or set operations is n deep, and what it holds
// in brackets may hang at its very bottom. Items of a flat list (commas, AND,
// OR, CASE arms) count only as the deepest of them.
type depthGuard struct {
	scope             // the innermost open scope
	enclosing []scope // the others, outermost first
}

// scope is a statement, a pair of brackets or a CASE. It is a chain of set
// operations over arms; an arm is a chain of joins over items; an item is a
// chain of operators over inner scopes.
type scope struct {
	isCase, isQuery bool

	setOperations, deepestArm int
	joins, deepestItem        int
	operators, deepestInner   int
	// openBetweens counts BETWEENs whose AND, which ends no item, is to come.
	openBetweens int
}

func (s *scope) itemDepth() int { return max(s.deepestItem, s.operators+s.deepestInner) }

func (s *scope) armDepth() int { return max(s.deepestArm, s.joins+s.itemDepth()) }

func (s *scope) depth() int {
	if s.isQuery {
		return queryDepth + s.setOperations + s.armDepth()
	}
	return s.setOperations + s.armDepth()
}

func (s *scope) endItem() {
	s.deepestItem, s.operators, s.deepestInner, s.openBetweens = s.itemDepth(), 0, 0, 0
}

func (s *scope) endArm() {
	s.endItem()
	s.deepestArm, s.joins, s.deepestItem = s.armDepth(), 0, 0
}

func (g *depthGuard) open(isCase bool) {
	g.enclosing = append(g.enclosing, g.scope)
	g.scope = scope{isCase: isCase}
}

func (g *depthGuard) close() {
	inner, last := g.scope, len(g.enclosing)-1
	g.scope, g.enclosing = g.enclosing[last], g.enclosing[:last]
	g.deepestInner = max(g.deepestInner, bracketDepth+inner.depth())
	if inner.isCase {
		// CASE and END can be column labels, and then the chains run through them.
		g.setOperations += inner.setOperations
		g.joins += inner.joins
	}
}

// closeCases ends the scopes opened by a column label named CASE.
func (g *depthGuard) closeCases() {
	for g.isCase {
		g.close()
	}
}

func (g *depthGuard) operator(text string) {
	if text == "::" {
		g.operators++
		return
	}
	// Each trailing sign may be an operator of its own.
	rest := strings.TrimRight(text, "+-")
	g.operators += len(text) - len(rest) + min(len(rest), 1)
}

func (g *depthGuard) punctuation(c byte) {
	switch c {
	case ',':
		g.endItem()
	case '[':
		g.operators++
		g.open(false)
	case '(':
		g.open(false)
	case ')', ']':
		if g.closeCases(); len(g.enclosing) > 0 {
			g.close()
		}
	case ';':
		if g.closeCases(); len(g.enclosing) == 0 && !g.exceeded() {
			g.scope = scope{}
		}
	}
}

func (g *depthGuard) keyword(word []byte) {
	switch string(word) {
	case "not", "is", "isnull", "notnull", "collate", "at", "in", "like", "ilike", "similar", "operator", "overlaps":
		g.operators++
	case "between":
		g.operators++
		g.openBetweens++
	case "and":
		if g.openBetweens > 0 {
			g.openBetweens--
		} else {
			g.endItem()
		}
	case "or", "when", "then", "else":
		g.endItem()
	case "select", "values", "insert", "update", "delete", "with":
		g.isQuery = true
	case "join":
		g.joins++
	case "on":
		g.endItem()
	case "union", "intersect", "except":
		g.endArm()
		g.setOperations++
	case "case":
		g.open(true)
	case "end":
		if g.isCase {
			g.close()
		}
	}
}

func (g *depthGuard) exceeded() bool { return g.depth()+bracketDepth*len(g.enclosing) > maxDepth }

// finish closes the scopes that malformed text has left open.
func (g *depthGuard) finish() {
	for len(g.enclosing) > 0 {
		g.close()
	}
}

func errTooDeep() *pgerror.Error {
	return pgerror.New(pgerror.StatementTooComplex, "statement is nested too deeply").
		WithDetail("Brackets, operators, joins and set operations may nest about %d levels deep.", maxDepth).
		WithHint("Split the statement, or use a flat list such as IN or VALUES.")
}
