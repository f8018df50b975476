package http

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"pimento/api/gate"
	"pimento/catalog"
	"pimento/engine"
	"pimento/engine/refresh"
	"pimento/sql/pgerror"
)

const pushTimeout = 30 * time.Second

var errPushTimeout = pgerror.New(pgerror.QueryCanceled, "the changes have not been applied within %v, and may still be", pushTimeout)

// pushTarget is a source to which changes are pushed. Push applies them whole, and returns their number once they are durable.
type pushTarget interface {
	Push(ctx context.Context, body []byte, isAvro bool, avroSchema string) (applied int, _ error)
}

func (s *Server) servePush(w http.ResponseWriter, r *http.Request) {
	principal, err := s.admit(w, r, "")
	var body []byte
	var isAvro bool
	if err == nil {
		isAvro, err = hasAvroBody(r.Header)
	}
	if err == nil {
		body, err = appendBody(nil, r)
	}
	if err != nil {
		refuseUnread(w, r, err)
		return
	}
	ctx, cancel := context.WithTimeoutCause(r.Context(), pushTimeout, errPushTimeout)
	defer cancel()
	var applied int
	name := r.PathValue("name")
	if err = s.withPushTarget(principal, name, func(target pushTarget) (err error) {
		applied, err = target.Push(ctx, body, isAvro, first(r.Header, "X-Avro-Schema"))
		return err
	}); err != nil {
		replyPushError(w, err)
		return
	}
	replyJSON(w, http.StatusOK, map[string]any{"applied": applied, "dataset": name})
}

// hasAvroBody takes curl's default type for JSON.
func hasAvroBody(header http.Header) (bool, error) {
	mediaType, err := mediaTypeOf(header)
	switch mediaType {
	case "", "application/json", "application/vnd.debezium+json", "application/x-ndjson", "application/jsonl", "application/x-www-form-urlencoded":
		return false, err
	case "application/avro", "application/vnd.debezium+avro", "avro/bytes": // the last is Debezium Server's
		return true, nil
	}
	return false, refuse(http.StatusUnsupportedMediaType, "the Content-Type %q is not supported; send application/json or application/avro", mediaType)
}

func (s *Server) withPushTarget(principal *gate.Principal, name string, use func(pushTarget) error) error {
	if principal.ReadOnly {
		return refuse(http.StatusForbidden, "a read-only API key cannot push changes")
	}
	return s.withDatasets(principal, func(datasets *refresh.Manager, session *engine.Session) error {
		var rights engine.DatasetRights
		d := datasets.Find(name)
		if d != nil {
			rights = rightsOn(session, d)
		}
		switch {
		case !rights.Read && !rights.Push:
			return refuse(http.StatusNotFound, "Dataset %s not found", name)
		case d.Connector != "cdc":
			return refuse(http.StatusNotFound, "Dataset %s takes no pushed changes: its connector is not cdc", name)
		case !rights.Push:
			return catalog.Denied("table", d.Name).WithHint("Pushing changes takes INSERT, UPDATE, DELETE and TRUNCATE.")
		}
		found, err := datasets.Source(d)
		target, isTarget := found.(pushTarget)
		if err != nil || !isTarget {
			return refuse(http.StatusServiceUnavailable, "Dataset %s is not taking changes. Its status says why", name)
		}
		return use(target)
	})
}

func replyPushError(w http.ResponseWriter, err error) {
	var status int
	var message string
	if refused, ok := errors.AsType[*refusal](err); ok {
		status, message = refused.status, refused.message
	} else {
		e := pgerror.From(err)
		if status, message = statusOf(e), strings.TrimSpace(describe(e)); e.Code == pgerror.ConnectionFailure { // a schema registry's
			status = http.StatusServiceUnavailable
		}
		w.Header().Set("Pimento-Sqlstate", string(e.Code))
	}
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	replyJSON(w, status, map[string]string{"message": message})
}
