package mysql

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	wire "github.com/go-mysql-org/go-mysql/mysql"

	"pimento/sql/pgerror"
)

// server is what decides whether a log can be followed, at one moment.
type server struct {
	variables map[string]string
	end       place
	executed  gtidSet
	// onlyLogged and neverLogged are lists of databases, between commas.
	onlyLogged, neverLogged string
}

func (v *server) usesGTIDs() bool { return v.variables["gtid_mode"] == "ON" }

// fold returns a name of a table or a database in the form by which the server compares it.
func (v *server) fold(name string) string {
	if v.variables["lower_case_table_names"] == "0" {
		return name
	}
	return strings.ToLower(name)
}

// isAtLeast takes a version that the server's must not be before.
func (v *server) isAtLeast(version string) bool {
	order, err := wire.CompareServerVersions(versionForm.FindString(v.variables["version"]), version)
	return err == nil && order >= 0
}

var versionForm = regexp.MustCompile(`^\d+\.\d+\.\d+`)

func readServer(ctx context.Context, s *session) (*server, error) {
	rows, err := s.collect(ctx, `SHOW GLOBAL VARIABLES WHERE Variable_name IN ('version', 'server_uuid', 'server_id', 'log_bin', 'log_replica_updates', 'gtid_mode',
		'binlog_format', 'binlog_row_image', 'binlog_row_value_options', 'lower_case_table_names', 'innodb_native_foreign_keys')`)
	if err != nil {
		return nil, err
	}
	v := &server{variables: map[string]string{}}
	for _, row := range rows {
		v.variables[row[0]] = row[len(row)-1]
	}
	if version := v.variables["version"]; strings.Contains(version, "MariaDB") || !v.isAtLeast("8.0.26") {
		return nil, pgerror.Unsupported("refresh_mode: changes on version %s", version).WithHint("It needs MySQL 8.0.26 or later. Use refresh_mode: full.")
	} else if v.variables["log_bin"] != "ON" {
		return nil, errUnfit("MySQL's log_bin is OFF, and refresh_mode: changes needs the binary log").WithHint("Restart the source with --log-bin, and without --skip-log-bin.")
	}
	status, err := v.status(ctx, s)
	if err != nil {
		return nil, err
	}
	if v.end, v.onlyLogged, v.neverLogged, v.executed = placeOf(status), status[2], status[3], parseGTIDs(status[4]); v.executed == nil {
		return nil, pgerror.New(pgerror.FdwError, "cannot read the source's gtid_executed")
	}
	return v, nil
}

func (v *server) status(ctx context.Context, s *session) ([]string, error) {
	if v.isAtLeast("8.2.0") {
		return s.row(ctx, "SHOW BINARY LOG STATUS", 5)
	}
	return s.row(ctx, "SHOW MASTER STATUS", 5)
}

// placeOf takes a row that starts with a file and its size.
func placeOf(row []string) place {
	offset, _ := strconv.ParseUint(row[min(1, len(row)-1)], 10, 64)
	return place{row[0], offset}
}

// logFiles returns the end of each file that has not been purged.
func logFiles(ctx context.Context, s *session) (ends []place, _ error) {
	rows, err := s.collect(ctx, "SHOW BINARY LOGS")
	for _, row := range rows {
		ends = append(ends, placeOf(row))
	}
	return ends, err
}

