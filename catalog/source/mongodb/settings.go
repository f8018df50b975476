package mongodb

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"pimento/catalog/spicepod"
)

// connectTimeout bounds the search for a server, unless the connection string says otherwise.
const connectTimeout = 10 * time.Second

// settings say how to reach a deployment. Datasets whose settings are equal share a client.
type settings struct {
	uri string
	// hosts and user are those of uri. sslMode is empty if that decides.
	hosts, user              string
	sslMode, rootCertificate string
}

// readSettings also returns the database, which may be empty.
func readSettings(params *spicepod.ParamReader) (s settings, database string) {
	s = settings{hosts: params.Text("mongodb_host", "localhost"), user: params.Text("mongodb_user", ""),
		sslMode: params.OneOf("mongodb_sslmode", "required", "preferred", "disabled"), rootCertificate: params.Path("mongodb_sslrootcert")}
	database = params.Text("mongodb_db", "")
	port, password := params.Int("mongodb_port", 27017, 1, 65535), params.Secret("mongodb_pass")
	u, query := url.URL{Scheme: "mongodb", Path: "/"}, url.Values{}
	if params.Bool("mongodb_srv", false) {
		u.Scheme = "mongodb+srv"
	} else {
		s.hosts = net.JoinHostPort(s.hosts, strconv.FormatInt(port, 10))
	}
	if params.Bool("mongodb_direct_connection", false) {
		query.Set("directConnection", "true")
	}
	if authSource := params.Text("mongodb_auth_source", "admin"); s.user != "" {
		u.User = url.UserPassword(s.user, password)
		query.Set("authSource", authSource)
	}
	u.Host, u.RawQuery = s.hosts, query.Encode()
	s.uri = u.String()

	// A string that only the secret stores have must not redirect a dataset that names its host.
	if params.Has("mongodb_connection_string") || !params.Has("mongodb_host") {
		if text := params.Secret("mongodb_connection_string"); text != "" {
			return s.withURI(text, params), databaseOf(text, database)
		}
	}
	if strings.ContainsAny(s.hosts, "/?@,% ") {
		params.Fail("mongodb_host", "it must be one host's name; use mongodb_connection_string for more")
	}
	return s, database
}

// withURI quotes none of it in an error, as a password may have strayed anywhere. url.Parse takes only one host.
func (s settings) withURI(text string, params *spicepod.ParamReader) settings {
	scheme, rest, _ := strings.Cut(text, "://")
	s.uri, s.user = text, ""
	isValid := scheme == "mongodb" || scheme == "mongodb+srv"
	if credentials, after, hasUser := strings.Cut(rest, "@"); hasUser {
		user, password, _ := strings.Cut(credentials, ":")
		plain, err := url.PathUnescape(password)
		params.Hide(password)
		params.Hide(plain)
		s.user, rest = user, after
		isValid = isValid && err == nil && !strings.ContainsAny(credentials, "/?") && !strings.Contains(password, ":") && !strings.Contains(rest, "@")
	}
	if s.hosts = rest[:strings.IndexAny(rest+"/", "/?")]; !isValid || s.hosts == "" {
		params.Fail("mongodb_connection_string", "it must be mongodb://user:password@host:port/database?options, or mongodb+srv://…, with special characters percent-encoded")
	}
	if !params.Has("mongodb_sslmode") && s.rootCertificate == "" {
		s.sslMode = ""
	}
	return s
}

func databaseOf(uri, otherwise string) string {
	_, rest, _ := strings.Cut(uri, "://")
	rest, _, _ = strings.Cut(rest, "?")
	_, path, _ := strings.Cut(rest, "/")
	if name, err := url.PathUnescape(path); err == nil && otherwise == "" {
		return name
	}
	return otherwise
}

// options may read files, and look up SRV records.
func (s settings) options() (*options.ClientOptions, error) {
	o := options.Client().SetAppName("pimento").SetConnectTimeout(connectTimeout).SetServerSelectionTimeout(connectTimeout).ApplyURI(s.uri)
	switch s.sslMode {
	case "disabled":
		o.TLSConfig = nil
	case "preferred":
		o.TLSConfig, o.Dialer = nil, tlsIfOffered{}
	case "required":
		if o.TLSConfig == nil {
			o.TLSConfig = &tls.Config{}
		}
		if s.rootCertificate == "" {
			break
		}
		pem, err := os.ReadFile(s.rootCertificate)
		if err != nil {
			return nil, fmt.Errorf("mongodb_sslrootcert: %w", err)
		}
		if o.TLSConfig.RootCAs = x509.NewCertPool(); !o.TLSConfig.RootCAs.AppendCertsFromPEM(pem) {
			return nil, errors.New("mongodb_sslrootcert: the file has no PEM certificate")
		}
	}
	return o, nil
}

// tlsIfOffered checks no certificate, and does without TLS if the server has none.
type tlsIfOffered struct{}

func (tlsIfOffered) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	secure := tls.Dialer{Config: &tls.Config{InsecureSkipVerify: true}}
	if conn, err := secure.DialContext(ctx, network, address); err == nil {
		return conn, nil
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}
