package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/net/http/httpguts"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
)

// The arguments of a request, in the order of their columns.
const (
	pathArgument = iota
	queryArgument
	bodyArgument
	headersArgument
	argumentCount
)

const maxPathBytes = 1024

// arguments are the values of a row's request_* columns. One that is not given is empty.
type arguments [argumentCount]string

// enablers has what permits each argument.
var enablers = arguments{"allowed_request_paths", "request_query_filters: enabled", "request_body_filters: enabled", "request_header_filters: enabled"}

// framingHeaders decide where a request goes and where it ends, which is not for a query to say.
var framingHeaders = []string{"Host", "Content-Length", "Transfer-Encoding", "Connection", "Upgrade"}

// permissions say what a query may put in a request.
type permissions struct {
	enabled        [argumentCount]bool
	maxBytes       [argumentCount]int64
	paths, headers []string
	maxRequests    int64
}

func readPermissions(c *client, params *spicepod.ParamReader) permissions {
	p := permissions{paths: commaList(params.Text("allowed_request_paths", "")), maxRequests: params.Int("max_request_partitions", 10_000, 1, 1_000_000)}
	p.enabled = [...]bool{p.paths != nil, params.Bool("request_query_filters", false), params.Bool("request_body_filters", false), params.Bool("request_header_filters", false)}
	p.maxBytes = [...]int64{maxPathBytes, params.Int("max_request_query_length", 1024, 1, 4096),
		params.Int("max_request_body_bytes", 16<<10, 1, 64<<10), params.Int("max_request_headers_length", 16<<10, 1, 1<<20)}
	for _, pattern := range p.paths {
		if !isPlainPath(pattern) || !doublestar.ValidatePattern(pattern) {
			params.Fail("allowed_request_paths", "%q is not a glob that starts with / and has no . or .. part", pattern)
		}
	}
	for _, name := range commaList(params.Text("request_header_allowlist", "")) {
		name = http.CanonicalHeaderKey(name)
		if p.headers = append(p.headers, name); !httpguts.ValidHeaderFieldName(name) || slices.Contains(framingHeaders, name) {
			params.Fail("request_header_allowlist", "%q is not a header that a query can set", name)
		} else if name == "Authorization" && (c.tokens != nil || c.header.Get(name) != "") {
			params.Fail("request_header_allowlist", "it cannot have Authorization, as the dataset has credentials")
		}
	}
	if p.enabled[headersArgument] && p.headers == nil {
		params.Fail("request_header_allowlist", "request_header_filters needs it")
	}
	return p
}

