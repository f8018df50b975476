package mysql

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	events "github.com/go-mysql-org/go-mysql/replication"
	"github.com/klauspost/compress/zstd"

	"pimento/catalog/source"
)

// tableName is folded.
type tableName struct{ database, table string }

// follower is one reading of the log.
type follower struct {
	*binlog
	server *server
	sink   source.Sink
	tables []*followedTable
	// named has several for a table that several datasets copy.
	named        map[tableName][]*followedTable
	parser       *events.BinlogParser
	decompressor *zstd.Decoder

	// at is the end of the last transaction or lone event, and read that of the last event.
	at   position
	read place
	// open is nil between transactions.
	open *transaction
	held heldEvents
	// committedAt is the time of the last transaction, if the sink has yet to be told of that.
	committedAt time.Time
	hasCaughtUp bool
	// progress is read, and end where the log ended a moment ago, for two goroutines.
	progress, end atomic.Pointer[place]
}

func (b *binlog) Follow(ctx context.Context, tables []source.Followed, sink source.Sink) (err error) {
	if len(tables) == 0 {
		<-ctx.Done()
		return context.Cause(ctx)
	}
	login := b.login.Load()
	control, err := login.connect(ctx)
	if err != nil {
		return err
	}
	defer control.close()
	f := &follower{binlog: b, sink: sink, named: map[tableName][]*followedTable{}, parser: newParser()}
	defer f.held.close()
	if f.decompressor, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1)); err != nil {
		return err
	}
	defer f.decompressor.Close()
	if err := f.prepare(ctx, control, tables); err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer fail(nil)
	d, err := login.startDump(ctx, b.serverID, f.server.variables["server_uuid"], f.at)
	if err != nil {
		return err
	}
	watcher.Go(func() { fail(f.watch(ctx, control)) })
	for {
		e, size, err := d.next()
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			return err
		} else if err := f.receive(ctx, e, size); err != nil {
			return err
		}
	}
}

// prepare finds where to start.
func (f *follower) prepare(ctx context.Context, s *session, tables []source.Followed) (err error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	if f.server, err = readServer(ctx, s); err != nil {
		return err
	}
	h, err := f.server.readHistory(ctx, s)
	if err != nil {
		return err
	}
	for i, table := range tables {
		t, err := newFollowedTable(i, table, f.server, h)
		switch {
		case err != nil:
			return &source.TableError{Table: i, Err: err}
		case i == 0 && f.server.usesGTIDs():
			f.at.gtids = t.start.gtids.common(t.start.gtids)
		case f.server.usesGTIDs():
			f.at.gtids = f.at.gtids.common(t.start.gtids)
		case i == 0 || t.start.compare(f.at.place) < 0:
			f.at.place = t.start.place
		}
		f.tables, f.named[t.name] = append(f.tables, t), append(f.named[t.name], t)
	}
	f.end.Store(&f.server.end)
	f.warnOfFilter()
	return nil
}

// warnOfFilter is needed as MySQL filters rows by their own database, but a statement by its session's.
func (f *follower) warnOfFilter() {
	sink, ok := f.sink.(source.WarningSink)
	for _, t := range f.tables {
		if ok && f.server.onlyLogged+f.server.neverLogged != "" && !t.knowsOfFilter.Swap(true) {
			sink.Warn(t.index, errUnfit("the source has --binlog-do-db or --binlog-ignore-db, so the copy misses a TRUNCATE or other DDL of %s unless its session has run USE %s",
				t.quotedTable(), quoteName(t.database)))
		}
	}
}

// watch asks how far the log goes, also while the reader waits for room.
func (f *follower) watch(ctx context.Context, s *session) error {
	for {
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return nil
		}
		if err := f.measure(ctx, s); err != nil {
			return err
		}
	}
}

func (f *follower) measure(ctx context.Context, s *session) error {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	status, err := f.server.status(ctx, s)
	if err != nil {
		return err
	}
	end, read := placeOf(status), f.progress.Load()
	if f.end.Store(&end); read == nil {
		return nil
	}
	files := []place{end}
	if read.file != end.file {
		if files, err = logFiles(ctx, s); err != nil {
			return err
		}
	}
	f.sink.Behind(read.bytesBefore(files), -1)
	return nil
}

// receive takes an event as the server has sent it.
func (f *follower) receive(ctx context.Context, e event, size uint32) error {
	if next := f.read.offset + uint64(size); e.kind() != events.HEARTBEAT_EVENT && e.end() == uint32(next) {
		f.read.offset = next // which may be past 4 GB
	} else if e.kind() != events.HEARTBEAT_EVENT || string(e.body()) == f.read.file {
		f.read.offset = max(f.read.offset, uint64(e.end()))
	}
	if err := f.handle(ctx, e); err != nil {
		return f.blame(err)
	}
	read := f.read
	if f.progress.Store(&read); f.open != nil {
		return nil
	}
	f.at.place = read
	return f.report(e.kind() == events.HEARTBEAT_EVENT)
}

// startFile takes a file's format description.
func (f *follower) startFile(e event) error {
	f.open, f.at.created = nil, e.seconds() // a transaction that a crash has cut short never ends
	if f.held.hasPassed {
		return source.Reload(errUnfit("the binary log has a transaction without an end before %s", f.read))
	}
	for _, t := range f.tables {
		if t.start.file == f.read.file && t.start.created != 0 && t.start.created != f.at.created {
			return t.fail(t.errUnknownPosition(t.start))
		}
	}
	_, err := f.parser.Parse(e)
	return err
}

// report tells the sink of the position between two transactions.
func (f *follower) report(isIdle bool) error {
	// A snapshot's rows are from before this reading began. Until the log is read that far, they may be ahead of it.
	if f.at.compare(f.server.end) < 0 && slices.ContainsFunc(f.tables, func(t *followedTable) bool { return t.start.isSnapshot && f.at.has(t.start) }) {
		return nil
	}
	if at := f.committedAt; !at.IsZero() {
		f.committedAt = time.Time{}
		if err := f.sink.Commit(f.at.encode(), at); err != nil {
			return err
		}
	}
	if order := f.at.compare(*f.end.Load()); order < 0 || order > 0 && f.hasCaughtUp && !isIdle {
		return nil
	}
	f.hasCaughtUp = true
	f.sink.Behind(0, -1)
	return f.sink.CaughtUp(f.at.encode())
}
