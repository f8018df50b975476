package postgres

import (
	"context"
	"crypto/rand"
	"maps"
	"strings"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
)

const configurationLimitExceeded pgerror.Code = "53400"

// slotJSON is a subquery for the slot named by a parameter. Its columns differ between versions.
// The end of a standby's log is left out, as that goes back for a while when it restarts.
const slotJSON = `SELECT to_json(s) FROM (SELECT *, CASE WHEN NOT pg_is_in_recovery() THEN pg_current_wal_insert_lsn() END AS log_end
	FROM pg_replication_slots) s WHERE slot_name = `

// slotState is a row of pg_replication_slots.
type slotState struct {
	Plugin, Database string
	Active           bool
	Confirmed        string `json:"confirmed_flush_lsn"`
	Restart          string `json:"restart_lsn"`
	Status           string `json:"wal_status"`
	Conflicting      bool
	Invalidation     string `json:"invalidation_reason"`
	LogEnd           string `json:"log_end"`
}

func (s *slotState) isLost() bool {
	return s.Status == "lost" || s.Conflicting || s.Invalidation != "" || s.Restart == "" && !s.Active
}

// readSlot returns nil if there is none.
func (st *stream) readSlot(ctx context.Context, conn *pgconn.PgConn) (slot *slotState, _ error) {
	rows, err := queryOn(ctx, conn, slotJSON+"$1", st.slot)
	if err != nil || len(rows) == 0 {
		return nil, translate(err, conn)
	}
	return slot, decodeJSON(rows[0][0], &slot)
}

// checkSlot fails unless a slot, which may be nil, still has all that follows a position.
func (st *stream) checkSlot(slot *slotState, position source.Position) error {
	lost := func(how string) error {
		return source.Reload(pgerror.New(pgerror.ObjectNotInPrerequisiteState, `replication slot "%s" %s`, st.slot, how))
	}
	if slot == nil {
		return lost("does not exist any more")
	} else if slot.isLost() {
		return lost("has been invalidated; see max_slot_wal_keep_size, idle_replication_slot_timeout, and hot_standby_feedback on a standby")
	} else if isKept, _ := st.Reached(position, source.Position(slot.Confirmed)); !isKept { // one that is being made has no position
		return lost("has moved past the copy's position " + string(position))
	} else if hasReached, err := st.Reached(source.Position(slot.LogEnd), position); err == nil && !hasReached { // it would skip all up to there
		return lost("is in a log that ends before the copy's position " + string(position) + ", as after a restore or a failover")
	}
	return nil
}

func (st *stream) dropSlot(ctx context.Context) error {
	_, err := st.query(ctx, "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = $1 AND database = current_database()", st.slot)
	return err
}

// busyTime is how long a slot may be in use before that is reported. A walsender takes a moment to notice that its client has gone.
const busyTime = 2 * time.Second

func whileBusy(ctx context.Context, work func() error) error {
	for end := time.Now().Add(busyTime); ; time.Sleep(20 * time.Millisecond) {
		if err := work(); !pgerror.Is(err, pgerror.ObjectInUse) || ctx.Err() != nil {
			return err
		} else if time.Now().After(end) {
			return pgerror.From(err).WithHint("If another server or another dataset's connection uses it, give each its own pg_replication_slot.")
		}
	}
}

// textForms are the settings of a replication connection, under which values have the text of types.DefaultEnv.
var textForms = map[string]string{"replication": "database", "timezone": "UTC", "DateStyle": "ISO, MDY", "IntervalStyle": "postgres", "extra_float_digits": "3",
	"bytea_output": "hex", "lc_monetary": "C", "statement_timeout": "0", "lock_timeout": "0", "idle_in_transaction_session_timeout": "0"}

