package iceberg

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/apache/iceberg-go/catalog/rest"

	"pimento/catalog/source/s3"
	"pimento/catalog/spicepod"
	"pimento/storage/objstore/s3client"
)

// maxStores bounds a connection's S3 clients, since a catalog may give new credentials with each answer.
const maxStores = 64

// settings say how a catalog and its storage are reached.
type settings struct {
	uri, prefix, warehouse             string
	token, credential, scope, tokenURL string
	signs                              bool
	signingRegion, signingName         string
	s3                                 s3client.Settings
	// pathStyle is "true", "false", or "" if the pod does not say.
	pathStyle string
}

func readSettings(params *spicepod.ParamReader) settings {
	s := settings{
		warehouse: params.Text("iceberg_warehouse", ""), token: params.Secret("iceberg_token"), credential: params.Secret("iceberg_oauth2_credential"),
		scope: params.Text("iceberg_oauth2_scope", ""), tokenURL: params.Text("iceberg_oauth2_server_url", ""),
		signs:         params.Bool("iceberg_sigv4_enabled", false),
		signingRegion: params.Text("iceberg_signing_region", ""), signingName: params.Text("iceberg_signing_name", ""),
		s3: s3client.Settings{Endpoint: params.Text("iceberg_s3_endpoint", ""), Region: params.Text("iceberg_s3_region", ""), AllowHTTP: true,
			Key: params.Secret("iceberg_s3_access_key_id"), Secret: params.Secret("iceberg_s3_secret_access_key"), SessionToken: params.Secret("iceberg_s3_session_token")},
	}
	if _, secret, hasID := strings.Cut(s.credential, ":"); hasID {
		params.Hide(secret)
	}
	if pathStyle := params.Bool("iceberg_s3_path_style_access", false); params.Has("iceberg_s3_path_style_access") {
		s.pathStyle = strconv.FormatBool(pathStyle)
	}
	if params.Has("iceberg_s3_role_arn") {
		params.Fail("iceberg_s3_role_arn", "assuming a role is not supported; name it in the server's AWS configuration")
	}
	params.Ignore("iceberg_s3_connect_timeout")
	return s
}

var awsCatalog = regexp.MustCompile(`^https://(glue|s3tables)\.([a-z0-9-]+)\.amazonaws\.com(/|$)`)

// connection is shared by the tables that have the same settings.
type connection struct {
	settings settings
	// users belongs to connections.
	users int

	mu      sync.Mutex
	catalog *rest.Catalog
	stores  map[s3client.Settings]*s3.Store
	writers map[string]*writers
}

var connections = struct {
	sync.Mutex
	open map[settings]*connection
}{open: map[settings]*connection{}}

// connect does no I/O. The caller must leave.
func connect(s settings, p place) (*connection, error) {
	s.uri, s.prefix = p.uri, p.prefix
	if service := awsCatalog.FindStringSubmatch(s.uri); service != nil {
		s.signs, s.signingName, s.signingRegion = true, cmp.Or(s.signingName, service[1]), cmp.Or(s.signingRegion, service[2])
		s.s3.Region = cmp.Or(s.s3.Region, service[2])
		if account, isGlue := strings.CutPrefix(s.prefix, "catalogs/"); isGlue {
			s.warehouse = cmp.Or(s.warehouse, account)
		}
	}
	if u, err := url.Parse(s.tokenURL); s.tokenURL != "" && (err != nil || u.Host == "" || u.User != nil || u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("iceberg_oauth2_server_url must have the form https://HOST/PATH")
	} else if err := s.s3.Check(); err != nil {
		return nil, err
	}
	connections.Lock()
	defer connections.Unlock()
	c := connections.open[s]
	if c == nil {
		c = &connection{settings: s, stores: map[s3client.Settings]*s3.Store{}, writers: map[string]*writers{}}
		connections.open[s] = c
	}
	c.users++
	return c, nil
}

// leave releases idle connections with the last user. Work under way can go on.
func (c *connection) leave() {
	connections.Lock()
	defer connections.Unlock()
	if c.users--; c.users > 0 {
		return
	}
	delete(connections.open, c.settings)
	c.forgetCatalog()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closeStores()
}

func (c *connection) closeStores() {
	for _, store := range c.stores {
		store.Close()
	}
	clear(c.stores)
}

// bucketStore returns the S3 client for a table. What the pod says wins over what the table's catalog has granted.
func (c *connection) bucketStore(granted map[string]string) *s3.Store {
	s := c.settings.s3
	s.Endpoint, s.Region = cmp.Or(s.Endpoint, granted["s3.endpoint"]), cmp.Or(s.Region, granted["s3.region"], granted["client.region"])
	s.PathStyle = cmp.Or(c.settings.pathStyle, strings.ToLower(granted["s3.path-style-access"]), strconv.FormatBool(s.Endpoint != "")) == "true"
	if s.Key == "" {
		s.Key, s.Secret, s.SessionToken = granted["s3.access-key-id"], granted["s3.secret-access-key"], granted["s3.session-token"]
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stores[s] == nil {
		if len(c.stores) == maxStores {
			c.closeStores()
		}
		c.stores[s] = s3.NewStore(s)
	}
	return c.stores[s]
}

func (c *connection) writersOf(link string) *writers {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.writers[link] == nil {
		c.writers[link] = &writers{}
	}
	return c.writers[link]
}
