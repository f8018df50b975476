package postgres

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
)

const (
	// answerTime is how long the source may take over a small query before the link counts as lost.
	answerTime = 30 * time.Second
	// endSlack allows for a record of which only the start has been flushed, and for which the walsender waits.
	endSlack = 64 << 10
)

// follower is one reading of the slot.
type follower struct {
	*stream
	sink source.Sink
	conn *pgconn.PgConn
	// control serves queries meanwhile, under asking.
	control *pgconn.PgConn
	asking  sync.Mutex
	// received is how far the log has been read, and end how far it went a moment ago.
	received, end atomic.Uint64
	confirmed     pglogrepl.LSN
	replyWanted   chan struct{}
}

func (f *follower) ask(ctx context.Context, work func(context.Context, *pgconn.PgConn) error) error {
	f.asking.Lock()
	defer f.asking.Unlock()
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	return translate(work(ctx, f.control), f.control)
}

func (f *follower) rows(ctx context.Context, sql string, args ...string) (rows [][][]byte, err error) {
	err = f.ask(ctx, func(ctx context.Context, conn *pgconn.PgConn) error {
		rows, err = queryOn(ctx, conn, sql, args...)
		return err
	})
	return rows, err
}

func (f *follower) readEnd(ctx context.Context) (pglogrepl.LSN, error) {
	rows, err := f.rows(ctx, "SELECT "+logEnd)
	if err != nil {
		return 0, err
	}
	end, err := parseLSN(rows[0][0])
	f.end.Store(uint64(end))
	return end, err
}

func (st *stream) Follow(ctx context.Context, tables []source.Followed, sink source.Sink) (err error) {
	f := &follower{stream: st, sink: sink, replyWanted: make(chan struct{}, 1)}
	if f.control, err = st.pool.Load().connect(ctx, nil); err != nil {
		return err
	}
	defer hangUp(f.control)
	if len(tables) == 0 {
		return f.discard(ctx)
	}
	d, err := newLogDecoder(f, tables)
	if err != nil {
		return err
	} else if f.conn, err = st.pool.Load().connect(ctx, textForms); err != nil {
		return err
	}
	defer func() { _ = f.conn.Conn().Close() }() // the walsender ends when it finds that closed
	if err := f.start(ctx, tables, d.position); err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	var reporter sync.WaitGroup
	defer reporter.Wait()
	defer fail(nil)
	defer context.AfterFunc(ctx, func() { _ = f.conn.Conn().Close() })()
	reporter.Go(func() { fail(f.report(ctx)) })
	if err = f.receive(ctx, d); ctx.Err() != nil && pgerror.Is(err, pgerror.ConnectionFailure) {
		return context.Cause(ctx)
	}
	return err
}

