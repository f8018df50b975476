package postgres

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// logDecoder turns pgoutput's messages into a sink's events.
type logDecoder struct {
	*follower
	tables    []*followedTable
	relations map[uint32]*relation
	// position is the end of the last transaction, and commit the start of the commit record of the one that is open.
	position, commit pglogrepl.LSN
	inTransaction    bool
	message          rowMessage
}

type followedTable struct {
	source.Followed
	place int
	oid   uint32
	// start is where its copy stood. It has the transactions before that.
	start pglogrepl.LSN
	rowDecoder
}

// relation is a table or a partition, as the log last described it. It may feed several followed tables, or none.
type relation struct {
	*pglogrepl.RelationMessage
	feeds []feed
}

type feed struct {
	*followedTable
	// fields has the place in a tuple of each followed column. It is nil until the sink has accepted the relation's columns.
	fields []int
}

func newLogDecoder(f *follower, tables []source.Followed) (_ *logDecoder, err error) {
	d := &logDecoder{follower: f, relations: map[uint32]*relation{}, position: math.MaxUint64}
	for i, table := range tables {
		t := &followedTable{Followed: table, place: i, rowDecoder: newRowDecoder(table)}
		var id identity
		if t.start, err = parseLSN(table.Position); err != nil || decodeJSON([]byte(table.Identity), &id) != nil {
			return nil, &source.TableError{Table: i, Err: source.Reload(errUnfit("the copy's position is not one of PostgreSQL's"))}
		}
		t.oid, d.position, d.tables = id.Table, min(d.position, t.start), append(d.tables, t)
	}
	return d, nil
}

func (d *logDecoder) decode(ctx context.Context, data []byte) error {
	if kind := data[0]; kind == 'I' || kind == 'U' || kind == 'D' {
		return d.decodeRow(ctx, data)
	}
	parsed, err := pglogrepl.Parse(data)
	if err != nil {
		return errMessage().WithDetail("%v.", err)
	}
	switch message := parsed.(type) {
	case *pglogrepl.BeginMessage:
		d.commit, d.inTransaction = message.FinalLSN, true
	case *pglogrepl.CommitMessage:
		d.position, d.inTransaction = max(d.position, message.TransactionEndLSN), false
		d.received.Store(uint64(d.position))
		return d.sink.Commit(positionOf(d.position), message.CommitTime)
	case *pglogrepl.RelationMessage:
		return d.describe(ctx, message)
	case *pglogrepl.TruncateMessage:
		return d.truncate(ctx, message.RelationIDs)
	case *pglogrepl.LogicalDecodingMessage:
		if sink, ok := d.sink.(source.ReceiptSink); ok && message.Transactional && message.Prefix == receiptPrefix {
			sink.Receipt(string(message.Content))
		}
	}
	return nil
}

func (d *logDecoder) oids(ctx context.Context, query string, of uint32) (oids []uint32, _ error) {
	rows, err := d.rows(ctx, query, strconv.FormatUint(uint64(of), 10))
	for _, row := range rows {
		oids = append(oids, uint32(integer(row[0])))
	}
	return oids, err
}

func (d *logDecoder) describe(ctx context.Context, message *pglogrepl.RelationMessage) error {
	id := message.RelationID
	ancestors, err := d.oids(ctx, "SELECT relid::oid FROM pg_partition_ancestors($1::oid)", id)
	if err != nil {
		return err
	}
	r := &relation{RelationMessage: message}
	for _, t := range d.tables {
		if t.oid == id || slices.Contains(ancestors, t.oid) {
			r.feeds = append(r.feeds, feed{followedTable: t})
		}
	}
	d.relations[id] = r
	return nil
}

// accept tells the sink of a relation's columns before the first change that has them and counts.
func (d *logDecoder) accept(ctx context.Context, r *relation, to *feed) error {
	var layout *Layout
	if err := d.ask(ctx, func(ctx context.Context, conn *pgconn.PgConn) (err error) {
		layout, err = to.Source.(*Source).readLayout(ctx, conn)
		return err
	}); pgerror.Is(err, pgerror.UndefinedTable) {
		return &source.TableError{Table: to.place, Err: err}
	} else if err != nil {
		return err
	}
	columns := make([]source.Column, len(r.Columns))
	for i, sent := range r.Columns {
		columns[i] = source.Column{Name: sent.Name, Type: builtIn(int64(sent.DataType)), Mod: sent.TypeModifier}
		if c := layout.find(sent.Name); c != nil && c.declaredType == sent.DataType && c.declaredMod == sent.TypeModifier {
			columns[i] = c.Column
		} else if columns[i].Type == nil {
			columns[i].Type = types.Unknown
		}
	}
	if err := d.sink.Columns(to.place, columns); err != nil {
		return err
	}
	for i, c := range to.Columns {
		field := slices.IndexFunc(columns, func(sent source.Column) bool { return sent.Name == c.Name })
		identifies := len(to.Key) == 0 || slices.Contains(to.Key, i)
		if to.fields = append(to.fields, field); identifies && r.ReplicaIdentity != 'f' && (len(to.Key) == 0 || r.Columns[field].Flags == 0) {
			return &source.TableError{Table: to.place, Err: source.Reload(errUnfit("the table's replica identity has changed"))}
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if !slices.Contains(d.leavesSeen[to.oid], r.RelationID) && r.RelationID != to.oid {
		d.leavesSeen[to.oid] = append(d.leavesSeen[to.oid], r.RelationID)
	}
	return nil
}

func (d *logDecoder) decodeRow(ctx context.Context, data []byte) error {
	m := &d.message
	if err := m.parse(data); err != nil {
		return err
	}
	r := d.relations[m.relation]
	if r == nil || len(m.old) != len(r.Columns) && len(m.old) > 0 || len(m.new) != len(r.Columns) && m.operation != source.Delete {
		return errMessage()
	}
	for i := range r.feeds {
		to := &r.feeds[i]
		if d.commit < to.start {
			continue
		} else if to.fields == nil {
			if err := d.accept(ctx, r, to); err != nil {
				return err
			}
		}
		change, err := to.changeOf(m, to.fields)
		if err != nil {
			return &source.TableError{Table: to.place, Err: source.Reload(pgerror.From(err).WithDetail("It is in the transaction that commits at %s.", d.commit))}
		}
		change.Table = to.place
		if err := d.sink.Change(change); err != nil {
			return err
		}
	}
	return nil
}

// truncate empties each table that has lost all its partitions. The copy does not know which rows were one partition's.
func (d *logDecoder) truncate(ctx context.Context, ids []uint32) error {
	for _, t := range d.tables {
		isFed := func(id uint32) bool {
			r := d.relations[id]
			return r != nil && slices.ContainsFunc(r.feeds, func(f feed) bool { return f.followedTable == t })
		}
		if d.commit < t.start || !slices.ContainsFunc(ids, isFed) {
			continue
		} else if !slices.Contains(ids, t.oid) {
			leaves, err := d.oids(ctx, "SELECT relid::oid FROM pg_partition_tree($1::oid) WHERE isleaf", t.oid)
			if err != nil {
				return err
			} else if slices.ContainsFunc(leaves, func(leaf uint32) bool { return !slices.Contains(ids, leaf) }) {
				return &source.TableError{Table: t.place, Err: source.Reload(errUnfit("some of the table's partitions have been truncated"))}
			}
		}
		if err := d.sink.Change(&source.Change{Table: t.place, Operation: source.Truncate}); err != nil {
			return err
		}
	}
	return nil
}
