package client

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/term"

	"pimento/sql/pgerror"
)

// idle is the transaction status of a connection outside a transaction.
const idle = 'I'

// sideTimeout bounds what the user has not asked for: a cancel request, or a query on the second connection.
const sideTimeout = 5 * time.Second

// defaults are those of a local server. pgconn ranks the environment below all else, so they go there.
var defaults = map[string]string{"PGHOST": "127.0.0.1", "PGUSER": "postgres", "PGDATABASE": "postgres", "PGAPPNAME": "pimento sql", "PGCONNECT_TIMEOUT": "30"}

// target is a URL or a connection string.
type target string

func (t target) isURL() bool {
	return strings.HasPrefix(string(t), "postgres://") || strings.HasPrefix(string(t), "postgresql://")
}

// with overrides a setting, unless the value is empty.
func (t target) with(key, value string) target {
	switch {
	case value == "":
		return t
	case !t.isURL():
		return t + target(" "+key+"='"+strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value)+"'")
	case !strings.Contains(string(t), "?"):
		t += "?"
	case !strings.HasSuffix(string(t), "?"):
		t += "&"
	}
	return t + target(key+"="+strings.ReplaceAll(url.QueryEscape(value), "+", "%20"))
}

// isTarget reports whether a URL or a connection string stands in the place of a database's name.
func isTarget(database string) bool {
	return target(database).isURL() || strings.Contains(database, "=")
}

// at returns the target of a database, which may be one itself.
func (t target) at(database string) target {
	if isTarget(database) {
		return target(database)
	}
	return t.with("dbname", database)
}

func (o *Options) target() target {
	t := target("").at(o.Database).with("host", o.Host).with("user", o.User)
	if o.Port != 0 {
		t = t.with("port", strconv.Itoa(int(o.Port)))
	}
	return t
}

// link is the connections to one database.
type link struct {
	reached target
	config  *pgconn.Config
	// side is opened when it is first needed.
	conn, side *pgconn.PgConn
}

// Connect is for another command, whose flag gives a database, a URL or a connection string.
func Connect(database, flag string) (*pgconn.PgConn, error) {
	s := &session{Options: Options{Database: database}, out: bufio.NewWriter(os.Stdout), addressFlag: flag}
	l, err := s.dial(s.target(), "")
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok { // without pgconn's list of its attempts
		return nil, errors.New(strings.TrimSpace(refusal.Message + "\n" + refusal.Hint))
	} else if err != nil {
		return nil, err
	}
	return l.conn, nil
}

// dial connects. password is tried if the target has none, and the user is asked if that is refused.
func (s *session) dial(t target, password string) (*link, error) {
	for name, value := range defaults {
		if os.Getenv(name) == "" {
			if err := os.Setenv(name, value); err != nil {
				return nil, err
			}
		}
	}
	config, err := pgconn.ParseConfig(string(t))
	if invalid, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		invalid.ConnString = "the connection settings" // pgconn cannot always find the password in them
	}
	if err != nil {
		return nil, err
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.OnNotice, config.OnNotification = s.notice, s.notification
	mayAsk := config.Password == "" && !s.NoPassword
	if config.Password == "" {
		config.Password = password
	}
	conn, err := pgconn.ConnectConfig(context.Background(), config)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == string(pgerror.InvalidPassword) {
		if typed, ok := askPassword(config.User, mayAsk); ok {
			config.Password = typed
			conn, err = pgconn.ConnectConfig(context.Background(), config)
		} else if config.Password == "" {
			refusal.Hint = "Give the password in PGPASSWORD or ~/.pgpass."
		}
	}
	if _, address := pgconn.NetworkAddress(config.Host, config.Port); errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ENOENT) {
		return nil, fmt.Errorf("no server listens at %s; start one with `pimento serve`, or name another with %s", address, cmp.Or(s.addressFlag, "-h and -p"))
	} else if err != nil {
		return nil, err
	}
	return &link{reached: t, config: config, conn: conn}, nil
}

// askPassword uses the terminal itself, since standard input may be a script.
func askPassword(user string, mayAsk bool) (password string, ok bool) {
	if !mayAsk {
		return "", false
	}
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return "", false
	}
	defer func() { _ = tty.Close() }()
	mode, err := term.MakeRaw(int(tty.Fd()))
	if err != nil {
		return "", false
	}
	defer func() { _ = term.Restore(int(tty.Fd()), mode) }()
	password, err = term.NewTerminal(tty, "").ReadPassword("Password for " + printable(user) + ": ")
	return password, err == nil
}

func (l *link) close() {
	ctx, cancel := context.WithTimeout(context.Background(), sideTimeout)
	defer cancel()
	if _ = l.conn.Close(ctx); l.side != nil {
		_ = l.side.Close(ctx)
	}
}

// rows are values as text, with "" for NULL.
type rows [][]string

func ask(conn *pgconn.PgConn, sql string, args ...string) (rows, error) {
	return askWithin(context.Background(), conn, sql, args)
}

func askWithin(ctx context.Context, conn *pgconn.PgConn, sql string, args []string) (all rows, _ error) {
	result := conn.ExecParams(ctx, sql, parameters(args), nil, nil, nil).Read()
	for _, values := range result.Rows {
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = string(value)
		}
		all = append(all, row)
	}
	return all, result.Err
}

func parameters(args []string) (values [][]byte) {
	for _, arg := range args {
		values = append(values, []byte(arg))
	}
	return values
}

// askAside runs a query on the second connection.
func (l *link) askAside(ctx context.Context, sql string, args ...string) (_ rows, err error) {
	ctx, cancel := context.WithTimeout(ctx, sideTimeout)
	defer cancel()
	if l.side == nil || l.side.IsClosed() {
		config := l.config.Copy()
		config.OnNotice, config.OnNotification = nil, nil
		if l.side, err = pgconn.ConnectConfig(ctx, config); err != nil {
			return nil, err
		}
	}
	return askWithin(ctx, l.side, sql, args)
}

// cancel asks the server to stop the running statement. If that fails, the statement goes on.
func (l *link) cancel() {
	ctx, cancel := context.WithTimeout(context.Background(), sideTimeout)
	defer cancel()
	_ = l.conn.CancelRequest(ctx)
}
