package http

import (
	"bytes"
	"encoding/json"
	"errors"
	"hash/maphash"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"
)

// statement is what a request's body asks for. It is never changed.
type statement struct {
	// written is the client's text, and sql has numbers in place of named parameters.
	written, sql string
	params       [][]byte
	paramOIDs    []uint32
}

// readQuery reads a URL's query, which may have each of names once.
func readQuery(rawQuery string, names ...string) (url.Values, error) {
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return nil, badRequest("the URL's query is malformed: %v", err)
	}
	for name, values := range query {
		if !slices.Contains(names, name) {
			return nil, badRequest("unknown query parameter %q; expected %s", name, oneOf(names))
		} else if len(values) > 1 {
			return nil, badRequest("the query parameter %q is given twice", name)
		}
	}
	return query, nil
}

func oneOf(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return `"` + strings.Join(names, `" or "`) + `"`
}

// databaseOf reads a URL's query.
func databaseOf(rawQuery string) (string, error) {
	if rawQuery == "" {
		return "", nil
	}
	query, err := readQuery(rawQuery, "database")
	return query.Get("database"), err
}

// mediaTypeOf returns a body's, in lower case. It refuses one that is compressed.
func mediaTypeOf(header http.Header) (string, error) {
	if encoding := first(header, "Content-Encoding"); encoding != "" && !strings.EqualFold(encoding, "identity") {
		return "", refuse(http.StatusUnsupportedMediaType, "the Content-Encoding %q is not supported", encoding)
	}
	mediaType, _, _ := strings.Cut(first(header, "Content-Type"), ";")
	return strings.ToLower(strings.TrimSpace(mediaType)), nil
}

// hasJSONBody takes other types for SQL, since clients such as curl give their own default type to any text.
func hasJSONBody(header http.Header) (bool, error) {
	mediaType, err := mediaTypeOf(header)
	if err != nil {
		return false, err
	}
	switch mediaType {
	case "application/json":
		return true, nil
	case "", "text/plain", "application/x-www-form-urlencoded", "application/sql", "application/x-sql", "text/sql", "text/x-sql", "application/octet-stream":
		return false, nil
	}
	return false, refuse(http.StatusUnsupportedMediaType, "the Content-Type %q is not supported; send SQL as text/plain, or application/json", mediaType)
}

var errBodyTooLarge = refuse(http.StatusRequestEntityTooLarge, "the request body is larger than the limit of %d bytes", maxBodyBytes)

// appendBody grows dst only as bytes arrive, whatever length the client has announced.
func appendBody(dst []byte, r *http.Request) ([]byte, error) {
	if r.ContentLength > maxBodyBytes {
		return dst, errBodyTooLarge
	}
	for {
		dst = slices.Grow(dst, bytes.MinRead)
		n, err := r.Body.Read(dst[len(dst):cap(dst)])
		switch dst = dst[:len(dst)+n]; {
		case len(dst) > maxBodyBytes:
			return dst, errBodyTooLarge
		case err == nil:
		case errors.Is(err, io.EOF):
			return dst, nil
		case errors.Is(err, os.ErrDeadlineExceeded):
			return dst, refuse(http.StatusRequestTimeout, "the request body did not arrive within %v", readTimeout)
		default:
			return dst, badRequest("could not read the request body: %v", err)
		}
	}
}

// refuseUnread answers at once, and then reads on while the client sends. Many clients
// look for a response only after their last byte, and would report a broken pipe instead.
func refuseUnread(w http.ResponseWriter, r *http.Request, cause error) {
	controller := http.NewResponseController(w)
	err := controller.EnableFullDuplex()
	w.Header().Set("Connection", "close")
	if replyError(w, cause); err == nil {
		err = controller.Flush()
	}
	for end := time.Now().Add(lingerTimeout); err == nil && r.Context().Err() == nil && time.Now().Before(end); {
		if err = controller.SetReadDeadline(time.Now().Add(lastWordsTimeout)); err == nil {
			_, err = io.CopyN(io.Discard, r.Body, maxSkippedBytes/4)
		}
	}
}

func decodeBody(body []byte) (statement, error) {
	st, _, err := decodeMembers(body, "sql", "parameters")
	return st, err
}

// decodeMembers reads an object that has a statement, and no members but names.
func decodeMembers(body []byte, names ...string) (st statement, members map[string]json.RawMessage, _ error) {
	if !utf8.Valid(body) { // which encoding/json would mend in silence
		return st, nil, badRequest("the request body is not valid UTF-8")
	}
	err := json.Unmarshal(body, &members)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return st, nil, badRequest("invalid JSON at byte %d of the request body: %v", syntax.Offset, err)
	}
	for name := range members {
		if !slices.Contains(names, name) {
			return st, nil, badRequest("unknown member %q in the request body; expected %s", name, oneOf(names))
		}
	}
	if err != nil || !bytes.HasPrefix(members["sql"], []byte{'"'}) {
		return st, nil, badRequest(`the request body must be a JSON object whose member "sql" is a string`)
	}
	sql, err := unquote(members["sql"])
	if err != nil {
		return st, nil, badRequest(`invalid "sql": %v`, err)
	}
	st.written = string(sql)
	st.sql = st.written
	err = st.bind(members["parameters"])
	return st, members, err
}

// maxRememberedBytes is the length of the longest body in decodedBodies.
const maxRememberedBytes = 4 << 10

// decodedBodies remembers recent JSON bodies, since decoding one costs more than all else in a hit.
type decodedBodies [512]atomic.Pointer[decodedBody]

type decodedBody struct {
	body string
	statement
}

var bodySeed = maphash.MakeSeed()

func (d *decodedBodies) decode(body []byte) (statement, error) {
	if len(body) > maxRememberedBytes {
		return decodeBody(body)
	}
	slot := &d[maphash.Bytes(bodySeed, body)%uint64(len(d))]
	if known := slot.Load(); known != nil && known.body == string(body) {
		return known.statement, nil
	}
	st, err := decodeBody(body)
	if err == nil {
		slot.Store(&decodedBody{string(body), st})
	}
	return st, err
}
