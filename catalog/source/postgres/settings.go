package postgres

import (
	"bufio"
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

// defaults has a value for each keyword that pgconn would otherwise take from a PG variable or the home directory.
const defaults = `host=localhost port=5432 dbname='' user=postgres password='' passfile='' application_name=pimento
	connect_timeout=10 sslmode=verify-full sslkey='' sslcert='' sslcertmode=allow sslsni=1 sslrootcert='' sslpassword=''
	sslnegotiation=postgres target_session_attrs=any timezone=UTC options='' min_protocol_version=''
	max_protocol_version='' channel_binding=prefer require_auth='' `

// socketBuffer lets one system call take all that has arrived.
const socketBuffer = 256 << 10

// settings is how to reach a server.
type settings struct {
	config *pgconn.Config
	size   int
	// key is equal for those that may share connections, and holds secrets. identity is equal for those that see the same tables.
	key, identity string
}

func errParameter(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.InvalidParameterValue, format, args...)
}

// readSettings takes the database that `from` names, or "".
func readSettings(params *spicepod.ParamReader, database string) (*settings, error) {
	// The last value of a keyword counts.
	text := defaults + keyword("host", params.Text("pg_host", "")) +
		keyword("port", strconv.FormatInt(params.Int("pg_port", 5432, 1, 65535), 10)) +
		keyword("dbname", params.Text("pg_db", database)) +
		keyword("user", params.Text("pg_user", "")) +
		keyword("password", params.Secret("pg_pass")) +
		keyword("application_name", params.Text("pg_application_name", ""))
	mode := params.OneOf("pg_sslmode", "verify-full", "verify-ca", "require", "prefer", "disable")
	authority := params.Text("pg_sslrootcert", "")
	if !strings.Contains(authority, "-----BEGIN") {
		text, authority = text+keyword("sslrootcert", params.Path("pg_sslrootcert")), ""
	} else if mode == "require" {
		mode = "verify-ca" // as libpq does when it has an authority
	}
	text += keyword("sslmode", mode)
	size := params.Int("pg_connection_pool_size", params.Int("connection_pool_size", 5, 1, 1000), 1, 1000)
	params.Ignore("pg_connection_pool_min_idle", "connection_pool_min_idle")
	if params.Has("pg_connection_string") || !params.Has("pg_host") {
		given, err := asKeywords(params.Secret("pg_connection_string"))
		if err != nil {
			return nil, err
		}
		text += given
	}
	if err := params.Err(); err != nil {
		return nil, err
	}
	config, err := parseConfig(text)
	if err != nil {
		return nil, err
	}
	params.Hide(config.Password)
	if config.Database = cmp.Or(config.Database, config.User); database != "" && database != config.Database {
		return nil, errParameter(`from names the database "%s", but the connection is to "%s"`, database, config.Database)
	}
	if authority != "" {
		if err := trust(config, authority); err != nil {
			return nil, err
		}
	}
	identity := fmt.Sprintf("%q %d %q %q %q", config.Host, config.Port, config.Database, config.User, config.RuntimeParams)
	config.RuntimeParams["client_encoding"] = "UTF8"
	if config.RuntimeParams["options"] == "" {
		delete(config.RuntimeParams, "options")
	}
	config.DialFunc = (&net.Dialer{KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 15 * time.Second, Interval: 5 * time.Second, Count: 4}}).DialContext
	config.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(bufio.NewReaderSize(r, socketBuffer), w)
	}
	return &settings{config: config, size: int(size), key: fmt.Sprint(text, "\x00", authority, size), identity: identity}, nil
}

var keywordEscaper = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

// keyword returns a part of a connection string, or nothing for an empty value.
func keyword(name, value string) string {
	if value == "" {
		return ""
	}
	return name + "='" + keywordEscaper.Replace(value) + "' "
}

// errConnectionString quotes nothing, as any part of a malformed string may be its password.
func errConnectionString() error {
	return errParameter("pg_connection_string is malformed").
		WithHint("Write host=... dbname=... user=..., or postgresql://user:password@host:port/database with special characters percent-encoded.")
}

// asKeywords turns a connection string of either form into keywords, so that it can follow others.
func asKeywords(given string) (string, error) {
	if !strings.HasPrefix(given, "postgres://") && !strings.HasPrefix(given, "postgresql://") {
		return given, nil
	}
	u, err := url.Parse(given)
	if err != nil || u.Fragment != "" || strings.Contains(u.Path, "@") || strings.Contains(u.Host, ",") {
		return "", errConnectionString()
	}
	query, err := url.ParseQuery(strings.ReplaceAll(u.RawQuery, "+", "%2B"))
	if err != nil {
		return "", errConnectionString()
	}
	password, _ := u.User.Password()
	parts := []string{keyword("host", u.Hostname()), keyword("port", u.Port()), keyword("user", u.User.Username()),
		keyword("password", password), keyword("dbname", strings.TrimPrefix(u.Path, "/"))}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if strings.ContainsAny(name, "@='\\ \t\r\n") {
			return "", errConnectionString()
		}
		parts = append(parts, keyword(name, query.Get(name)))
	}
	return strings.Join(parts, ""), nil
}

func parseConfig(text string) (config *pgconn.Config, err error) {
	if os.Getenv("PGSERVICE") != "" { // which pgconn lets only another service override
		file, failure := os.CreateTemp("", "pimento-service-")
		if failure != nil {
			return nil, failure
		}
		defer func() { err = cmp.Or(err, os.Remove(file.Name())) }()
		if _, err := file.WriteString("[none]\n"); cmp.Or(err, file.Close()) != nil {
			return nil, fmt.Errorf("could not write %s", file.Name())
		}
		text = keyword("service", "none") + keyword("servicefile", file.Name()) + text
	}
	config, err = pgconn.ParseConfig(text)
	if failure, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		failure.ConnString = ""
		if message := strings.TrimPrefix(failure.Error(), "cannot parse ``: "); !strings.HasPrefix(message, "failed to parse") {
			return nil, errParameter("invalid connection parameters: %s", message)
		}
		return nil, errConnectionString()
	}
	return config, err
}

// trust makes the certificates in a PEM text the only authorities.
func trust(config *pgconn.Config, authority string) error {
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM([]byte(authority)) {
		return errParameter("pg_sslrootcert holds no valid certificate")
	}
	for _, attempt := range append([]*pgconn.FallbackConfig{{TLSConfig: config.TLSConfig}}, config.Fallbacks...) {
		if attempt.TLSConfig != nil {
			attempt.TLSConfig.RootCAs = roots
		}
	}
	return nil
}
