package engine

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"pimento/engine/settings"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// A key is a scope, one of these, and the rest.
const (
	byTree        = 'N' // a statement's identity and its parameters
	byStatement   = 'S' // its text and its parameters, under cache_key_type: sql
	byClientKey   = 'K' // the key that a request gives
	byQueryText   = 'Q' // an alias: a simple query's text
	byPrepareText = 'P' // an alias: the text and types of a statement to prepare
	byRequestText = 'R' // an alias: a whole Request
)

// maxKeptKeyBytes is the largest key buffer that a session holds on to, and the longest text that has an alias.
const maxKeptKeyBytes = 64 << 10

// scope is a digest of what decides an answer besides the query and the data: database, roles and settings.
type scope [sha256.Size]byte

func (s *Session) scope() *scope {
	if v, temporary := s.settings.Values(), s.connection.UsesTemporary(); s.scopeOf != v || s.scopeTemporary != temporary {
		s.lastScope, s.scopeOf, s.scopeTemporary = s.scopeUnder(v), v, temporary
	}
	return &s.lastScope
}

func (s *Session) scopeUnder(v *settings.Values) scope {
	var temporary int32
	if s.connection.UsesTemporary() {
		temporary = s.processID
	}
	return sha256.Sum256(v.AppendDecisive(fmt.Appendf(nil, "%q %d ", s.connection.Database, temporary)))
}

// startKey begins a key in a buffer, which it reuses unless that has grown large.
func (sc *scope) startKey(buffer []byte, kind byte) []byte {
	if cap(buffer) > 2*maxKeptKeyBytes {
		buffer = nil
	}
	return append(append(buffer[:0], sc[:]...), kind)
}

func appendText[T string | []byte](key []byte, text T) []byte {
	return append(binary.AppendUvarint(key, uint64(len(text))), text...)
}

func appendParams(key []byte, declared []*types.Type, params []vector.Value) []byte {
	for i, v := range params {
		key = append(binary.AppendUvarint(key, uint64(declared[i].OID)), byte(v.Kind))
		key = binary.AppendUvarint(binary.AppendUvarint(binary.AppendVarint(key, int64(v.Scale)), v.Bits[0]), v.Bits[1])
		key = appendText(key, v.Data)
	}
	return key
}

// makeKey puts a query's key in the session's buffer, and returns its identity.
func (x *execution) makeKey(q *query) (identity []byte) {
	x.key = x.scope().startKey(x.key, byTree)
	start := len(x.key)
	if q.identity != "" {
		x.key = append(x.key, q.identity...)
	} else if x.key = q.parsed.AppendIdentity(x.key); q.prepared {
		q.identity = string(x.key[start:])
	}
	identity = x.key[start:]
	if x.control.Key != "" {
		x.key = append(x.scope().startKey(nil, byClientKey), x.control.Key...)
		return identity
	} else if x.engine.results.KeysByText {
		x.key = appendText(append(x.scope().startKey(nil, byStatement), identity...), q.parsed.Text)
	}
	x.key = appendParams(x.key, q.paramTypes, x.params)
	return identity
}

func (r *Request) appendKey(key []byte) []byte {
	key = binary.AppendUvarint(appendText(appendText(key, r.Control.Key), r.SQL), uint64(len(r.ParamOIDs)))
	for _, oid := range r.ParamOIDs {
		key = binary.AppendUvarint(key, uint64(oid))
	}
	for _, text := range r.Params {
		if text == nil {
			key = append(key, 0)
		} else {
			key = appendText(append(key, 1), text)
		}
	}
	return key
}
