package http

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"pimento/engine"
	"pimento/sql/pgerror"
)

// refusal is a fault of a request that is not one of SQL.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

func refuse(status int, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) error {
	return refuse(http.StatusBadRequest, format, args...)
}

var errNotReady = pgerror.New(pgerror.CannotConnectNow, "the server is starting up or shutting down")

// statuses is by SQLSTATE, or else by its class. Any other is the fault of the request.
var statuses = map[pgerror.Code]int{
	pgerror.InsufficientPrivilege:  http.StatusForbidden,
	pgerror.ReadOnlySQLTransaction: http.StatusForbidden,
	pgerror.InvalidCatalogName:     http.StatusNotFound,
	pgerror.LockNotAvailable:       http.StatusConflict,
	pgerror.QueryCanceled:          http.StatusGatewayTimeout,

	"28": http.StatusUnauthorized,
	"40": http.StatusConflict,
	"53": http.StatusServiceUnavailable,
	"57": http.StatusServiceUnavailable,
	"58": http.StatusInternalServerError,
	"XX": http.StatusInternalServerError,
}

func statusOf(e *pgerror.Error) int {
	if errors.Is(e, engine.ErrNotCached) {
		return http.StatusGatewayTimeout // as RFC 9111 has it
	}
	for _, key := range []pgerror.Code{e.Code, e.Code[:2]} {
		if status, ok := statuses[key]; ok {
			return status
		}
	}
	return http.StatusBadRequest
}

func describe(e *pgerror.Error) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s (SQLSTATE %s)\n", e.Message, string(e.Code))
	for _, part := range [][2]string{{"DETAIL", e.Detail}, {"HINT", e.Hint}, {"CONTEXT", e.Where}} {
		if part[1] != "" {
			fmt.Fprintf(&text, "%s: %s\n", part[0], part[1])
		}
	}
	return text.String()
}

func replyError(w http.ResponseWriter, err error) {
	header := w.Header()
	header.Set("X-Content-Type-Options", "nosniff")
	if r, ok := errors.AsType[*refusal](err); ok {
		reply(w, r.status, r.message+"\n")
		return
	}
	e := pgerror.From(err)
	status := statusOf(e)
	switch header.Set("Pimento-Sqlstate", string(e.Code)); status {
	case http.StatusUnauthorized:
		header["Www-Authenticate"] = []string{`Bearer realm="pimento"`, `Basic realm="pimento", charset="UTF-8"`}
	case http.StatusServiceUnavailable:
		header.Set("Retry-After", "1")
	}
	reply(w, status, describe(e))
}
