package bigquery

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

// driverOptions are those of ADBC's driver for BigQuery, without their prefix.
type driverOptions map[string]string

var (
	plainOptions  = []string{"project_id", "dataset_id", "location", "endpoint", "auth_type", "auth.client_id", "auth.quota_project"}
	secretOptions = []string{"auth_credentials", "auth.access_token", "auth.client_secret", "auth.refresh_token"}
	// uriOptions has the option that each key of a URI's query stands for.
	uriOptions = map[string]string{"DatasetId": "dataset_id", "Location": "location", "OAuthType": "auth_type", "AuthCredentials": "auth_credentials",
		"AuthClientId": "auth.client_id", "AuthClientSecret": "auth.client_secret", "AuthRefreshToken": "auth.refresh_token", "QuotaProject": "auth.quota_project"}
	// nameForm is what an error may quote: anything else could be a piece of a secret.
	nameForm = regexp.MustCompile(`^(adbc\.)?bigquery\.[a-z_.]+$`)
)

// readADBC reads Spice's spelling.
func readADBC(params *spicepod.ParamReader) (settings, error) {
	switch driver := params.Text("adbc_driver", ""); driver {
	case "bigquery":
	case "":
		return settings{}, pgerror.New(pgerror.InvalidParameterValue, "the connector adbc needs adbc_driver: bigquery")
	default:
		return settings{}, pgerror.Unsupported(`the ADBC driver "%s"`, driver).WithHint("The only adbc_driver is bigquery.")
	}
	params.Ignore("adbc_driver_path", "connection_pool_size", "connection_pool_min_idle")
	options := driverOptions{}
	if err := options.parseURI(params.Text("adbc_uri", "")); err != nil {
		params.Fail("adbc_uri", "%v", err)
	}
	if err := options.parse(params.Text("adbc_driver_options", "")); err != nil {
		params.Fail("adbc_driver_options", "%v", err)
	}
	for _, name := range secretOptions {
		params.Hide(options[name])
	}
	s, err := options.settings()
	if err != nil && params.Err() == nil {
		params.Fail("adbc_driver_options", "%v", err)
	}
	return s, params.Err()
}

func (o driverOptions) parseURI(text string) error {
	if text == "" {
		return nil
	}
	errForm := errors.New("it must have the form bigquery://[host[:port]]/project[?key=value&…]")
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "bigquery" || u.User != nil || !projectForm.MatchString(strings.Trim(u.Path, "/")) {
		return errForm
	}
	if o["project_id"] = strings.Trim(u.Path, "/"); u.Host != "" {
		o["endpoint"] = u.Host
	}
	values, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return errForm
	}
	for key := range values {
		if uriOptions[key] == "" {
			return fmt.Errorf("its query may have only the keys %s", strings.Join(slices.Sorted(maps.Keys(uriOptions)), ", "))
		}
		o[uriOptions[key]] = values.Get(key)
	}
	return nil
}

// parse reads key=value pairs between semicolons. A value that is a JSON object may have semicolons of its own.
func (o driverOptions) parse(text string) error {
	for place := 1; ; place++ {
		if text = strings.TrimLeft(text, "; \t\r\n"); text == "" {
			return nil
		}
		key, rest, found := strings.Cut(text, "=")
		if key = strings.TrimSpace(key); !found || !nameForm.MatchString(key) {
			return fmt.Errorf("option %d does not have the form adbc.bigquery.sql.name=value", place)
		}
		name := strings.TrimPrefix(strings.TrimPrefix(key, "adbc."), "bigquery.sql.")
		if known := slices.Concat(plainOptions, secretOptions); !slices.Contains(known, name) {
			return fmt.Errorf("the option %s is not supported; those under adbc.bigquery.sql are %s", key, strings.Join(known, ", "))
		}
		var object json.RawMessage
		if rest = strings.TrimSpace(rest); strings.HasPrefix(rest, "{") && json.NewDecoder(strings.NewReader(rest)).Decode(&object) != nil {
			return fmt.Errorf("the value of %s is not valid JSON", key)
		}
		var tail string
		tail, text, _ = strings.Cut(rest[len(object):], ";")
		o[name] = strings.TrimSpace(string(object) + tail)
	}
}

func (o driverOptions) settings() (s settings, _ error) {
	s = settings{project: o["project_id"], dataset: o["dataset_id"], location: o["location"], endpoint: o["endpoint"], quotaProject: o["auth.quota_project"]}
	if s.endpoint != "" && !strings.Contains(s.endpoint, "://") {
		s.endpoint = "https://" + s.endpoint
	}
	var needed []string
	kind := o["auth_type"]
	switch kind = kind[strings.LastIndexByte(kind, '.')+1:]; kind { // a URI gives a number
	case "":
		if slices.ContainsFunc(secretOptions, func(name string) bool { return o[name] != "" }) {
			return s, errors.New("credentials need an auth_type, such as json_credential_file")
		}
	case "auth_bigquery", "app_default_credentials", "0":
		s.auth = defaultAuth
	case "json_credential_file", "1":
		s.auth, s.keyFile, needed = keyAuth, o["auth_credentials"], []string{"auth_credentials"}
	case "json_credential_string", "2":
		s.auth, s.keyJSON, needed = keyAuth, o["auth_credentials"], []string{"auth_credentials"}
	case "user_authentication", "3":
		key, _ := json.Marshal(map[string]string{"type": "authorized_user", // strings cannot fail
			"client_id": o["auth.client_id"], "client_secret": o["auth.client_secret"], "refresh_token": o["auth.refresh_token"]})
		s.auth, s.keyJSON, needed = keyAuth, string(key), []string{"auth.client_id", "auth.client_secret", "auth.refresh_token"}
	case "temporary_access_token":
		s.auth, s.token = tokenAuth, cmp.Or(o["auth.access_token"], o["auth_credentials"])
		if s.token == "" {
			needed = []string{"auth.access_token"}
		}
	case "anonymous":
		s.auth = noAuth
	default:
		return s, errors.New("auth_type must be app_default_credentials, json_credential_file, json_credential_string, user_authentication, temporary_access_token or anonymous")
	}
	if slices.ContainsFunc(needed, func(name string) bool { return o[name] == "" }) {
		return settings{}, fmt.Errorf("this auth_type needs %s", strings.Join(needed, ", "))
	}
	return s, nil
}
