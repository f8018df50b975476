package mysql

import (
	"context"
	"fmt"
	"hash/crc32"
	"math"
	"sync/atomic"
	"time"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

// replication is how a table's changes are followed.
type replication struct {
	// serverID is 0 unless the pod gives one.
	serverID uint32
	// restarts allows a new snapshot when the log cannot bring the copy up to date.
	restarts bool
	options  source.StreamOptions
}

func readReplication(params *spicepod.ParamReader) replication {
	params.Duration("mysql_replication_checkpoint_interval", 0) // any is met, as each commit has its position
	return replication{
		serverID: uint32(params.Int("mysql_replication_server_id", 0, 1, math.MaxUint32)),
		restarts: params.OneOf("mysql_replication_invalid_checkpoint_behavior", "error", "restart") == "restart",
		options:  source.ReadStreamOptions(params, "mysql_"),
	}
}

func errUnfit(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.ObjectNotInPrerequisiteState, format, args...)
}

// stranded is the error of a copy that the log cannot bring up to date. fix is empty, or sentences on how to avoid that.
func (r *replication) stranded(fix, format string, args ...any) error {
	err := errUnfit(format, args...)
	if r.restarts {
		return source.Reload(err.WithHint("%s", fix))
	} else if fix != "" {
		fix += " "
	}
	return err.WithHint("%sTo replace the copy from a new snapshot, set mysql_replication_invalid_checkpoint_behavior to restart.", fix)
}

// streamKey keeps a table's rows off a connection that is less protected than its own.
func (c *connector) streamKey() string {
	return fmt.Sprintf("mysql %s %d %s %q", c.address(), c.serverID, c.sslMode, c.rootCertificate)
}

// StreamInfo implements source.Streaming.
func (c *connector) StreamInfo(string) (source.StreamInfo, error) {
	return source.StreamInfo{Key: c.streamKey(), Name: "binlog", StreamOptions: c.options}, nil
}

// OpenStream implements source.Streaming.
func (c *connector) OpenStream(instance string) source.Stream {
	b := &binlog{serverID: c.serverID, prepared: map[string][]tableName{}}
	if b.serverID == 0 { // above the small numbers that people choose
		b.serverID = crc32.ChecksumIEEE([]byte(instance+c.streamKey())) | 1<<30
	}
	b.login.Store(c.config)
	return b
}

// binlog is a server's binary log. Nothing is kept for it at the source.
type binlog struct {
	serverID uint32
	// login is that of the table which has last passed its check.
	login atomic.Pointer[config]
	// prepared has the tables that each XA transaction changes, from its start in the log to its end. It belongs to Follow.
	prepared map[string][]tableName
}

func (*binlog) Close(bool) error { return nil }

// Snapshot takes no lock. It returns a position before which everything is visible, and each table is read at some later time.
// What lies between comes again, and Follow makes one transaction of it, so that no state is seen that the source has not had.
func (b *binlog) Snapshot(ctx context.Context, tables []source.Followed) (*source.Snapshot, error) {
	s, err := b.login.Load().connect(ctx)
	if err != nil {
		return nil, err
	}
	defer s.close()
	state, err := readServer(ctx, s)
	if err != nil {
		return nil, err
	}
	at := position{place: state.end, isSnapshot: true}
	if state.usesGTIDs() { // a transaction is in this set only once it is visible
		at = position{gtids: state.executed, isSnapshot: true}
	} else if err := awaitCommits(ctx, s, tables); err != nil {
		return nil, err
	}
	snapshot := &source.Snapshot{Position: at.encode()}
	for _, table := range tables {
		snapshot.Tables = append(snapshot.Tables, table.Source)
	}
	return snapshot, nil
}

// lullTime is how long a snapshot looks for a moment at which nothing is being committed.
const lullTime = 2 * time.Second

// awaitCommits returns once the transactions that are in the log's file are visible, which they become a little later.
// For that while, each owns a GTID or counts as an ongoing anonymous one.
func awaitCommits(ctx context.Context, s *session, tables []source.Followed) error {
	for end := time.Now().Add(lullTime); time.Now().Before(end); time.Sleep(2 * time.Millisecond) {
		anonymous, err := s.row(ctx, "SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'", 2)
		if err != nil {
			return err
		} else if anonymous[1] != "0" {
			continue
		}
		if owned, err := s.row(ctx, "SELECT @@global.gtid_owned", 1); err != nil || owned[0] == "" {
			return err
		}
	}
	for _, table := range tables {
		if err := table.Source.(*connector).awaitWriters(ctx); err != nil {
			return err
		}
	}
	return nil
}

// awaitWriters waits for the transactions that have changed the table to end. At this level, a row that does not match is unlocked at once.
func (c *connector) awaitWriters(ctx context.Context) error {
	s, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	if _, err = s.collect(ctx, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"); err == nil {
		_, err = s.collect(ctx, "SELECT 1 FROM "+c.quotedTable()+" USE INDEX () WHERE RAND() < 0 FOR SHARE")
	}
	return err
}
