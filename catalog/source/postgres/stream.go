package postgres

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
)

// replication is how a table's changes are followed. Its names are empty unless the pod gives them.
type replication struct {
	slot, publication string
	statusInterval    time.Duration
	source.StreamOptions
}

var slotForm = regexp.MustCompile(`^[a-z0-9_]{0,63}$`)

func readReplication(params *spicepod.ParamReader) replication {
	r := replication{slot: params.Text("pg_replication_slot", ""), publication: params.Text("pg_publication", ""),
		statusInterval: min(cmp.Or(params.Duration("pg_replication_status_interval", 0), time.Second), time.Second), StreamOptions: source.ReadStreamOptions(params, "pg_")}
	if !slotForm.MatchString(r.slot) {
		params.Fail("pg_replication_slot", "a slot's name has up to 63 lower-case letters, digits and underscores")
	} else if len(r.publication) > 63 {
		params.Fail("pg_publication", "a name has up to 63 bytes")
	}
	return r
}

func shortHash(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", parts))
	return hex.EncodeToString(sum[:4])
}

// slotName leaves out the host, so that a server which has moved is not left with a slot that nobody reads.
func (s *Source) slotName(instance string) string {
	return cmp.Or(s.replication.slot, "pimento_"+instance+"_"+shortHash(s.pool.config.Database, s.pool.config.User))
}

// StreamInfo implements source.Streaming.
func (s *Source) StreamInfo(instance string) (source.StreamInfo, error) {
	c, slot := s.pool.config, s.slotName(instance)
	return source.StreamInfo{Key: fmt.Sprintf("postgres %q %d %q %s", c.Host, c.Port, c.Database, slot), Name: slot, StreamOptions: s.replication.StreamOptions}, nil
}

// OpenStream implements source.Streaming.
func (s *Source) OpenStream(instance string) source.Stream {
	st := &stream{slot: s.slotName(instance), ownsSlot: s.replication.slot == "", statusInterval: s.replication.statusInterval, leavesSeen: map[uint32][]uint32{}}
	st.publication = st.slot[:min(len(st.slot), 59)] + "_pub"
	st.pool.Store(sharePool(s.pool.settings))
	return st
}

// stream is a logical replication slot.
type stream struct {
	// publication is that of the tables which name none. The stream changes no other but to add a table.
	slot, publication string
	ownsSlot          bool
	statusInterval    time.Duration
	// pool is that of the table which was checked last.
	pool atomic.Pointer[pool]
	// publishing is held while a publication is changed.
	publishing sync.Mutex

	mu sync.Mutex
	// leavesSeen has the partitions whose changes have been passed on, by the OID of the table that is followed.
	leavesSeen map[uint32][]uint32
}

func (st *stream) publicationOf(s *Source) string {
	return cmp.Or(s.replication.publication, st.publication)
}

// query runs one statement that may be repeated, and returns its rows.
func (st *stream) query(ctx context.Context, sql string, args ...string) (rows [][][]byte, err error) {
	err = st.pool.Load().use(ctx, func(conn *pgconn.PgConn) (bool, error) {
		rows, err = queryOn(ctx, conn, sql, args...)
		return true, err
	})
	return rows, err
}

func queryOn(ctx context.Context, conn *pgconn.PgConn, sql string, args ...string) ([][][]byte, error) {
	values := make([][]byte, len(args))
	for i, arg := range args {
		values[i] = append([]byte{}, arg...)
	}
	result := conn.ExecParams(ctx, sql, values, nil, nil, nil).Read()
	return result.Rows, result.Err
}

func positionOf(lsn pglogrepl.LSN) source.Position {
	return source.Position(strings.ToUpper(strconv.FormatUint(uint64(lsn>>32), 16) + "/" + strconv.FormatUint(uint64(uint32(lsn)), 16)))
}

func parseLSN[T ~string | ~[]byte](text T) (pglogrepl.LSN, error) {
	first, second, _ := strings.Cut(string(text), "/")
	high, highErr := strconv.ParseUint(first, 16, 32)
	low, lowErr := strconv.ParseUint(second, 16, 32)
	if highErr != nil || lowErr != nil {
		return 0, errParameter(`"%s" is not a position in PostgreSQL's log`, text).WithHint("Give what pg_current_wal_lsn() returns at the source, such as 16/B374D848.")
	}
	return pglogrepl.LSN(high<<32 | low), nil
}

func (*stream) Reached(have, wanted source.Position) (bool, error) {
	had, err := parseLSN(have)
	if err != nil {
		return false, err
	}
	want, err := parseLSN(wanted)
	return had >= want, err
}

// logEnd is how far a walsender can read.
const logEnd = "CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_flush_lsn() END"

// Now implements source.Positioned. Without synchronous_commit, a commit may lie past what has been flushed.
// The place for the next record is then taken, less the header of a page that has none yet.
func (st *stream) Now(ctx context.Context) (source.Position, error) {
	rows, err := st.query(ctx, `SELECT CASE WHEN current_setting('synchronous_commit') <> 'off' OR pg_is_in_recovery() THEN `+logEnd+` END,
		CASE WHEN NOT pg_is_in_recovery() THEN pg_current_wal_insert_lsn() END, current_setting('wal_block_size')`)
	if err != nil {
		return "", err
	} else if rows[0][0] != nil {
		return source.Position(rows[0][0]), nil
	}
	const longestHeader = 40
	next, err := parseLSN(rows[0][1])
	if offset := next % pglogrepl.LSN(integer(rows[0][2])); offset <= longestHeader {
		next -= offset
	}
	return positionOf(next), err
}

// dropTime bounds the wait for the walsender to let go of the slot.
const dropTime = 5 * time.Second

func (st *stream) Close(drop bool) error {
	defer st.pool.Load().leave()
	if !drop || !st.ownsSlot {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), dropTime)
	defer cancel()
	if err := whileBusy(ctx, func() error { return st.dropSlot(ctx) }); err != nil {
		return err
	}
	_, err := st.query(ctx, "DROP PUBLICATION IF EXISTS "+Quote(st.publication))
	return err
}
