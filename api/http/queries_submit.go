package http

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"pimento/api/jobs"
	"pimento/engine"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func (s *Server) serveSubmit(w http.ResponseWriter, r *http.Request) {
	database, err := databaseOf(r.URL.RawQuery)
	var c *queryCall
	var isJSON bool
	var body []byte
	if err == nil {
		c, err = s.admitQueryCall(w, r, database)
	}
	if err == nil {
		isJSON, err = hasJSONBody(r.Header)
	}
	if err == nil {
		body, err = appendBody(nil, r)
	}
	if err != nil {
		refuseUnread(w, r, err)
		return
	}
	if err = s.checkLogin(c.principal); err == nil {
		err = c.submit(body, isJSON)
	}
	if err != nil {
		replyError(w, err)
	}
}

func (c *queryCall) submit(body []byte, isJSON bool) error {
	control, err := c.principal.Control(list(c.r.Header, "Cache-Control"), "")
	if err != nil {
		return err
	}
	st, submission, err := decodeSubmission(body, isJSON)
	if err != nil {
		return err
	}
	caller, request := c.principal.Caller, &engine.Request{SQL: st.sql, Params: st.params, ParamOIDs: st.paramOIDs, AdaptParam: adaptParameter, Control: control, Link: linkOf(c.r)}
	submission.Owner, submission.SQL, submission.Bytes = c.owner, st.written, len(body)+parameterBytes*len(st.params)
	submission.Run = func(ctx context.Context, result *jobs.Writer) error {
		ctx, request.Link.Terminate = context.WithCancelCause(ctx)
		defer request.Link.Terminate(nil)
		position, _ := findAnswer(request.SQL)
		return caller.Run(ctx, request, &keptAnswer{result: result, statementsBefore: position})
	}
	job, err := c.store.Submit(submission)
	if err != nil {
		return err
	}
	url := queryURL(job.ID)
	c.w.Header().Set("Location", url)
	replyJSON(c.w, http.StatusAccepted, map[string]any{"query_id": job.ID, "status": job.Status, "status_url": url + "/status", "results_url": url + "/results"})
	return nil
}

// parameterBytes is the memory of a parameter besides its text.
const parameterBytes = 32

// decodeSubmission also knows JSON by its brace, with which no SQL starts, as curl gives it another type.
func decodeSubmission(body []byte, isJSON bool) (st statement, limits jobs.Request, err error) {
	var members map[string]json.RawMessage
	if body = bytes.TrimPrefix(body, []byte("\uFEFF")); !isJSON && !bytes.HasPrefix(bytes.TrimSpace(body), []byte{'{'}) {
		st.written = string(body)
		st.sql = st.written
	} else if st, members, err = decodeMembers(body, "sql", "parameters", "timeout_seconds", "maximum_size"); err != nil {
		return st, limits, err
	}
	if isBlank(st.sql) {
		return st, limits, errNoStatement
	}
	seconds, err := readLimit(members, "timeout_seconds")
	if err == nil {
		limits.Timeout = time.Duration(min(seconds, math.MaxInt32)) * time.Second
		limits.MaxBytes, err = readLimit(members, "maximum_size")
	}
	return st, limits, err
}

func isBlank(sql string) bool {
	for token := range parse.EachToken(sql) {
		if token.Kind != parse.EndToken && !isSymbol(token, ";") {
			return false
		}
	}
	return true
}

func readLimit(members map[string]json.RawMessage, name string) (int64, error) {
	text := string(members[name])
	if text == "" || text == "null" {
		return 0, nil
	} else if whole, fraction, _ := strings.Cut(text, "."); strings.Trim(fraction, "0") == "" { // some encoders write 30.0
		text = whole
	}
	return wholeNumber(strconv.Quote(name), text)
}

// keptAnswer is the engine.Results of an async query. It keeps the result that a response to /v1/sql would have.
type keptAnswer struct {
	result *jobs.Writer
	// statementsBefore counts down to the statement that answers, and is negative after it.
	statementsBefore int
	writer           *jsonWriter
	buffer           []byte
	// isComplete is set once that statement has ended, and so may have committed.
	isComplete bool
}

func (k *keptAnswer) Start(fields []engine.Field, env *types.Env) error {
	if k.statementsBefore != 0 {
		return nil
	}
	k.writer = &jsonWriter{}
	k.writer.start(nil, fields, env)
	columns := make([]map[string]any, len(fields))
	for i, field := range arrowFields(fields) {
		columns[i] = map[string]any{"name": field.Name, "type_name": arrowTypeName(field), "nullable": true, "position": i}
	}
	schema, err := json.Marshal(map[string]any{"column_count": len(columns), "columns": columns})
	k.result.Begin(schema)
	return err
}

func (k *keptAnswer) Rows(batch *vector.Batch) error {
	if k.statementsBefore != 0 {
		return nil
	}
	for row := range batch.Rows {
		if k.buffer = k.writer.object(k.buffer[:0], batch, row); k.isComplete {
			k.result.AddCommitted(k.buffer)
		} else if err := k.result.Add(k.buffer); err != nil {
			return err
		}
	}
	return nil
}

func (k *keptAnswer) Complete(tag string) (err error) {
	if k.isComplete = k.statementsBefore <= 0; k.isComplete && k.writer == nil {
		err = answerWithTag(k, tag)
	}
	k.statementsBefore--
	return err
}

func (*keptAnswer) Empty() error { return pgerror.New(pgerror.SyntaxError, "%v", errNoStatement) }
