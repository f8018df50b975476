package web

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// The positions of the columns that follow the arguments.
const (
	contentColumn = argumentCount + iota
	statusColumn
	headersColumn
	fetchedColumn
)

var columns = []source.Column{
	column("request_path", types.Text), column("request_query", types.Text), column("request_body", types.Text), column("request_headers", types.Text),
	column("content", types.Text), column("response_status", types.Int4), column("response_headers", types.JSONB), column("_fetched_at", types.Timestamptz),
}

func column(name string, t *types.Type) source.Column {
	return source.Column{Name: name, Type: t, Mod: types.NoMod}
}

func positionOf(name string) int {
	return slices.IndexFunc(columns, func(c source.Column) bool { return c.Name == name })
}

// api is the source whose rows are responses.
type api struct {
	*client
	permissions permissions
	paging      paging
	probe       string
	maxBytes    int64
}

func newAPI(c *client, params *spicepod.ParamReader) *api {
	a := &api{client: c, permissions: readPermissions(c, params), paging: readPaging(params),
		probe: params.Text("health_probe", ""), maxBytes: params.Int("max_response_bytes", 64<<20, 1, 1<<30)}
	if a.probe != "" && a.probe[0] != '/' {
		params.Fail("health_probe", "it must start with /")
	}
	return a
}

func (a *api) Close() { a.http.CloseIdleConnections() }

// IsArgument implements source.Parameterized.
func (a *api) IsArgument(column string) bool {
	position := positionOf(column)
	return position >= 0 && position < argumentCount
}

func (a *api) Describe(ctx context.Context) (*source.Schema, error) {
	if a.probe != "" {
		path, query, _ := strings.Cut(a.probe, "?")
		probe := below(&url.URL{Scheme: a.base.Scheme, Host: a.base.Host, RawQuery: escapeQuery(query)}, path)
		if _, err := a.receive(ctx, call{url: probe}, false); err != nil {
			return nil, fmt.Errorf("health_probe: %w", err)
		}
	}
	return &source.Schema{Columns: slices.Clone(columns)}, nil
}

func (a *api) Plan(_ context.Context, request *source.Request) (*source.Plan, error) {
	readsStatus := false
	for _, c := range request.Columns {
		if positionOf(c.Name) < 0 {
			return nil, fmt.Errorf("an HTTP API has no column %q", c.Name)
		}
		readsStatus = readsStatus || positionOf(c.Name) == statusColumn
	}
	all, err := a.permissions.combine(request.Filters)
	if err != nil {
		return nil, err
	}
	calls := make([]call, len(all))
	for i := range all {
		if calls[i], err = a.permissions.build(a.base, all[i]); err != nil {
			return nil, err
		}
	}
	read := a.readLinked
	if a.paging.template != "" {
		read = a.readNumbered
	}
	plan := &source.Plan{Splits: len(calls), Read: func(ctx context.Context, split int, emit func(*vector.Batch) error) error {
		// A plain refresh reads the status too, and must not replace its copy with an error page.
		keepsRefusal := readsStatus && all[split] != arguments{}
		return read(ctx, calls[split], keepsRefusal, func(p *page) error {
			batch, err := p.batch(request.Columns, all[split])
			if err != nil {
				return err
			}
			return emit(batch)
		})
	}}
	if len(calls) > 0 {
		plan.Text = calls[0].method() + " " + a.show(calls[0].url)
	}
	if len(calls) > 1 {
		plan.Text += fmt.Sprintf(" and %d more", len(calls)-1)
	}
	return plan, nil
}

// readLinked passes on a call's pages, and asks for each only when the one before has been taken.
func (a *api) readLinked(ctx context.Context, request call, keepsRefusal bool, emit func(*page) error) error {
	first, seen := request.url, map[[sha256.Size]byte]bool{}
	for pages := int64(1); ; pages++ {
		seen[sha256.Sum256([]byte(request.url.String()))] = true
		p, err := a.fetch(ctx, request, keepsRefusal && pages == 1)
		if err != nil {
			return err
		} else if err := emit(p); err != nil || p.isRefusal() {
			return err
		}
		switch request.url, err = a.paging.linked(first, p); {
		case err != nil:
			return fmt.Errorf("page %d of %s: %w", pages, a.show(first), err)
		case request.url == nil:
			return nil
		case seen[sha256.Sum256([]byte(request.url.String()))]:
			return fmt.Errorf("the pages of %s link in a circle", a.show(first))
		case pages == a.paging.maxPages:
			return a.tooManyPages()
		}
	}
}

// readNumbered is readLinked for pagination_query_params. An API that counts from 1 shows it by
// refusing page 0, by leaving it empty, or by taking it for page 1.
func (a *api) readNumbered(ctx context.Context, request call, keepsRefusal bool, emit func(*page) error) error {
	first, previous := request.url, []string(nil)
	var pages, rows int64
	for number := int64(0); ; number++ {
		request.url = a.paging.numbered(first, number, rows)
		isTrial := a.paging.mayCountFromOne && number == 0
		p, err := a.fetch(ctx, request, isTrial || keepsRefusal && pages == 0)
		if err != nil {
			return err
		}
		isRepeat := pages == 1 && slices.Equal(p.rows, previous)
		switch {
		case isTrial && (p.isRefusal() || len(p.rows) == 0), isRepeat && a.paging.mayCountFromOne && number == 1:
			continue
		case isRepeat:
			return fmt.Errorf("%s repeats its first page, so it does not follow pagination_query_params", a.show(first))
		case pages == a.paging.maxPages && len(p.rows) > 0: // only this request could tell whether a full page was the last
			return a.tooManyPages()
		}
		// An API may keep its pages smaller than is asked.
		goesOn := int64(len(p.rows)) >= a.paging.pageSize || len(p.rows) > 0 && a.paging.followsLinks && nextLinkOf(p.header) != ""
		if err := emit(p); err != nil || p.isRefusal() || !goesOn {
			return err
		}
		pages, rows, previous = pages+1, rows+int64(len(p.rows)), p.rows
	}
}

