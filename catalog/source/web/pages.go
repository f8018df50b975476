package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pimento/catalog/spicepod"
)

// paging says how a response becomes rows, and where the next one is.
type paging struct {
	followsLinks, mapToArray                       bool
	nextPointer, dataPointer, tokenParam, template string
	pageSize, maxPages                             int64
	// firstPage is the first value of {page}. If mayCountFromOne is set, page 0 is only a trial.
	firstPage       int64
	mayCountFromOne bool
}

func readPaging(params *spicepod.ParamReader) paging {
	p := paging{
		followsLinks: params.Bool("pagination_link_header", true), mapToArray: params.Bool("pagination_data_map_to_array", false),
		nextPointer: params.Text("pagination_next_pointer", ""), dataPointer: params.Text("pagination_data_pointer", ""),
		tokenParam: params.Text("pagination_token_param", ""), template: params.Text("pagination_query_params", ""),
		pageSize: params.Int("pagination_page_size", 0, 1, math.MaxInt32), maxPages: math.MaxInt64,
	}
	p.firstPage = params.Int("pagination_first_page", 0, 0, math.MaxInt32)
	p.mayCountFromOne = strings.Contains(p.template, "{page}") && !strings.Contains(p.template, "{offset}") && !params.Has("pagination_first_page")
	if params.Text("pagination_max_pages", "") != "nolimit" {
		p.maxPages = params.Int("pagination_max_pages", 100, 1, math.MaxInt64)
	}
	if params.OneOf("pagination", "auto", "enabled", "disabled") == "disabled" {
		params.Ignore("pagination_next_pointer", "pagination_token_param", "pagination_query_params", "pagination_page_size")
		p = paging{dataPointer: p.dataPointer, mapToArray: p.mapToArray, maxPages: 1}
	}
	switch {
	case p.nextPointer != "" && p.nextPointer[0] != '/':
		params.Fail("pagination_next_pointer", "a JSON pointer starts with /")
	case p.dataPointer != "" && p.dataPointer[0] != '/':
		params.Fail("pagination_data_pointer", "a JSON pointer starts with /")
	case p.tokenParam != "" && p.nextPointer == "":
		params.Fail("pagination_token_param", "it needs pagination_next_pointer")
	case (p.template == "") != (p.pageSize == 0):
		params.Fail("pagination_page_size", "it and pagination_query_params need each other")
	case p.template != "" && p.nextPointer != "":
		params.Fail("pagination_query_params", "it cannot be given together with pagination_next_pointer")
	case p.template != "" && !strings.Contains(p.template, "{offset}") && !strings.Contains(p.template, "{page}"):
		params.Fail("pagination_query_params", "it needs {offset} or {page}")
	}
	return p
}

// numbered returns the URL of the page that follows some pages and their rows.
func (p *paging) numbered(first *url.URL, pages, rows int64) *url.URL {
	if p.template == "" {
		return first
	}
	fill := strings.NewReplacer("{offset}", fmt.Sprint(rows), "{limit}", fmt.Sprint(p.pageSize), "{page}", fmt.Sprint(p.firstPage+pages))
	return withQuery(first, escapeQuery(fill.Replace(p.template)))
}

// linked returns the URL to which a page points, or nil if it is the last.
func (p *paging) linked(first *url.URL, page *page) (*url.URL, error) {
	var target string
	if p.nextPointer != "" {
		switch value := pointAt(page.body, p.nextPointer); {
		case value == nil || string(value) == "null" || string(value) == "false":
		case value[0] == '"':
			target = contentOf(value)
		case p.tokenParam != "" && (value[0] == '-' || '0' <= value[0] && value[0] <= '9'):
			target = string(value)
		default:
			return nil, fmt.Errorf("the value at pagination_next_pointer %s is neither a URL nor a cursor for pagination_token_param", p.nextPointer)
		}
		if target != "" && p.tokenParam != "" {
			return withQuery(first, url.Values{p.tokenParam: {target}}.Encode()), nil
		}
	}
	if target == "" && p.followsLinks {
		target = nextLinkOf(page.header)
	}
	if target == "" {
		return nil, nil
	}
	next, err := page.url.Parse(target)
	if err != nil {
		return nil, errors.New("the next page's URL is malformed")
	} else if !sameOrigin(next, first) {
		return nil, fmt.Errorf("the next page, at %s://%s, is outside the dataset's origin", next.Scheme, next.Host)
	}
	next.User, next.Fragment, next.RawQuery = nil, "", strings.ReplaceAll(next.RawQuery, " ", "%20")
	return next, nil
}

