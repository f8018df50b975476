package mysql

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	client "github.com/go-sql-driver/mysql"

	"pimento/sql/pgerror"
)

// pinned undoes the server's defaults that would change an answer. The write timeout is how long a cursor may rest.
const pinned = "SET sql_mode = '', sql_select_limit = 18446744073709551615, sql_auto_is_null = 0, max_sort_length = 1024, autocommit = 1, net_write_timeout = 3600, time_zone = "

// isolation keeps out of a copy the rows that will be rolled back, of which the log never tells.
const isolation = "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"

type connection interface {
	driver.Conn
	driver.QueryerContext
	driver.SessionResetter
}

// session is a connection. It uses the driver without database/sql, which would drain a result that nobody wants.
type session struct {
	conn connection
	// mark starts each query, so that another session can find it.
	mark string
	// busy is set from a query's start until MySQL has ended it.
	busy bool
}

func (c *config) connect(ctx context.Context) (*session, error) {
	if c.connectTimeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.connectTimeout) // the driver's own covers only the dial
		defer cancel()
	}
	conn, err := c.dial(ctx)
	if err != nil {
		failure := pgerror.New(codeOf(err), "could not connect to MySQL at %s: %v", c.address(), err)
		if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || errors.Is(err, client.ErrNoTLS) {
			return nil, failure.WithHint("Set mysql_sslrootcert or mysql_sslmode.")
		}
		return nil, failure
	}
	s := &session{mark: "/* pimento " + rand.Text() + " */ "}
	var ok bool
	if s.conn, ok = conn.(connection); !ok {
		return nil, errors.Join(pgerror.Internal("the MySQL driver cannot run queries"), conn.Close())
	}
	for _, sql := range []string{"SET NAMES utf8mb4", pinned + quoteText(c.timeZone), isolation} {
		if _, err := s.collect(ctx, sql); err != nil {
			s.close()
			return nil, err
		}
	}
	return s, nil
}

// dial leaves AllowAllFiles off, and nothing registers a file, so the driver refuses every request for LOCAL INFILE.
func (c *config) dial(ctx context.Context) (_ driver.Conn, err error) {
	settings := client.NewConfig()
	settings.Net, settings.Addr, settings.User, settings.Passwd = "tcp", c.address(), c.user, c.password
	settings.ReadTimeout, settings.WriteTimeout = c.readTimeout, c.readTimeout
	settings.Logger = &client.NopLogger{}
	settings.AllowFallbackToPlaintext = c.sslMode == "preferred"
	if settings.TLS, err = c.tlsConfig(); err != nil {
		return nil, err
	}
	dialer, err := client.NewConnector(settings)
	if err != nil {
		return nil, err
	}
	return dialer.Connect(ctx)
}

func (c *config) tlsConfig() (*tls.Config, error) {
	if c.sslMode == "disabled" {
		return nil, nil
	}
	settings := &tls.Config{ServerName: c.host, InsecureSkipVerify: c.sslMode != "required"}
	if c.rootCertificate != "" {
		pem, err := os.ReadFile(c.rootCertificate)
		if err != nil {
			return nil, fmt.Errorf("mysql_sslrootcert: %w", err)
		}
		if settings.RootCAs = x509.NewCertPool(); !settings.RootCAs.AppendCertsFromPEM(pem) {
			return nil, errors.New("mysql_sslrootcert: the file has no PEM certificate")
		}
	}
	if c.sslMode == "verify_ca" {
		settings.VerifyConnection = func(state tls.ConnectionState) error {
			options := x509.VerifyOptions{Roots: settings.RootCAs, Intermediates: x509.NewCertPool()}
			for _, certificate := range state.PeerCertificates[1:] {
				options.Intermediates.AddCert(certificate)
			}
			_, err := state.PeerCertificates[0].Verify(options)
			return err
		}
	}
	return settings, nil
}

// close has no error to give: the connection is gone either way.
func (s *session) close() { _ = s.conn.Close() }

// query passes each row, which is valid only during the call, to visit. If that fails, the session stays busy.
func (s *session) query(ctx context.Context, sql string, visit func([]driver.Value) error) error {
	s.busy = true
	rows, err := s.conn.QueryContext(ctx, s.mark+sql, nil)
	if err != nil {
		_, refused := errors.AsType[*client.MySQLError](err)
		s.busy = !refused
		return queryError(err)
	}
	row := make([]driver.Value, len(rows.Columns()))
	for len(row) > 0 {
		if err := rows.Next(row); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return queryError(err)
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	if err := rows.Close(); err != nil {
		return queryError(err)
	}
	s.busy = false
	return nil
}

// collect returns a small result, with "" for NULL.
func (s *session) collect(ctx context.Context, sql string) (rows [][]string, _ error) {
	err := s.query(ctx, sql, func(row []driver.Value) error {
		texts := make([]string, len(row))
		for i, value := range row {
			texts[i] = string(appendText(nil, value))
		}
		rows = append(rows, texts)
		return nil
	})
	return rows, err
}

// row returns the first row of a result, which must have one with some columns.
func (s *session) row(ctx context.Context, sql string, columns int) ([]string, error) {
	rows, err := s.collect(ctx, sql)
	if err != nil {
		return nil, err
	} else if len(rows) == 0 || len(rows[0]) < columns {
		return nil, pgerror.New(pgerror.FdwError, "the server does not answer %.40s as MySQL does", sql)
	}
	return rows[0], nil
}

// interrupt ends another session's query. It goes by the mark, as a number may mean someone else's after a restart or behind a proxy.
func (s *session) interrupt(ctx context.Context, other *session) error {
	found, err := s.collect(ctx, "SELECT ID FROM information_schema.PROCESSLIST WHERE INFO LIKE "+quoteText(other.mark+"%"))
	if err != nil || len(found) == 0 {
		return err
	}
	id, err := strconv.ParseUint(found[0][0], 10, 64)
	if err == nil {
		_, err = s.collect(ctx, fmt.Sprintf("KILL %d", id))
	}
	return err
}

func appendText(dst []byte, value driver.Value) []byte {
	switch value := value.(type) {
	case nil:
		return dst
	case []byte:
		return append(dst, value...)
	case int64:
		return strconv.AppendInt(dst, value, 10)
	case float64:
		return strconv.AppendFloat(dst, value, 'g', -1, 64)
	}
	return fmt.Append(dst, value)
}

func queryError(err error) error {
	if errors.Is(err, client.ErrInvalidConn) || errors.Is(err, driver.ErrBadConn) {
		return pgerror.New(pgerror.ConnectionFailure, "the connection to MySQL was lost, or was silent for longer than mysql_read_timeout")
	}
	return pgerror.New(codeOf(err), "MySQL: %v", err)
}

func codeOf(err error) pgerror.Code {
	refusal, ok := errors.AsType[*client.MySQLError](err)
	if !ok {
		return pgerror.ConnectionFailure
	}
	switch refusal.Number {
	case 1044, 1142, 1143, 1227:
		return pgerror.InsufficientPrivilege
	case 1045:
		return pgerror.InvalidPassword
	case 1049, 1146:
		return pgerror.UndefinedTable
	}
	return pgerror.FdwError
}