// checkServer fails unless the user may read the log, and that has all of a database's changes.
func (c *connector) checkServer(ctx context.Context, s *session) (*server, error) {
	v, err := readServer(ctx, s)
	if err == nil {
		_, err = s.collect(ctx, "SHOW REPLICAS") // which needs the same privilege as the log
	}
	if pgerror.Is(err, pgerror.InsufficientPrivilege) {
		return nil, c.errGrant(ctx, s, "read MySQL's binary log", "REPLICATION SLAVE, REPLICATION CLIENT ON *.*")
	} else if err != nil {
		return nil, err
	}
	for _, needed := range [][2]string{{"binlog_format", "ROW"}, {"binlog_row_image", "FULL"}, {"binlog_row_value_options", ""}} {
		if name, value := needed[0], needed[1]; v.variables[name] != value {
			return nil, errUnfit("MySQL's %s is %s, and refresh_mode: changes needs '%s'", name, v.variables[name], value).WithHint("%s", settingFix(name, value))
		}
	}
	lists := func(databases string) bool {
		return slices.Contains(strings.Split(v.fold(databases), ","), v.fold(c.database))
	}
	if v.onlyLogged != "" && !lists(v.onlyLogged) || v.onlyLogged == "" && lists(v.neverLogged) {
		return nil, errUnfit("the binary log leaves out the database %s", quoteName(c.database)).WithHint("Change the source's --binlog-do-db or --binlog-ignore-db.")
	} else if c.serverID != 0 && v.variables["server_id"] == fmt.Sprint(c.serverID) {
		return nil, errUnfit("mysql_replication_server_id is the source's own server_id").WithHint("Give another, or leave it out.")
	} else if v.variables["log_replica_updates"] == "ON" {
		return v, nil
	}
	channels, err := s.collect(ctx, "SHOW REPLICA STATUS")
	if len(channels) > 0 {
		return nil, errUnfit("the source is a replica whose log_replica_updates is OFF, so its log lacks the primary's changes").
			WithHint("Restart it with --log-replica-updates=ON, or follow the primary.")
	}
	return v, err
}

func settingFix(name, value string) string {
	return fmt.Sprintf("At the source, run SET PERSIST %s = '%s'; and have its clients connect again.", name, value)
}

func (c *connector) errGrant(ctx context.Context, s *session, action, privileges string) error {
	account, err := s.row(ctx, "SELECT CURRENT_USER()", 1)
	if err != nil {
		return err
	}
	host := account[0][strings.LastIndexByte(account[0], '@')+1:]
	return pgerror.New(pgerror.InsufficientPrivilege, `the user "%s" may not %s`, c.user, action).
		WithHint("At the source, run: GRANT %s TO %s@%s;", privileges, quoteName(strings.TrimSuffix(account[0], "@"+host)), quoteName(host))
}

// history is which positions a server can go on from.
type history struct {
	// purged is nil unless it uses GTIDs. known has the transactions that it may have sent.
	purged, known gtidSet
	files         []place
}

var ownerForm = regexp.MustCompile(`#\d+`)

func (v *server) readHistory(ctx context.Context, s *session) (h history, err error) {
	if !v.usesGTIDs() {
		h.files, err = logFiles(ctx, s)
		return h, err
	}
	// A transaction is sent while it is owned, and so before it is executed.
	owned, err := s.row(ctx, "SELECT @@global.gtid_owned", 1)
	if err != nil {
		return h, err
	}
	sets, err := s.row(ctx, "SELECT @@global.gtid_purged, @@global.gtid_executed", 2)
	if err != nil {
		return h, err
	}
	if h.purged, h.known = parseGTIDs(sets[0]), parseGTIDs(sets[1]+","+ownerForm.ReplaceAllString(owned[0], "")); h.purged == nil || h.known == nil {
		return h, pgerror.New(pgerror.FdwError, "cannot read the source's GTID sets")
	}
	return h, nil
}

// checkPosition fails unless the log has all that follows a copy's position.
func (c *connector) checkPosition(h history, at position) error {
	const retention = "Raise binlog_expire_logs_seconds at the source."
	file := slices.IndexFunc(h.files, func(end place) bool { return end.file == at.file })
	switch byGTID := at.gtids != nil; {
	case byGTID != (h.purged != nil):
		return c.stranded("", "the source's gtid_mode has changed since the copy's position %s", at.encode())
	case byGTID && !at.gtids.contains(h.purged), !byGTID && file < 0 && len(h.files) > 0 && at.compare(h.files[0]) < 0:
		return c.stranded(retention, "the source has purged its binary log past the copy's position %s", at.encode())
	case byGTID && !h.known.contains(at.gtids), !byGTID && (file < 0 || at.offset > min(h.files[file].offset, math.MaxUint32)):
		return c.errUnknownPosition(at)
	}
	return nil
}

func (c *connector) errUnknownPosition(at position) error {
	return c.stranded("It has been reset or restored, or is a replica that has yet to catch up.", "the source's binary log does not have the copy's position %s", at.encode())
}