// isPlainPath reports whether a decoded path means to any server what it means to a glob.
func isPlainPath(path string) bool {
	for part := range strings.SplitSeq(path, "/") {
		if part, _, _ = strings.Cut(part, ";"); part == "." || part == ".." {
			return false
		}
	}
	return strings.HasPrefix(path, "/") && !strings.Contains(path, `\`) && !strings.ContainsFunc(path, unicode.IsControl)
}

// combine returns every combination of the values that filters give to the arguments.
// A join's keys are left out, or the answer would depend on the plan.
func (p *permissions) combine(filters []source.Filter) ([]arguments, error) {
	all := []arguments{{}}
	for argument := range argumentCount {
		values, isGiven := []string{""}, false
		for _, filter := range filters {
			if filter.On.Name != columns[argument].Name || filter.Kind != scan.In || filter.Optional {
				continue
			}
			var own []string
			for _, value := range filter.Values {
				if text := string(value.Data); !isGiven || slices.Contains(values, text) {
					own = append(own, text)
				}
			}
			values, isGiven = own, true
		}
		if int64(len(all))*int64(len(values)) > p.maxRequests {
			return nil, pgerror.New(pgerror.ProgramLimitExceeded, "the filters ask for more than %d requests", p.maxRequests).WithHint("Raise max_request_partitions.")
		}
		var wider []arguments
		for _, a := range all {
			for _, a[argument] = range values {
				wider = append(wider, a)
			}
		}
		all = wider
	}
	return all, nil
}

// build makes the call that some arguments stand for, if it is permitted.
func (p *permissions) build(base *url.URL, a arguments) (call, error) {
	for argument, value := range a {
		if name := columns[argument].Name; value != "" && !p.enabled[argument] {
			return call{}, pgerror.New(pgerror.InsufficientPrivilege, "a filter on %s needs the parameter %s", name, enablers[argument])
		} else if int64(len(value)) > p.maxBytes[argument] {
			return call{}, pgerror.New(pgerror.ProgramLimitExceeded, "%s is longer than %d bytes", name, p.maxBytes[argument])
		}
	}
	u, err := p.locate(base, a[pathArgument])
	if err != nil {
		return call{}, err
	}
	if query := escapeQuery(strings.TrimPrefix(a[queryArgument], "?")); query != "" {
		// Many servers take the last of two values, which would undo what the pod has fixed.
		fixed := queryNames(base.RawQuery)
		for _, name := range queryNames(query) {
			if slices.Contains(fixed, name) {
				return call{}, pgerror.New(pgerror.InsufficientPrivilege, "request_query cannot set %q, which the dataset's URL has", name)
			}
		}
		u.RawQuery = strings.TrimPrefix(u.RawQuery+"&"+query, "&")
	}
	header, err := p.header(a[headersArgument])
	return call{u, header, a[bodyArgument]}, err
}

func (p *permissions) locate(base *url.URL, path string) (*url.URL, error) {
	if path == "" {
		return below(base, ""), nil
	}
	decoded := unescape(path)
	if !isPlainPath(decoded) || !isPlainPath(unescape(decoded)) {
		return nil, pgerror.New(pgerror.InvalidParameterValue, "request_path %q must start with / and have no . or .. part, backslash or control character", path)
	}
	if !slices.ContainsFunc(p.paths, func(pattern string) bool { return doublestar.MatchUnvalidated(unescape(pattern), decoded) }) {
		return nil, pgerror.New(pgerror.InsufficientPrivilege, "request_path %q is not among allowed_request_paths", path)
	}
	return below(base, path), nil
}

// below returns a copy of a URL with more of a path.
func below(base *url.URL, path string) *url.URL {
	u := *base
	if path != "" {
		u.RawPath = strings.TrimSuffix(base.EscapedPath(), "/") + escape(path, "/:@!$&'()*+,=")
		u.Path = unescape(u.RawPath)
	}
	return &u
}

func (p *permissions) header(text string) (http.Header, error) {
	var values map[string]string
	if text != "" && json.Unmarshal([]byte(text), &values) != nil {
		return nil, pgerror.New(pgerror.InvalidParameterValue, "request_headers must be a JSON object of strings")
	}
	header := http.Header{}
	for name, value := range values {
		if !slices.Contains(p.headers, http.CanonicalHeaderKey(name)) {
			return nil, pgerror.New(pgerror.InsufficientPrivilege, "the header %q is not in request_header_allowlist", name)
		} else if !httpguts.ValidHeaderFieldValue(value) || header.Values(name) != nil {
			return nil, pgerror.New(pgerror.InvalidParameterValue, "the header %q has a control character or is given twice", name)
		}
		header.Set(name, value)
	}
	return header, nil
}

// escape percent-encodes all but letters, digits, unreserved marks, the bytes of keep, and what is encoded already.
func escape(text, keep string) string {
	var out strings.Builder
	for i, b := range []byte(text) {
		isEncoded := b == '%' && i+2 < len(text) && strings.Trim(text[i+1:i+3], "0123456789abcdefABCDEF") == ""
		if isEncoded || 'a' <= b|0x20 && b|0x20 <= 'z' || strings.IndexByte("0123456789-._~", b) >= 0 || strings.IndexByte(keep, b) >= 0 {
			out.WriteByte(b)
		} else {
			fmt.Fprintf(&out, "%%%02X", b)
		}
	}
	return out.String()
}

func escapeQuery(query string) string { return escape(query, "/:@!$&'()*+,=?[]") }

// unescape leaves a stray percent sign as it is.
func unescape(text string) string {
	decoded, _ := url.PathUnescape(escape(text, "")) // what escape returns is well-formed
	return decoded
}

func queryName(pair string) string {
	name, _, _ := strings.Cut(pair, "=")
	return unescape(strings.ReplaceAll(name, "+", " "))
}

func queryNames(query string) (names []string) {
	for pair := range strings.SplitSeq(query, "&") {
		if pair != "" {
			names = append(names, queryName(pair))
		}
	}
	return names
}

// withQuery returns a copy of a URL in which some encoded pairs replace those of the same names.
func withQuery(u *url.URL, pairs string) *url.URL {
	names, changed := queryNames(pairs), *u
	kept := slices.DeleteFunc(strings.Split(u.RawQuery, "&"), func(pair string) bool { return pair == "" || slices.Contains(names, queryName(pair)) })
	changed.RawQuery = strings.Join(append(kept, pairs), "&")
	return &changed
}
