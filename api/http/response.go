package http

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"pimento/engine"
	"pimento/engine/cache"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

const (
	// heldBytes is how much of a body is held back, and so the size of the parts of a longer one.
	heldBytes = 256 << 10
	// untimedBytes is a body so small that net/http buffers it, and that gets no deadline.
	untimedBytes = 4 << 10
)

// response implements engine.EncodedResults.
type response struct {
	w      http.ResponseWriter
	format *format
	sql    string
	// status is the engine's, for the statement that runs, and answerStatus that of the one that answers.
	status       *cache.Status
	answerStatus cache.Status
	cacheControl []string
	// maxFormBytes bounds Encode, as names and padding can make a body far larger than its values.
	maxFormBytes int
	// session is nil while the request has none.
	session context.Context

	// statementsBefore counts down to the statement that answers, and is negative after it.
	statementsBefore int
	// The answer is either encoded, or by writer into buffer.
	encoded     *encodedResult
	writer      resultWriter
	buffer      []byte
	isStreaming bool
}

// encodedResult is a whole body, as the results cache keeps it.
type encodedResult struct {
	body          []byte
	contentLength []string
}

func (r *response) Start(fields []engine.Field, env *types.Env) error {
	if r.statementsBefore == 0 {
		r.writer, r.answerStatus = r.format.newWriter(r.sql), *r.status
		r.buffer = r.writer.start(r.buffer, fields, env)
	}
	return nil
}

func (r *response) Rows(batch *vector.Batch) error {
	if r.statementsBefore != 0 {
		return nil
	}
	for row := range batch.Rows {
		if r.buffer = r.writer.row(r.buffer, batch, row); len(r.buffer) >= heldBytes {
			if err := r.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *response) Complete(tag string) (err error) {
	if r.statementsBefore == 0 && r.writer == nil && r.encoded == nil {
		err = answerWithTag(r, tag)
	}
	r.statementsBefore--
	*r.status = ""
	return err
}

// answerWithTag gives a command that counts rows one row, and any other no columns.
func answerWithTag(r engine.Results, tag string) error {
	env, last := types.DefaultEnv(), tag[strings.LastIndexByte(tag, ' ')+1:]
	count, err := strconv.ParseInt(last, 10, 64)
	if err != nil {
		return r.Start(nil, env)
	}
	column := vector.New(types.Int8.Kind)
	vector.Push(column, count)
	if err := r.Start([]engine.Field{{Name: "count", Type: types.Int8, Mod: types.NoMod}}, env); err != nil {
		return err
	}
	return r.Rows(&vector.Batch{Columns: []*vector.Vector{column}, Rows: 1})
}

var errNoStatement = badRequest("the request has no SQL statement")

func (*response) Empty() error { return errNoStatement }

func (r *response) Form() string {
	if r.statementsBefore != 0 {
		return ""
	}
	return r.format.form
}

func (r *response) Encode(fields []engine.Field, batches []*vector.Batch, env *types.Env) (form any, size int, err error) {
	writer := r.format.newWriter(r.sql)
	body := writer.start(nil, fields, env)
	for _, batch := range batches {
		for row := range batch.Rows {
			if body = writer.row(body, batch, row); len(body) > r.maxFormBytes {
				return nil, 0, nil
			}
		}
	}
	body = writer.end(body)
	return &encodedResult{body, []string{strconv.Itoa(len(body))}}, cap(body), nil
}

func (r *response) SendEncoded(_ []engine.Field, form any) error {
	r.encoded, r.answerStatus = form.(*encodedResult), *r.status
	return nil
}

// Values of headers, which all responses share.
var (
	hit, miss     = []string{string(cache.Hit)}, []string{string(cache.Miss)}
	stale, bypass = []string{string(cache.Stale)}, []string{string(cache.Bypass)}
	// Spice's older clients look for these words in X-Cache.
	legacyHit, legacyMiss = []string{"Hit from spiceai"}, []string{"Miss from spiceai"}
)

func (r *response) setHeaders(header http.Header) {
	header["Content-Type"] = r.format.contentType
	switch r.answerStatus {
	case cache.Hit:
		header["Results-Cache-Status"], header["X-Cache"] = hit, legacyHit
	case cache.Stale:
		header["Results-Cache-Status"], header["X-Cache"] = stale, legacyHit
	case cache.Miss:
		header["Results-Cache-Status"], header["X-Cache"] = miss, legacyMiss
	case cache.Bypass:
		header["Results-Cache-Status"] = bypass
	default:
		return
	}
	if r.cacheControl != nil {
		header["Cache-Control"] = r.cacheControl
	}
}

func (r *response) flush() error {
	if !r.isStreaming {
		r.isStreaming = true
		r.setHeaders(r.w.Header())
	}
	part := r.buffer
	r.buffer = r.buffer[:0]
	return r.write(part)
}

// write gives the client writeTimeout for each part of body.
func (r *response) write(body []byte) error {
	for len(body) > 0 {
		err := http.NewResponseController(r.w).SetWriteDeadline(time.Now().Add(writeTimeout))
		if r.session != nil && r.session.Err() != nil { // checked second, since the deadline may have replaced a nearer one
			return context.Cause(r.session)
		}
		part := body[:min(len(body), 2*heldBytes)]
		if body = body[len(part):]; err == nil {
			_, err = r.w.Write(part)
		}
		if err != nil {
			return pgerror.New(pgerror.ConnectionFailure, "could not send data to client: %w", err)
		}
	}
	return nil
}

// finish follows the end of the session, so that success is reported only for what has committed.
func (r *response) finish(err error) {
	switch {
	case err != nil && r.isStreaming:
		r.abort(err)
	case err != nil:
		if *r.status != "" {
			r.w.Header().Set("Results-Cache-Status", string(*r.status))
		}
		replyError(r.w, err)
	case r.encoded != nil:
		r.send(r.encoded.body, r.encoded.contentLength)
	case r.writer == nil:
		replyError(r.w, pgerror.Internal("no statement has answered the request"))
	case r.isStreaming:
		r.buffer = r.writer.end(r.buffer)
		if r.flush() != nil {
			panic(http.ErrAbortHandler)
		}
	default:
		r.buffer = r.writer.end(r.buffer)
		r.send(r.buffer, []string{strconv.Itoa(len(r.buffer))})
	}
}

// send ignores a failure, which the client sees as a body shorter than its Content-Length.
func (r *response) send(body []byte, contentLength []string) {
	header := r.w.Header()
	r.setHeaders(header)
	if header["Content-Length"] = contentLength; len(body) <= untimedBytes {
		_, _ = r.w.Write(body)
	} else {
		_ = r.write(body)
	}
}

// abort names the cause, if the client still reads, and breaks the connection. The quote that
// is never closed makes the body invalid JSON and CSV, also where a proxy hides the break.
func (r *response) abort(cause error) {
	controller := http.NewResponseController(r.w)
	_ = controller.SetWriteDeadline(time.Now().Add(lastWordsTimeout))
	_, _ = r.w.Write([]byte("\n\"ERROR: " + strings.ReplaceAll(describe(pgerror.From(cause)), `"`, `'`)))
	_ = controller.Flush()
	panic(http.ErrAbortHandler)
}
