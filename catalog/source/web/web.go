package web

import (
	"errors"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"pimento/catalog/source"
	"pimento/catalog/source/files"
	"pimento/catalog/spicepod"
)

func init() {
	source.Register("http", open)
	source.Register("https", open)
}

// apiKeys are the parameters that make an API of a JSON file's URL.
var apiKeys = []string{"allowed_request_paths", "request_query_filters", "request_body_filters", "request_header_filters", "pagination",
	"pagination_next_pointer", "pagination_data_pointer", "pagination_query_params", "pagination_link_header", "pagination_max_pages",
	"pagination_token_param", "pagination_page_size", "pagination_data_map_to_array"}

func open(dataset *spicepod.Dataset, params *spicepod.ParamReader) (source.Source, error) {
	from, _ := params.From(dataset)
	base, err := url.Parse(from)
	if err != nil || base.Hostname() == "" {
		return nil, errors.New("from is not a URL of the form https://host/path")
	}
	if port := params.Int("http_port", 0, 1, 65535); port != 0 {
		base.Host = net.JoinHostPort(base.Hostname(), strconv.FormatInt(port, 10))
	}
	format := strings.ToLower(params.Text("file_format", "auto"))
	if format == "auto" {
		format = files.FormatOf(base.Path)
	}
	c := newClient(base, params)
	if format == "" || format == "text" || format == "txt" || format == "json" && slices.ContainsFunc(apiKeys, params.Has) {
		return newAPI(c, params), nil
	}
	store := newFileStore(c, params)
	return files.New(store, store.name, dataset, params)
}

func sameOrigin(a, b *url.URL) bool {
	port := func(u *url.URL) string {
		if u.Port() != "" {
			return u.Port()
		} else if u.Scheme == "https" {
			return "443"
		}
		return "80"
	}
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

// commaList splits a parameter at its commas.
func commaList(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
