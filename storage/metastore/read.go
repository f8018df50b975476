package metastore

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
)

// State is everything in a metastore but its log.
type State struct {
	// Records are in key order, and Tables ascend.
	Records []Record
	Tables  []uint32
	// Segments are ordered by table, partition and ordinal.
	Segments []Segment
}

// Records reads those of the state.
func (db *DB) Records() (records []Record, err error) {
	err = db.each("SELECT key, value, checksum FROM records ORDER BY key", func(rows *sql.Rows) error {
		var r Record
		var stored sql.NullInt64
		err := rows.Scan(&r.Key, &r.Value, &stored)
		if r.Value == nil {
			r.Value = []byte{}
		}
		records = append(records, r)
		return cmp.Or(err, verify("records", stored, r.checksum()))
	})
	return records, err
}

// Load reads the state.
func (db *DB) Load() (*State, error) {
	records, err := db.Records()
	state := &State{Records: records}
	var stored sql.NullInt64
	return state, errors.Join(err,
		db.each("SELECT id FROM tables ORDER BY id", func(rows *sql.Rows) error {
			var id uint32
			err := rows.Scan(&id)
			state.Tables = append(state.Tables, id)
			return err
		}),
		db.each("SELECT id, table_id, partition_key, ordinal, file, checksum FROM segments ORDER BY 2, 3, 4, 1", func(rows *sql.Rows) error {
			var s Segment
			err := rows.Scan(&s.ID, &s.Table, &s.Partition, &s.Ordinal, &s.File, &stored)
			if len(s.File) == 0 { // Turso's driver stores nil as an empty blob
				s.File = nil
			}
			state.Segments = append(state.Segments, s)
			return cmp.Or(err, verify("segments", stored, s.checksum()))
		}))
}

// Replay passes the log's entries to visit, oldest first.
func (db *DB) Replay(visit func(Entry) error) error {
	return db.each("SELECT sequence, segment, kind, data, checksum FROM log ORDER BY sequence", func(rows *sql.Rows) error {
		var entry Entry
		var sequence int64
		var stored sql.NullInt64
		err := rows.Scan(&sequence, &entry.Segment, &entry.Kind, &entry.Data, &stored)
		if err := cmp.Or(err, verify("log", stored, entry.checksum(sequence))); err != nil {
			return err
		}
		return visit(entry)
	})
}

func (db *DB) each(query string, visit func(*sql.Rows) error) error {
	rows, err := db.conn.QueryContext(context.Background(), query)
	if err != nil {
		return err
	}
	for err == nil && rows.Next() {
		err = visit(rows)
	}
	return errors.Join(err, rows.Err(), rows.Close())
}
