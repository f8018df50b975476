package mysql

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

// config is a dataset's parameters.
type config struct {
	host, port, user, password  string
	database, table             string
	sslMode, rootCertificate    string
	timeZone                    string
	poolMin, poolMax            int
	connectTimeout, readTimeout time.Duration
	rules                       valueRules
}

// The first is the default.
var sslModes = []string{"required", "verify_ca", "preferred", "disabled"}

func readConfig(dataset *spicepod.Dataset, params *spicepod.ParamReader) (*config, error) {
	c := &config{
		host:            params.Text("mysql_host", "localhost"),
		port:            strconv.FormatInt(params.Int("mysql_tcp_port", 3306, 1, 65535), 10),
		user:            params.Text("mysql_user", ""),
		password:        params.Secret("mysql_pass"),
		database:        params.Text("mysql_db", ""),
		sslMode:         params.OneOf("mysql_sslmode", sslModes...),
		rootCertificate: params.Path("mysql_sslrootcert"),
		poolMin:         int(params.Int("mysql_pool_min", 1, 0, 10_000)),
		connectTimeout:  params.Duration("mysql_connect_timeout", 10*time.Second),
		readTimeout:     params.Duration("mysql_read_timeout", 10*time.Minute),
		rules: valueRules{
			nullZeroDates:    params.OneOf("mysql_zero_date_behavior", "null", "error") == "null",
			nullInvalidDates: readsNull(params, "mysql_invalid_date_behavior"),
			replaceNUL:       params.OneOf("mysql_nul_character_behavior", "error", "replace") == "replace",
		},
	}
	if c.poolMax = int(params.Int("mysql_pool_max", int64(max(5, c.poolMin)), 1, 10_000)); c.poolMax < c.poolMin {
		params.Fail("mysql_pool_max", "it is less than mysql_pool_min")
	}
	c.readTimeZone(params)

	// A string that only the secret stores have must not redirect a dataset that names its host.
	if params.Has("mysql_connection_string") || !params.Has("mysql_host") {
		if text := params.Secret("mysql_connection_string"); text != "" {
			if err := c.applyURL(text); err != nil {
				params.Fail("mysql_connection_string", "%v", err)
			}
			params.Hide(c.password)
		}
	}
	_, path := params.From(dataset)
	database, table, ok := splitPath(path)
	if !ok {
		return nil, pgerror.New(pgerror.InvalidName, "`from` must be mysql:table or mysql:database.table")
	}
	if c.database, c.table = cmp.Or(database, c.database), table; c.database == "" {
		params.Fail("mysql_db", "it is required unless `from` or mysql_connection_string names the database")
	}
	return c, nil
}

// readsNull reads error or null, which without quotes is YAML's own.
func readsNull(params *spicepod.ParamReader, key string) bool {
	return params.OneOf(key, "error", "null") == "null" || params.Has(key) && params.Text(key, "") == ""
}

func (c *config) address() string { return net.JoinHostPort(c.host, c.port) }

func (c *config) quotedTable() string { return quoteName(c.database) + "." + quoteName(c.table) }

var offsetForm = regexp.MustCompile(`^[+-]\d\d?:\d\d$`)

func (c *config) readTimeZone(params *spicepod.ParamReader) {
	switch c.timeZone = params.Text("mysql_time_zone", "UTC"); strings.ToLower(c.timeZone) {
	case "utc": // which MySQL knows only if its zone tables are loaded
		c.timeZone = "+00:00"
	case "local_system":
		c.timeZone = time.Now().Format("-07:00")
	}
	c.rules.clockRepeats = !offsetForm.MatchString(c.timeZone)
}

// applyURL takes the parts that a connection string has. Its errors quote none of it, as a password may have strayed anywhere.
func (c *config) applyURL(text string) error {
	malformed := errors.New("it must be mysql://user:password@host:port/database, with special characters percent-encoded")
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "mysql" || u.Hostname() == "" || strings.Contains(text, "#") || strings.Contains(u.EscapedPath(), "@") {
		return malformed
	}
	options, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return malformed
	}
	for key := range options {
		if c.sslMode = strings.ToLower(options.Get(key)); key != "sslmode" && key != "ssl-mode" || len(options) > 1 || !slices.Contains(sslModes, c.sslMode) {
			return fmt.Errorf("its only option is sslmode, which is one of %s", strings.Join(sslModes, ", "))
		}
	}
	password, _ := u.User.Password()
	c.host, c.port = u.Hostname(), cmp.Or(u.Port(), c.port)
	c.user, c.password = cmp.Or(u.User.Username(), c.user), cmp.Or(password, c.password)
	c.database = cmp.Or(strings.TrimPrefix(u.Path, "/"), c.database)
	return nil
}

const pathPart = `("(?:[^"]|"")+"|` + "`(?:[^`]|``)+`|[^.\"`]+)"

var pathForm = regexp.MustCompile(`^(?:` + pathPart + `\.)?` + pathPart + `$`)

// splitPath reads [database.]table. PostgreSQL's rules would cut MySQL's longer names short.
func splitPath(path string) (database, table string, ok bool) {
	match := pathForm.FindStringSubmatch(path)
	if match == nil {
		return "", "", false
	}
	return unquote(match[1]), unquote(match[2]), true
}

func unquote(part string) string {
	if part == "" || part[0] != '"' && part[0] != '`' {
		return strings.ToLower(part)
	}
	return strings.ReplaceAll(part[1:len(part)-1], part[:1]+part[:1], part[:1])
}
