//go:build integration

package datasets

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"pimento/tests/peers"
)

// binlogServer has the user follower, with the fewest privileges that will do.
type binlogServer struct {
	*peers.MySQL
	root   *sql.DB
	byGTID bool
}

// startBinlogServer makes the two kinds differ in all that should not matter.
func startBinlogServer(t *testing.T, byGTID bool, options ...string) *binlogServer {
	kind := []string{"--gtid-mode=OFF", "--enforce-gtid-consistency=OFF",
		"--binlog-row-metadata=FULL", "--binlog-transaction-compression=ON", "--binlog-rows-query-log-events=ON", "--binlog-checksum=NONE"}
	if byGTID {
		kind = []string{"--gtid-mode=ON", "--enforce-gtid-consistency=ON", "--default-time-zone=+05:30"}
	}
	options = append(append(kind, "--log-bin=binlog", "--log-replica-updates=ON", "--sync-binlog=0", "--max-connections=500", "--performance-schema=OFF"), options...)
	m := &binlogServer{MySQL: peers.StartMySQL(t, options...), byGTID: byGTID}
	m.root = mysqlRoot(t, m.MySQL)
	m.session(t).exec("SET sql_log_bin = 0; CREATE USER follower IDENTIFIED BY '" + mysqlPassword + "'; GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO follower")
	return m
}

// binlogSource is a session in a database of its own, which Pimento follows through a link.
type binlogSource struct {
	*binlogServer
	t        *testing.T
	conn     *sql.Conn
	database string
	link     *peers.Link
}

func (m *binlogServer) session(t *testing.T) *binlogSource {
	return &binlogSource{binlogServer: m, t: t, conn: must(m.root.Conn(t.Context()))}
}

func (m *binlogServer) source(t *testing.T, setUp string) *binlogSource {
	t.Helper()
	s := m.session(t)
	s.database, s.link = fmt.Sprint("d", rand.Uint32()), peers.StartLink(t, m.Port)
	s.exec("CREATE DATABASE " + s.database + "; USE " + s.database + "; " + setUp)
	return s
}

func (s *binlogSource) exec(statements string) {
	s.t.Helper()
	if _, err := s.conn.ExecContext(s.t.Context(), statements); err != nil {
		s.t.Fatalf("%.200s: %v", statements, err)
	}
}

// dataset returns a list entry. Params is empty or starts with a comma.
func (s *binlogSource) dataset(table, name, params string, keys ...string) string {
	if !strings.Contains(params, "mysql_user") {
		params += ", mysql_user: follower"
	}
	port := s.link.Port
	if keys == nil {
		port = s.Port
	}
	return fmt.Sprintf("  - {from: 'mysql:%s.%s', name: %s, params: {mysql_host: 127.0.0.1, mysql_tcp_port: %d, mysql_pass: '%s', mysql_sslmode: preferred%s}, %s}\n",
		s.database, table, name, port, mysqlPassword, params, strings.Join(append(keys, "unsupported_type_action: string"), ", "))
}

// datasets copies each table under its own name, and reads it in place with remote_ before that.
func (s *binlogSource) datasets(params string, tables ...string) (text string) {
	for _, table := range tables {
		text += s.dataset(table, table, params, onCayenne) + s.dataset(table, "remote_"+table, params)
	}
	return text
}

func (s *binlogSource) follow(tables ...string) *pod {
	s.t.Helper()
	return mysqlPod(s.t, s.datasets("", tables...))
}

// end returns the end of the log, as a file and an offset and as a GTID set.
func (s *binlogSource) end() (file, offset, gtids string) {
	s.t.Helper()
	if err := s.conn.QueryRowContext(s.t.Context(), "SHOW BINARY LOG STATUS").Scan(&file, &offset, new(string), new(string), &gtids); err != nil {
		s.t.Fatal(err)
	}
	return file, offset, gtids
}

func (s *binlogSource) sync(p *pod, dataset string) {
	s.t.Helper()
	file, offset, position := s.end()
	if !s.byGTID {
		position = file + ":" + offset
	}
	if got := p.query(fmt.Sprintf("SELECT pimento_wait_for('%s', '%s', '30 seconds')", dataset, position)); got != "t" {
		s.t.Fatalf("%s has not reached %s: %s\n%s", dataset, position, got, p.query("SELECT tablename, state, position, error FROM pimento_replication"))
	}
}

func (s *binlogSource) expectEqual(p *pod, tables ...string) {
	s.t.Helper()
	for _, table := range tables {
		s.sync(p, table)
		s.expectSame(p, table, "remote_"+table)
	}
}

func (s *binlogSource) expectSame(p *pod, dataset, remote string) {
	s.t.Helper()
	want := p.query(rowsOf(remote))
	if strings.HasPrefix(want, "ERROR") {
		s.t.Fatal(want)
	}
	p.expect(rowsOf(dataset), want)
}
