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

// databaseOf reads a URL's query.
func databaseOf(rawQuery string) (string, error) {
	if rawQuery == "" {
		return "", nil
	}
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return "", badRequest("the URL's query is malformed: %v", err)
	}
	for name, values := range query {
		if name != "database" {
			return "", badRequest(`unknown query parameter %q; the only one is "database"`, name)
		} else if len(values) > 1 {
			return "", badRequest(`the query parameter "database" is given twice`)
		}
	}
	return query.Get("database"), nil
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
	if !utf8.Valid(body) { // which encoding/json would mend in silence
		return statement{}, badRequest("the request body is not valid UTF-8")
	}
	var members map[string]json.RawMessage
	err := json.Unmarshal(body, &members)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return statement{}, badRequest("invalid JSON at byte %d of the request body: %v", syntax.Offset, err)
	}
	for name := range members {
		if name != "sql" && name != "parameters" {
			return statement{}, badRequest(`unknown member %q in the request body; expected "sql" and "parameters"`, name)
		}
	}
	if err != nil || !bytes.HasPrefix(members["sql"], []byte{'"'}) {
		return statement{}, badRequest(`the request body must be a JSON object whose member "sql" is a string`)
	}
	sql, err := unquote(members["sql"])
	if err != nil {
		return statement{}, badRequest(`invalid "sql": %v`, err)
	}
	st := statement{written: string(sql)}
	st.sql = st.written
	err = st.bind(members["parameters"])
	return st, err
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