// connect opens a connection outside the pool, with some more settings.
func (p *pool) connect(ctx context.Context, settings map[string]string) (*pgconn.PgConn, error) {
	config := p.config.Copy()
	maps.Copy(config.RuntimeParams, settings)
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err == nil && settings != nil {
		// It would end a snapshot, or the sending of a large transaction. A server before 17 would refuse it among the settings.
		if err := conn.Exec(ctx, "SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'transaction_timeout'").Close(); err != nil {
			defer hangUp(conn)
			return nil, translate(err, conn)
		}
	}
	switch {
	case err == nil:
		return conn, nil
	case strings.Contains(err.Error(), "SQLSTATE "+string(pgerror.InsufficientPrivilege)) && settings != nil:
		return nil, pgerror.New(pgerror.InsufficientPrivilege, `the role "%s" may not read PostgreSQL's log`, config.User).
			WithHint("At the source, run: ALTER ROLE %s REPLICATION;", Quote(config.User))
	}
	return nil, p.errConnect(err)
}

// quietTime is how long the making of a slot may take before users are told why.
const quietTime = 2 * time.Second

// announceWait does that unless end is called first. Giving up would not help, as the next attempt would wait for more.
func announceWait(tables []source.Followed, isStandby bool) (end func()) {
	reason := errUnfit("waiting for PostgreSQL to make a replication slot, which it does once the transactions that were writing have ended").
		WithHint("To find them, run at the source: SELECT * FROM pg_stat_activity WHERE backend_xid IS NOT NULL;")
	if isStandby {
		reason = errUnfit("waiting for the standby to make a replication slot, which it does once the primary has logged its running transactions and those have ended").
			WithHint("An idle primary logs none. There, run: SELECT pg_log_standby_snapshot();")
	}
	tell := func(reason error) {
		for _, table := range tables {
			table.Waits(reason)
		}
	}
	told := make(chan struct{})
	timer := time.AfterFunc(quietTime, func() {
		tell(reason)
		close(told)
	})
	return func() {
		if !timer.Stop() {
			<-told
			tell(nil)
		}
	}
}

// Snapshot is the one that a new slot exports, and so matches its position exactly. If the stream has its slot already, that is a temporary one.
func (st *stream) Snapshot(ctx context.Context, tables []source.Followed) (_ *source.Snapshot, err error) {
	p := st.pool.Load()
	var slot *slotState
	if err := p.use(ctx, func(conn *pgconn.PgConn) (_ bool, err error) {
		slot, err = st.readSlot(ctx, conn)
		return true, err
	}); err != nil {
		return nil, err
	}
	name, options := st.slot, pglogrepl.CreateReplicationSlotOptions{Mode: pglogrepl.LogicalReplication, SnapshotAction: "EXPORT_SNAPSHOT"}
	switch {
	case slot == nil:
	case slot.Plugin != "pgoutput" || slot.Database != p.config.Database:
		return nil, pgerror.New(pgerror.ObjectNotInPrerequisiteState, `replication slot "%s" is not one of this database with the plugin pgoutput`, st.slot).
			WithHint("Give another pg_replication_slot, which is made as needed.")
	case slot.isLost():
		err = whileBusy(ctx, func() error { return st.dropSlot(ctx) })
	default:
		name, options.Temporary = "pimento_snapshot_"+strings.ToLower(rand.Text()), true
	}
	if err != nil {
		return nil, err
	}
	conn, err := p.connect(ctx, textForms)
	if err != nil {
		return nil, err
	}
	endWait := announceWait(tables, conn.ParameterStatus("in_hot_standby") == "on")
	made, err := pglogrepl.CreateReplicationSlot(ctx, conn, Quote(name), "pgoutput", options)
	endWait()
	if err = translate(err, conn); err != nil {
		if hangUp(conn); pgerror.Is(err, configurationLimitExceeded) {
			err = pgerror.From(err).WithHint("Raise max_replication_slots. Besides its own slot, Pimento needs one while it takes a snapshot.")
		}
		return nil, err
	}
	snapshot := &source.Snapshot{Position: source.Position(made.ConsistentPoint), Close: func() { hangUp(conn) }}
	for _, table := range tables {
		own := table.Source.(*Source)
		snapshot.Tables = append(snapshot.Tables, &Source{pool: own.pool, name: own.name, layout: own.layout, snapshot: made.SnapshotName})
	}
	return snapshot, nil
}
