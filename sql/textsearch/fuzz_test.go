package textsearch

import (
	"bytes"
	"math"
	"strings"
	"testing"
	"unicode/utf8"
)

type value interface {
	Encode() ([]byte, error)
	AppendText([]byte) []byte
}

// checkForms fails unless a value that has been accepted survives both of its forms.
func checkForms[V value](t *testing.T, v V, parse func(string) (V, error), receive func([]byte) (V, error)) {
	data, err := v.Encode()
	if err != nil {
		return // it is beyond a limit
	}
	text := v.AppendText(nil)
	if parsed, err := parse(string(text)); err != nil || !bytes.Equal(parsed.AppendText(nil), text) {
		t.Errorf("%s does not survive its text form: %v", text, err)
	}
	if received, err := receive(data); err != nil || !bytes.Equal(received.AppendText(nil), text) {
		t.Errorf("%s does not survive its binary form: %v", text, err)
	}
}

func FuzzForms(f *testing.F) {
	for _, seed := range []string{``, `a:1A,2 'b''c' \:`, `!(a:*B | b) <2> c & d`, `"x y" or -z`, `<a b='c'>foo-bar a@b.cd/e ../f 1.2e3`, "\x00\x00\x00\x01a\x00\x00\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := ReceiveDocument([]byte(text)); err == nil {
			checkForms(t, d, ParseDocument, ReceiveDocument)
		}
		if q, err := ReceiveQuery([]byte(text)); err == nil {
			checkForms(t, q, ParseQuery, ReceiveQuery)
		}
		if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
			return
		}
		if d, err := ParseDocument(text); err == nil {
			checkForms(t, d, ParseDocument, ReceiveDocument)
		}
		r := Reader{Configuration: Configurations[1], Context: t.Context()}
		if err := r.Read(text); err != nil {
			t.Fatal(err)
		}
		d := r.Document()
		for _, parse := range []func(string) (*Query, error){ParseQuery, r.Query, r.WebQuery} {
			if q, err := parse(text); err == nil {
				checkForms(t, q, ParseQuery, ReceiveQuery)
				ranker := Ranker{Context: t.Context(), Worth: DefaultWorth, Normalization: -1}
				for _, rank := range []func(Document, *Query) (float32, error){ranker.ByFrequency, ranker.ByCoverDensity} {
					if score, err := rank(d, q); err == nil && (score < 0 || score >= 1 || math.IsNaN(float64(score))) {
						t.Errorf("%q has the normalized rank %v", text, score)
					}
				}
				if negated := Join(Not, nil, q, 0); q != nil && q.Matches(d) == negated.Matches(d) {
					t.Errorf("%q matches a query just as it does its negation", text)
				}
			}
		}
	})
}
