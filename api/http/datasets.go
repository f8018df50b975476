package http

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"pimento/api/gate"
	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/engine"
	"pimento/engine/refresh"
	"pimento/sql/pgerror"
)

// withDatasets calls use with a session of the client's, which says what it may do.
func (s *Server) withDatasets(principal *gate.Principal, use func(*refresh.Manager, *engine.Session) error) error {
	if s.options.Datasets == nil || !s.engineUse.TryRLock() {
		return errNotReady
	}
	defer s.engineUse.RUnlock()
	select {
	case s.sessions <- struct{}{}:
		defer func() { <-s.sessions }()
	default:
		return pgerror.New(pgerror.TooManyConnections, "too many requests are running")
	}
	session, err := principal.Connect(engine.Link{}, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	return use(s.options.Datasets(), session)
}

func rightsOn(session *engine.Session, d *spicepod.Dataset) engine.DatasetRights {
	return session.DatasetRights(catalog.Name{Schema: d.Schema, Object: d.Name})
}

type datasetItem struct {
	From         string `json:"from"`
	Name         string `json:"name"`
	Replication  bool   `json:"replication_enabled"`
	Acceleration bool   `json:"acceleration_enabled"`

	Status       string        `json:"status,omitempty"`
	Error        *datasetError `json:"error,omitempty"`
	ErrorMessage string        `json:"error_message,omitempty"`
	Rows         json.Number   `json:"rows,omitempty"`
	LastRefresh  string        `json:"last_refresh,omitempty"`
}

type datasetError struct {
	Category string `json:"category"`
	Type     string `json:"type"`
	Code     string `json:"code"`
}

// errorTypes is by SQLSTATE, or else by its class.
var errorTypes = map[pgerror.Code]string{"28": "auth", "08": "connection", "22": "validation", "23": "validation", "42": "validation", "0A": "validation",
	"F0": "validation", "XX": "internal", pgerror.InsufficientPrivilege: "permission", pgerror.UndefinedTable: "not_found", "58P01": "not_found"}

func newDatasetItem(s *refresh.Status, withStatus bool) datasetItem {
	item := datasetItem{From: s.ShownFrom, Name: s.FullName(), Replication: s.Replicates, Acceleration: s.Acceleration != nil}
	if !withStatus {
		return item
	}
	if item.Status, item.ErrorMessage = s.State.String(), s.Message(); s.Err != nil {
		code, kind := pgerror.From(s.Err).Code, "unknown"
		for _, key := range []pgerror.Code{code[:2], code} {
			if known, ok := errorTypes[key]; ok {
				kind = known
			}
		}
		item.Error = &datasetError{"dataset", kind, "dataset." + kind}
	}
	if s.Rows >= 0 {
		item.Rows = json.Number(strconv.FormatInt(s.Rows, 10))
	}
	if !s.LastRefresh.IsZero() {
		item.LastRefresh = s.LastRefresh.UTC().Format(time.RFC3339Nano)
	}
	return item
}

// listingChoices has the values of the query parameters that do not take any.
var listingChoices = map[string][]string{"status": {"true", "false"}, "format": {"json", "csv"}}

func readListingQuery(rawQuery string) (url.Values, error) {
	query, err := readQuery(rawQuery, "status", "format", "source")
	for name, choices := range listingChoices {
		if query.Has(name) && !slices.Contains(choices, query.Get(name)) {
			return nil, badRequest("the query parameter %q must be %s or %s", name, choices[0], choices[1])
		}
	}
	return query, err
}

func (s *Server) serveDatasets(w http.ResponseWriter, r *http.Request) {
	if err := s.listDatasets(w, r); err != nil {
		replyError(w, err)
	}
}

func (s *Server) listDatasets(w http.ResponseWriter, r *http.Request) error {
	principal, err := s.admit(w, r, "")
	if err != nil {
		return err
	}
	query, err := readListingQuery(r.URL.RawQuery)
	if err != nil {
		return err
	}
	items, withStatus := []datasetItem{}, query.Get("status") == "true"
	err = s.withDatasets(principal, func(datasets *refresh.Manager, session *engine.Session) error {
		for _, d := range datasets.Statuses() {
			if d.SQL == "" && (!query.Has("source") || query.Get("source") == d.Connector) && rightsOn(session, d.Dataset).Read {
				items = append(items, newDatasetItem(&d, withStatus))
			}
		}
		return nil
	})
	switch {
	case err != nil:
	case query.Get("format") == "csv":
		replyDatasetsCSV(w, items, withStatus)
	default:
		replyJSON(w, http.StatusOK, items)
	}
	return err
}

func replyDatasetsCSV(w http.ResponseWriter, items []datasetItem, withStatus bool) {
	header := []string{"from", "name", "replication_enabled", "acceleration_enabled"}
	if withStatus {
		header = append(header, "status", "error", "error_message", "rows", "last_refresh")
	}
	records := [][]string{header}
	for _, d := range items {
		var code string
		if d.Error != nil {
			code = d.Error.Code
		}
		record := []string{d.From, d.Name, strconv.FormatBool(d.Replication), strconv.FormatBool(d.Acceleration), d.Status, code, d.ErrorMessage, string(d.Rows), d.LastRefresh}
		records = append(records, record[:len(header)])
	}
	startReply(w, http.StatusOK, "text/csv; charset=utf-8")
	_ = csv.NewWriter(w).WriteAll(records) // fails only if the client has left
}

func replyJSON(w http.ResponseWriter, status int, value any) {
	startReply(w, status, "application/json")
	_ = json.NewEncoder(w).Encode(value) // fails only if the client has left
}

func startReply(w http.ResponseWriter, status int, contentType string) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout)) // fails only if the client has left
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
}

