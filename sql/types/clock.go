package types

import (
	"bytes"
	"slices"
)

// Now returns TransactionTime, for a result that depends on it.
func (e *Env) Now() int64 {
	if e.Unrepeatable != nil {
		e.Unrepeatable.Store(true)
	}
	return e.TransactionTime
}

// nowFor returns TransactionTime for reading a date or a time, which seldom depends on it.
func (e *Env) nowFor(text []byte) int64 {
	if e.Unrepeatable != nil && RefersToClock(text) {
		return e.Now()
	}
	return e.TransactionTime
}

var clockWords = [][]byte{[]byte("now"), []byte("today"), []byte("tomorrow"), []byte("yesterday")}

// RefersToClock reports whether the text of a date or a time has a word for the present.
func RefersToClock(text []byte) bool {
	if !slices.ContainsFunc(text, func(c byte) bool { return c|0x20 == 'w' || c|0x20 == 'y' }) {
		return false
	}
	lower := bytes.ToLower(text)
	return slices.ContainsFunc(clockWords, func(word []byte) bool { return bytes.Contains(lower, word) })
}
