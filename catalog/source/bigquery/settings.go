package bigquery

import (
	"cmp"
	"math"
	"net/netip"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

// The ways to authenticate.
const (
	defaultAuth = "default"
	keyAuth     = "key"
	tokenAuth   = "token"
	noAuth      = "none"
)

type settings struct {
	// project runs the jobs, and pays for them. It may be empty until the credentials are read.
	project string
	// tableProject is empty if it is project.
	tableProject, dataset, table string
	isQuoted                     bool
	location, endpoint           string
	auth                         string
	keyFile, keyJSON, token      string
	quotaProject                 string
	// timeout bounds a request, with its retries.
	timeout        time.Duration
	maxBytesBilled int64
}

// read puts the connector's own parameters over what ADBC's have given.
func (s *settings) read(dataset *spicepod.Dataset, params *spicepod.ParamReader) error {
	s.project, s.dataset = params.Text("bigquery_project_id", s.project), params.Text("bigquery_dataset_id", s.dataset)
	s.location, s.endpoint = params.Text("bigquery_location", s.location), params.Text("bigquery_endpoint", s.endpoint)
	s.quotaProject = params.Text("bigquery_quota_project", s.quotaProject)
	s.maxBytesBilled = params.Int("bigquery_maximum_bytes_billed", 0, 1, math.MaxInt64)
	if s.timeout = params.Duration("bigquery_timeout", 2*time.Minute); s.timeout <= 0 {
		params.Fail("bigquery_timeout", "it must be more than 0")
	}
	if s.project != "" && !projectForm.MatchString(s.project) {
		params.Fail("bigquery_project_id", "a project's ID has only letters, digits and hyphens")
	}
	s.readAuth(params)
	if s.keyFile != "" && !filepath.IsAbs(s.keyFile) {
		s.keyFile = filepath.Join(dataset.Dir, s.keyFile)
	}
	s.checkEndpoint(params)
	_, path := params.From(dataset)
	if !s.parsePath(path) {
		return pgerror.New(pgerror.InvalidName, "`from` must name a table of BigQuery as [project.]dataset.table").
			WithHint("The dataset may be left out if bigquery_dataset_id or the driver's option dataset_id gives it.")
	}
	s.project = cmp.Or(s.project, s.tableProject)
	return nil
}

func (s *settings) readAuth(params *spicepod.ParamReader) {
	file, key, token := params.Text("bigquery_credentials_file", ""), params.Secret("bigquery_credentials_json"), params.Secret("bigquery_access_token")
	// What is only among the pod's secrets yields to what the dataset names.
	if s.auth != "" || file != "" || params.Has("bigquery_credentials_json") || params.Has("bigquery_access_token") {
		if !params.Has("bigquery_credentials_json") {
			key = ""
		}
		if !params.Has("bigquery_access_token") {
			token = ""
		}
	}
	if file+key+token != "" {
		s.auth, s.keyFile, s.keyJSON, s.token = "", file, key, token
	}
	if chosen := params.OneOf("bigquery_auth", defaultAuth, keyAuth, tokenAuth, noAuth); params.Has("bigquery_auth") {
		s.auth = chosen
	}
	hasKey := s.keyFile+s.keyJSON != ""
	switch {
	case s.keyFile != "" && s.keyJSON != "", s.auth == "" && hasKey && s.token != "":
		params.Fail("bigquery_auth", "give only one of bigquery_credentials_file, bigquery_credentials_json and bigquery_access_token")
	case s.auth == keyAuth && !hasKey:
		params.Fail("bigquery_auth", "a key needs bigquery_credentials_file or bigquery_credentials_json")
	case s.auth == tokenAuth && s.token == "":
		params.Fail("bigquery_auth", "a token needs bigquery_access_token")
	case s.auth != "":
	case hasKey:
		s.auth = keyAuth
	case s.token != "":
		s.auth = tokenAuth
	case params.Has("bigquery_credentials_file") || params.Has("bigquery_credentials_json") || params.Has("bigquery_access_token"):
		params.Fail("bigquery_auth", "the credentials that are given are empty")
	case strings.HasPrefix(s.endpoint, "http://"):
		s.auth = noAuth
	default:
		s.auth = defaultAuth
	}
}

func (s *settings) checkEndpoint(params *spicepod.ParamReader) {
	if s.endpoint == "" {
		return
	}
	u, err := url.Parse(s.endpoint)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || strings.ContainsAny(s.endpoint, "?#") {
		params.Fail("bigquery_endpoint", "it must have the form http[s]://host[:port][/path]")
		return
	}
	address, _ := netip.ParseAddr(u.Hostname()) // a name gives one that is not loopback
	if u.Scheme == "http" && s.auth != noAuth && !address.IsLoopback() && u.Hostname() != "localhost" {
		params.Fail("bigquery_endpoint", "credentials go to another machine only over https; for an emulator, set bigquery_auth to none")
	}
	s.endpoint = strings.TrimSuffix(s.endpoint, "/") + "/"
	if u.Path == "" || u.Path == "/" {
		s.endpoint += "bigquery/v2/"
	}
}

var (
	// A project's ID may begin with a domain and a colon.
	projectForm = regexp.MustCompile(`^([a-zA-Z0-9][a-zA-Z0-9.-]*:)?\w[\w-]*$`)
	datasetForm = regexp.MustCompile(`^\w+$`)
	tableForm   = regexp.MustCompile(`^[\pL\pM\pN\p{Pc}\p{Pd}\p{Zs}]+\*?$`)
)

// parsePath takes [[project.]dataset.]table, or project:dataset.table. No name of BigQuery's has a quote in it, and only a project's has a dot.
func (s *settings) parsePath(path string) bool {
	s.isQuoted = strings.ContainsAny(path, "`\"")
	path = strings.NewReplacer("`", "", `"`, "").Replace(path)
	last := strings.LastIndexByte(path, '.')
	if s.table = path[last+1:]; last >= 0 {
		before := strings.LastIndexAny(path[:last], ".:")
		if s.dataset = path[before+1 : last]; before >= 0 {
			if s.tableProject = path[:before]; !projectForm.MatchString(s.tableProject) {
				return false
			}
		}
	}
	return datasetForm.MatchString(s.dataset) && tableForm.MatchString(s.table)
}