func (s *Server) serveRefresh(w http.ResponseWriter, r *http.Request) {
	principal, err := s.admit(w, r, "")
	if err != nil {
		replyError(w, err)
		return
	}
	status, message := http.StatusCreated, "Dataset refresh triggered for "+r.PathValue("name")+"."
	err = s.startRefresh(principal, r)
	if refused, ok := errors.AsType[*refusal](err); ok {
		status, message = refused.status, refused.message
	} else if err != nil {
		e := pgerror.From(err)
		status, message = statusOf(e), e.Message
		w.Header().Set("Pimento-Sqlstate", string(e.Code))
	}
	replyJSON(w, status, map[string]string{"message": message})
}

func (s *Server) startRefresh(principal *gate.Principal, r *http.Request) error {
	if principal.ReadOnly {
		return refuse(http.StatusForbidden, "a read-only API key cannot refresh a dataset")
	}
	override, err := readOverride(r)
	if err != nil {
		return err
	}
	return s.withDatasets(principal, func(datasets *refresh.Manager, session *engine.Session) error {
		name := r.PathValue("name")
		var rights engine.DatasetRights
		d := datasets.Find(name)
		if d != nil {
			rights = rightsOn(session, d)
		}
		switch {
		case !rights.Read:
			return refuse(http.StatusNotFound, "Dataset %s not found", name)
		case !rights.Refresh:
			return catalog.NotOwner("table", d.Name)
		case override.SQL != "" && !rights.Override:
			return refuse(http.StatusForbidden, "only a superuser may give refresh_sql, which runs with the server's privileges")
		}
		return datasets.Refresh(d, override)
	})
}

func readOverride(r *http.Request) (override refresh.Override, _ error) {
	body, err := appendBody(nil, r)
	if err != nil || len(bytes.TrimSpace(body)) == 0 {
		return override, err
	}
	var members struct {
		SQL    string `json:"refresh_sql"`
		Mode   string `json:"refresh_mode"`
		Jitter string `json:"refresh_jitter_max"`
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&members); err != nil {
		return override, badRequest("the request body must be a JSON object of the strings refresh_sql, refresh_mode and refresh_jitter_max: %v", err)
	} else if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return override, badRequest("the request body has more than one JSON value")
	}
	jitter, ok := spicepod.ParseDuration(members.Jitter)
	if !ok && members.Jitter != "" {
		return override, badRequest("refresh_jitter_max: %q is not a duration, such as 500ms or 10s", members.Jitter)
	}
	return refresh.Override{SQL: members.SQL, Mode: members.Mode, Jitter: jitter}, nil
}
