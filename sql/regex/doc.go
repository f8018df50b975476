// Package regex runs PostgreSQL's advanced regular expressions (AREs).
//
// A pattern is translated to the syntax of Go's regexp, which compiles it and
// answers whether a text matches, until an automaton takes that over. Go's matchers cannot prefer the shortest
// match, resume inside a text, or test lookaround, Unicode word edges and back
// references, so positions come from a small matcher over the same program.
// Its time is linear in the text, unless the pattern has a back reference or
// looks around without bound.
//
// Where a match can be divided among the groups in several ways, it is
// dissected by PostgreSQL's rules. Only in a pattern with a back reference does
// the first division that is found stand.
//
//	Translation  translate.go, class.go
//	Whether      automaton.go
//	Where        match.go, branch.go; candidate.go with a back reference
//	Groups       dissect.go
//
// A Regex keeps its scratch memory and the automaton's states, so it belongs to one goroutine.
// The size and nesting of a pattern and the memory of a search are bounded, and a long search can be cancelled.
package regex