// discard moves the slot along while no table is followed.
func (f *follower) discard(ctx context.Context) error {
	for told := source.Position(""); ; {
		end, err := f.readEnd(ctx)
		if err == nil {
			err = f.sink.CaughtUp(positionOf(end))
		}
		if durable := f.sink.Durable(); err == nil && durable != told {
			told = durable
			_, err = f.rows(ctx, `SELECT pg_replication_slot_advance(slot_name, $2) FROM pg_replication_slots
				WHERE slot_name = $1 AND NOT active AND restart_lsn IS NOT NULL AND confirmed_flush_lsn < $2`, f.slot, string(durable))
		}
		if err != nil {
			return err
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (f *follower) start(ctx context.Context, tables []source.Followed, from pglogrepl.LSN) error {
	var names []string
	for _, table := range tables {
		names = append(names, Quote(f.publicationOf(table.Source.(*Source))))
	}
	slices.Sort(names)
	options := pglogrepl.StartReplicationOptions{Mode: pglogrepl.LogicalReplication,
		PluginArgs: []string{"proto_version '1'", "publication_names '" + strings.ReplaceAll(strings.Join(slices.Compact(names), ","), "'", "''") + "'"}}
	major, _, _ := strings.Cut(f.conn.ParameterStatus("server_version"), ".")
	if version, err := strconv.Atoi(major); err != nil || version*10000 >= messagesVersion { // a beta's has letters
		options.PluginArgs = append(options.PluginArgs, "messages 'true'")
	}
	err := whileBusy(ctx, func() error {
		err := pglogrepl.StartReplication(ctx, f.conn, Quote(f.slot), from, options)
		_, isRefusal := errors.AsType[*pgconn.PgError](err)
		if isRefusal && !f.conn.IsClosed() {
			_, _ = f.conn.ReceiveMessage(ctx) // ReadyForQuery, or else the next attempt fails
		}
		return translate(err, f.conn)
	})
	// Only now can nobody else move the slot. It would skip to where it is in silence.
	var slot *slotState
	if failure := f.ask(ctx, func(ctx context.Context, conn *pgconn.PgConn) (err error) {
		slot, err = f.readSlot(ctx, conn)
		return err
	}); failure != nil {
		return failure
	} else if slot == nil || slot.isLost() {
		return f.checkSlot(slot, "")
	} else if err != nil {
		return err
	}
	for i, table := range tables {
		if err := f.checkSlot(slot, table.Position); err != nil {
			return &source.TableError{Table: i, Err: err}
		}
	}
	f.received.Store(uint64(from))
	if f.confirmed, err = parseLSN(slot.Confirmed); err == nil {
		_, err = f.readEnd(ctx)
	}
	return err
}

// report tells the source what is durable, also while the reader waits for room, and asks it how far its log goes.
func (f *follower) report(ctx context.Context) error {
	ticker := time.NewTicker(f.statusInterval)
	defer ticker.Stop()
	for isDue := true; ; {
		if durable, err := parseLSN(f.sink.Durable()); err == nil {
			f.confirmed = max(f.confirmed, durable)
		}
		status := pglogrepl.StandbyStatusUpdate{WALWritePosition: f.confirmed, WALFlushPosition: f.confirmed, WALApplyPosition: f.confirmed, ReplyRequested: isDue}
		if err := pglogrepl.SendStandbyStatusUpdate(ctx, f.conn, status); err != nil {
			return errLost(err)
		}
		select {
		case <-ticker.C:
			isDue = true
			if _, err := f.readEnd(ctx); err != nil {
				return err
			}
			f.noteBehind()
		case <-f.replyWanted:
			isDue = false
		case <-ctx.Done():
			return nil
		}
	}
}

func (f *follower) noteBehind() {
	end := f.end.Load()
	f.sink.Behind(int64(min(end-min(f.received.Load(), end), math.MaxInt64)), -1)
}

func errLost(err error) error {
	return pgerror.New(pgerror.ConnectionFailure, "lost the connection to PostgreSQL: %v", err)
}

// receive reads past pgconn, which would not let report write meanwhile.
func (f *follower) receive(ctx context.Context, d *logDecoder) error {
	const dataHeader = 1 + 3*8
	for {
		received, err := f.conn.Frontend().Receive()
		if err != nil {
			return errLost(err)
		}
		switch message := received.(type) {
		case *pgproto3.CopyData:
			if data := message.Data; len(data) > dataHeader && data[0] == pglogrepl.XLogDataByteID {
				err = d.decode(ctx, data[dataHeader:])
			} else if len(data) > 0 && data[0] == pglogrepl.PrimaryKeepaliveMessageByteID {
				err = f.keepAlive(d, data[1:])
			}
		case *pgproto3.ErrorResponse:
			if err = translate(pgconn.ErrorResponseToPgError(message), f.conn); message.SeverityUnlocalized == "FATAL" {
				err = errLost(err)
			} else if pgerror.Is(err, pgerror.UndefinedObject) { // the publication did not exist at some point of the log
				err = source.Reload(err)
			}
		case *pgproto3.CopyDone, *pgproto3.CommandComplete:
			err = errLost(errors.New("the server has ended the stream"))
		}
		if err != nil {
			return err
		}
	}
}

// keepAlive takes a message that says how far the source has read without finding anything to send.
func (f *follower) keepAlive(d *logDecoder, data []byte) error {
	message, err := pglogrepl.ParsePrimaryKeepaliveMessage(data)
	if err != nil {
		return err
	} else if message.ReplyRequested {
		select {
		case f.replyWanted <- struct{}{}:
		default:
		}
	}
	if d.inTransaction {
		return nil
	}
	d.position = max(d.position, message.ServerWALEnd)
	f.received.Store(uint64(d.position))
	if f.noteBehind(); uint64(message.ServerWALEnd)+endSlack < f.end.Load() {
		return f.sink.Commit(positionOf(d.position), time.Time{})
	}
	return f.sink.CaughtUp(positionOf(d.position))
}
