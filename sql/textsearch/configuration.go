package textsearch

import (
	"context"
	"slices"
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// Configuration says how words become lexemes. Other tokens only lose their case.
type Configuration struct {
	OID  uint32
	Name string
	// stopWords is sorted.
	stopWords []string
	stem      func(*snowballstem.Env) bool
}

// Configurations lists those that are built.
var Configurations = []*Configuration{
	{OID: 3748, Name: "simple"},
	{OID: 12361, Name: "english", stem: english.Stem, stopWords: strings.Fields(`
		a about above after again against all am an and any are as at be because been before being below between both but by can did do
		does doing don down during each few for from further had has have having he her here hers herself him himself his how i if in
		into is it its itself just me more most my myself no nor not now of off on once only or other our ours ourselves out over own s
		same she should so some such t than that the their theirs them themselves then there these they this those through to too under
		until up very was we were what when where which while who whom why will with you your yours yourself yourselves`)},
}

// IsUnbuilt reports whether only PostgreSQL has a configuration of this name.
func IsUnbuilt(name string) bool {
	return slices.Contains(strings.Fields(`arabic armenian basque catalan danish dutch finnish french german greek hindi hungarian indonesian
		irish italian lithuanian nepali norwegian portuguese romanian russian serbian spanish swedish tamil turkish yiddish`), name)
}

// maxStemmedBytes is the length past which a token is no word of any language.
const maxStemmedBytes = 1000

// Reader collects the lexemes of some prose.
type Reader struct {
	*Configuration
	Context context.Context
	// TooLong counts the tokens that were left out for their length.
	TooLong int
	// lexemes are in the order of the text, each with one position.
	lexemes Document
	count   int
}

// Read adds a text. No phrase reaches from one text into the next.
func (r *Reader) Read(text string) error {
	before := len(r.lexemes)
	for t := (tokenizer{rest: prose(text)}); t.rest != ""; t.next(r.add) {
		if r.Context.Err() != nil {
			return context.Cause(r.Context)
		}
	}
	if len(r.lexemes) > before {
		r.count++
	}
	return nil
}

func (r *Reader) add(token string, isWord bool) {
	if len(token) > MaxLexemeBytes {
		r.TooLong++
		return
	}
	r.count++
	if token = strings.ToLower(token); isWord && r.stem != nil && len(token) <= maxStemmedBytes {
		if _, isStopWord := slices.BinarySearch(r.stopWords, token); isStopWord {
			return
		}
		env := snowballstem.NewEnv(token)
		r.stem(env)
		token = env.Current()
	}
	r.lexemes = append(r.lexemes, Entry{[]byte(token), []Position{NewPosition(r.count, 0)}})
}

// Document returns all that has been read.
func (r *Reader) Document() Document {
	d := r.lexemes.Normalize()
	for i, e := range d {
		d[i].Positions = e.Positions[:min(len(e.Positions), maxPositions-1)] // as in PostgreSQL, one fewer than a literal may have
	}
	return d
}

// connect replaces an operand by the lexemes of its text, with an operator between them.
func (r *Reader) connect(operator Operator, operand *Query) (q *Query, _ error) {
	r.lexemes, r.count = nil, 0
	if err := r.Read(string(operand.Lexeme)); err != nil {
		return nil, err
	}
	for i, e := range r.lexemes {
		distance := 0
		if i > 0 && operator == Phrase {
			distance = e.Positions[0].Number() - r.lexemes[i-1].Positions[0].Number()
		}
		q = Join(operator, q, &Query{Lexeme: e.Lexeme, Weights: operand.Weights, IsPrefix: operand.IsPrefix}, distance)
	}
	return q, nil
}

func (r *Reader) parse(text string, grammar func(*queryParser) *Query) (*Query, error) {
	q, err := parseQuery(text, grammar, func(operand *Query) (*Query, error) { return r.connect(Phrase, operand) })
	if err != nil {
		return nil, err
	}
	q, _, _ = q.withoutStopWords()
	return q, nil
}

// Query is to_tsquery.
func (r *Reader) Query(text string) (*Query, error) { return r.parse(text, (*queryParser).whole) }

// WebQuery is websearch_to_tsquery.
func (r *Reader) WebQuery(text string) (*Query, error) { return r.parse(text, (*queryParser).web) }

// PlainQuery is plainto_tsquery.
func (r *Reader) PlainQuery(text string) (*Query, error) {
	return r.connect(And, &Query{Lexeme: []byte(text)})
}

// PhraseQuery is phraseto_tsquery.
func (r *Reader) PhraseQuery(text string) (*Query, error) {
	return r.connect(Phrase, &Query{Lexeme: []byte(text)})
}