// The parts of a Link header, by RFC 8288.
var (
	link          = regexp.MustCompile(`<([^>]*)>((?:"(?:[^"\\]|\\.)*"|[^,"])*)`)
	linkParameter = regexp.MustCompile(`;\s*([^\s=;]+)\s*=\s*("(?:[^"\\]|\\.)*"|[^;]*)`)
)

func nextLinkOf(header http.Header) string { return nextLink(strings.Join(header.Values("Link"), ",")) }

func nextLink(header string) string {
	for _, found := range link.FindAllStringSubmatch(header, -1) {
		for _, parameter := range linkParameter.FindAllStringSubmatch(strings.ToLower(found[2]), -1) {
			if parameter[1] == "rel" && slices.Contains(strings.Fields(strings.Trim(parameter[2], `"' `)), "next") {
				return strings.TrimSpace(found[1])
			}
		}
	}
	return ""
}

// rows returns the content of each of a body's rows.
func (p *paging) rows(body []byte) (rows []string, err error) {
	if len(bytes.TrimSpace(body)) == 0 {
		return nil, nil
	} else if !json.Valid(body) {
		if p.dataPointer+p.nextPointer != "" || p.mapToArray {
			return nil, errors.New("the response is not JSON")
		}
		return lines(body), nil
	}
	data := pointAt(body, p.dataPointer)
	switch {
	case data == nil:
		return nil, fmt.Errorf("the response has nothing at pagination_data_pointer %s", p.dataPointer)
	case string(data) == "null":
		return nil, nil
	case data[0] != '[' && (data[0] != '{' || !p.mapToArray):
		return []string{contentOf(data)}, nil
	}
	// A decoder keeps the order of an object's members.
	decoder := json.NewDecoder(bytes.NewReader(data))
	_, err = decoder.Token()
	for err == nil && decoder.More() {
		if data[0] == '{' {
			if _, err = decoder.Token(); err != nil {
				break
			}
		}
		var element json.RawMessage
		if err = decoder.Decode(&element); err == nil {
			rows = append(rows, contentOf(element))
		}
	}
	return rows, err
}

// lines returns the values of JSON Lines, or else the whole body.
func lines(body []byte) (rows []string) {
	for line := range bytes.Lines(body) {
		if line = bytes.TrimSpace(line); len(line) == 0 {
			continue
		} else if line[0] != '{' && line[0] != '[' || !json.Valid(line) {
			return []string{string(body)}
		}
		rows = append(rows, contentOf(line))
	}
	return rows
}

// contentOf returns a JSON string's text, and any other value without its spaces.
func contentOf(value []byte) string {
	var text string
	var compact bytes.Buffer
	if value[0] == '"' && json.Unmarshal(value, &text) == nil {
		return text
	} else if json.Compact(&compact, value) == nil {
		return compact.String()
	}
	return string(value)
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// pointAt returns the value at a JSON pointer, or nil.
func pointAt(value []byte, pointer string) []byte {
	value = bytes.TrimSpace(value)
	for _, step := range strings.Split(pointer, "/")[1:] {
		var members map[string]json.RawMessage
		var elements []json.RawMessage
		if json.Unmarshal(value, &members) == nil {
			value = members[pointerEscapes.Replace(step)]
		} else if i, err := strconv.ParseUint(step, 10, 31); err == nil && json.Unmarshal(value, &elements) == nil && int(i) < len(elements) {
			value = elements[i]
		} else {
			return nil
		}
	}
	return value
}
