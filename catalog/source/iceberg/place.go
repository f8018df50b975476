package iceberg

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

const (
	tableForms = "iceberg:https://HOST/v1/namespaces/NAMESPACE/tables/TABLE, iceberg:s3://BUCKET/FOLDER or iceberg:file:///FOLDER"
	// levelSeparator stands between the levels of a namespace in a URL.
	levelSeparator = "\x1f"
)

// place is what a `from` names: something in a REST catalog, or else a folder.
type place struct {
	// uri is the catalog's up to /v1, and prefix is what follows that, still escaped.
	uri, prefix string
	namespace   []string
	name        string
	// folder is a table's or a warehouse's. file is set if just that metadata file is read.
	folder, file string
}

// A REST catalog's paths, from the most specific. Each gives the base, the prefix, the namespace and the table.
var restPaths = []*regexp.Regexp{
	regexp.MustCompile(`^(.*)/v1(?:/(.+))?/namespaces/([^/]+)/tables/([^/]+)$`),
	regexp.MustCompile(`^(.*)/v1(?:/(.+?))??/namespaces(?:/([^/]+)(?:/tables)?)?()$`),
	regexp.MustCompile(`^(.*?)(?:/v1)?()()()$`),
}

func readPlace(dataset *spicepod.Dataset, params *spicepod.ParamReader) (place, error) {
	if dataset.FollowsChanges() {
		return place{}, pgerror.Unsupported(`refresh_mode "changes" on iceberg`).
			WithDetail("An Iceberg table has snapshots and no stream of changes: its delete files name positions or values, and not the rows that they remove.").
			WithHint("Use refresh_mode: full, which applies them.")
	}
	_, text := params.From(dataset)
	return parsePlace(text, dataset.Dir)
}

// parsePlace takes a relative folder to be in dir. Its errors leave out the text, which may have a password.
func parsePlace(text, dir string) (p place, _ error) {
	if text == "" {
		return p, fmt.Errorf("from names nothing: write %s", tableForms)
	} else if !strings.HasPrefix(text, "http://") && !strings.HasPrefix(text, "https://") {
		return parseFolder(text, dir)
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" {
		return p, fmt.Errorf("from is not a valid URL: write %s", tableForms)
	} else if u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return p, errors.New("the URL in from cannot have a user, a query or a fragment: use iceberg_token, iceberg_oauth2_credential and iceberg_warehouse")
	}
	var parts []string
	for i := 0; parts == nil; i++ { // the last matches all
		parts = restPaths[i].FindStringSubmatch(strings.TrimRight(u.EscapedPath(), "/"))
	}
	p.uri, p.prefix = (&url.URL{Scheme: u.Scheme, Host: u.Host}).String()+parts[1], parts[2]
	namespace, _ := url.PathUnescape(parts[3]) // EscapedPath is well-formed
	if p.name, _ = url.PathUnescape(parts[4]); namespace != "" {
		p.namespace = strings.Split(namespace, levelSeparator)
	}
	return p, nil
}

func parseFolder(text, dir string) (p place, _ error) {
	if path, isLocal := localPath(text); isLocal {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		p.folder = "file://" + filepath.Clean(path)
	} else if path, isS3 := bucketPath(text); !isS3 {
		return p, errScheme(text)
	} else if bucket, _, _ := strings.Cut(path, "/"); bucket == "" || strings.ContainsAny(bucket, "@:? ") {
		return p, fmt.Errorf("from names no bucket: write %s", tableForms)
	} else {
		p.folder = strings.TrimRight(text, "/")
	}
	return p, nil
}

// pin notes the one metadata file that a dataset names, if it does.
func (p *place) pin(params *spicepod.ParamReader) error {
	path := cmp.Or(params.Text("iceberg_metadata_path", ""), params.Text("metadata_path", ""))
	switch {
	case path != "" && p.uri != "":
		return errors.New("metadata_path applies only to a table in a folder: remove it, or write the folder in from")
	case path == "" && metadataSuffix.MatchString(p.folder):
		p.file = p.folder
	case path == "":
	case strings.Contains(path, ":/") || filepath.IsAbs(path) && !strings.HasPrefix(path, "/metadata/"):
		p.file = path
	default:
		p.file = p.folder + "/" + strings.TrimPrefix(path, "/")
	}
	if folder, isHint := strings.CutSuffix(p.file, "/metadata/"+hintName); isHint {
		p.folder, p.file = folder, ""
	}
	return nil
}

// identifier names the table to iceberg-go, which escapes only a namespace.
func (p place) identifier() []string {
	return append(slices.Clone(p.namespace), strings.NewReplacer("%", "%25", "/", "%2F").Replace(p.name))
}

// tableURL returns that of a table in the same REST catalog.
func (p place) tableURL(namespace []string, name string) string {
	return strings.TrimSuffix(p.uri+"/v1/"+p.prefix, "/") + "/namespaces/" + url.PathEscape(strings.Join(namespace, levelSeparator)) + "/tables/" + url.PathEscape(name)
}