func (a *api) tooManyPages() error {
	return pgerror.New(pgerror.ProgramLimitExceeded, "the API has more pages than pagination_max_pages (%d)", a.paging.maxPages).
		WithHint("Raise it, set it to nolimit, or give the query a LIMIT.")
}

// page is a response, with its body in UTF-8.
type page struct {
	url    *url.URL
	status int
	header http.Header
	body   []byte
	rows   []string
	// redact is for the headers, as a link may repeat a key in the query.
	redact func(string) string
}

func (p *page) isRefusal() bool { return p.status >= http.StatusBadRequest }

// fetch reads a page and its rows. It fails as receive does.
func (a *api) fetch(ctx context.Context, request call, keepsRefusal bool) (*page, error) {
	p, err := a.receive(ctx, request, keepsRefusal)
	if err != nil {
		return nil, err
	} else if p.isRefusal() {
		p.rows = []string{string(p.body)}
	} else if p.rows, err = a.paging.rows(p.body); err != nil {
		return nil, fmt.Errorf("%s %s: %w", request.method(), a.show(request.url), err)
	}
	return p, nil
}

// receive fails on any status but success, unless keepsRefusal is set and the server finds fault with what was asked.
func (a *api) receive(ctx context.Context, request call, keepsRefusal bool) (p *page, err error) {
	err = a.do(ctx, request, func(response *http.Response) error {
		defer discard(response)
		status := response.StatusCode
		isRefusal := status/100 == 4 && status != http.StatusUnauthorized && status != http.StatusForbidden && status != http.StatusProxyAuthRequired
		if status/100 != 2 && (!isRefusal || !keepsRefusal) {
			return final{statusError(response)}
		}
		slow := time.AfterFunc(a.timeout, func() { discard(response) }) // which ends a read under way
		body, err := io.ReadAll(io.LimitReader(response.Body, a.maxBytes+1))
		if isLate := !slow.Stop(); isLate && err != nil {
			return fmt.Errorf("the response took longer than client_timeout (%s)", a.timeout)
		} else if err != nil {
			return withoutURL(err)
		} else if int64(len(body)) > a.maxBytes {
			return final{fmt.Errorf("the response is larger than max_response_bytes (%d)", a.maxBytes)}
		}
		mediaType, attributes, _ := mime.ParseMediaType(response.Header.Get("Content-Type")) // a malformed one tells nothing
		if charset, err := htmlindex.Get(attributes["charset"]); err == nil && !strings.HasPrefix(strings.ToLower(attributes["charset"]), "utf-8") {
			if body, err = charset.NewDecoder().Bytes(body); err != nil {
				return final{err}
			}
		}
		body = bytes.TrimPrefix(body, []byte("\ufeff"))
		if rows := bytes.TrimSpace(body); mediaType == "application/json" && !isRefusal && len(rows) > 0 && !json.Valid(rows) && len(lines(rows)) == 1 {
			return final{errors.New("the response claims to be JSON, and is not")}
		}
		p = &page{url: response.Request.URL, status: status, header: response.Header, body: body, redact: a.redact}
		return nil
	})
	return p, err
}

func (p *page) batch(wanted []source.Column, a arguments) (*vector.Batch, error) {
	rows := p.rows
	batch, env := &vector.Batch{Rows: len(rows)}, types.DefaultEnv()
	for _, c := range wanted {
		position, texts := positionOf(c.Name), rows
		if position != contentColumn {
			text, err := p.text(position, a)
			if err != nil {
				return nil, err
			}
			texts = []string{text}
		}
		values := vector.New(c.Type.Kind)
		for _, text := range texts {
			if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
				return nil, pgerror.New(pgerror.CharacterNotInRepertoire, "the response is not text").WithHint("To read a file, set file_format.")
			} else if err := c.Type.ParseText(env, []byte(text), c.Mod, values); err != nil {
				return nil, err
			}
		}
		if position != contentColumn {
			values.MakeConstant(len(rows))
		}
		batch.Columns = append(batch.Columns, values)
	}
	return batch, nil
}

// text returns the value of a column that is the same in all of a page's rows.
func (p *page) text(position int, a arguments) (string, error) {
	switch position {
	case statusColumn:
		return fmt.Sprint(p.status), nil
	case fetchedColumn:
		at, err := http.ParseTime(p.header.Get("Date"))
		if err != nil {
			at = time.Now()
		}
		return at.UTC().Format(time.RFC3339Nano), nil
	case headersColumn:
		values := map[string]string{}
		for name, all := range p.header {
			if name != "Set-Cookie" { // a session is a credential
				values[strings.ToLower(name)] = p.redact(strings.Join(all, ", "))
			}
		}
		text, err := json.Marshal(values)
		return string(text), err
	}
	return a[position], nil
}
