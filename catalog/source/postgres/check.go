package postgres

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
)

// factsQuery takes a table, its publication and the slot. A table that is not partitioned is its own one leaf.
// A leaf's birth is the transaction that both made it and made it a partition, if there is one.
const factsQuery = `
WITH leaf AS (SELECT c.* FROM pg_class c WHERE oid IN (SELECT relid FROM pg_partition_tree($1::regclass) WHERE isleaf) OR oid = $1::regclass AND relkind <> 'p'),
	attribute AS (SELECT *, xmin::text AS version FROM pg_attribute WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped),
	published AS (SELECT to_jsonb(t) AS t, format('%I.%I', schemaname, tablename)::regclass AS oid FROM pg_publication_tables t WHERE pubname = $2
		AND (schemaname, tablename) IN (SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = $1::regclass OR c.oid IN (SELECT oid FROM leaf)))
SELECT json_build_object('oid', $1::regclass::oid::int8, 'level', current_setting('wal_level'), 'version', current_setting('server_version_num')::int,
	'standby', pg_is_in_recovery(), 'readable', has_any_column_privilege($1::regclass, 'SELECT'), 'secured', row_security_active($1::regclass),
	'heirs', EXISTS (SELECT FROM pg_inherits WHERE inhparent IN (SELECT oid FROM leaf)),
	'columns', (SELECT json_object_agg(attname, json_build_object('number', attnum, 'generated', attgenerated, 'version', version)) FROM attribute),
	'labels', (SELECT json_agg(json_build_object('oid', oid::int8, 'text', enumlabel) ORDER BY oid) FROM pg_enum
		WHERE enumtypid IN (SELECT unnest(ARRAY[t.oid, typelem, typbasetype]) FROM attribute JOIN pg_type t ON t.oid = atttypid)),
	'leaves', (SELECT json_agg(json_build_object('oid', oid::int8, 'name', oid::regclass::text, 'file', relfilenode::int8, 'logged', relkind = 'r' AND relpersistence = 'p',
		'empty', pg_relation_size(oid) = 0, 'birth', (SELECT i.xmin::text FROM pg_inherits i, pg_type t WHERE inhrelid = leaf.oid AND t.oid = reltype AND i.xmin = t.xmin),
		'full', relreplident = 'f', 'identity', (SELECT array_agg(attname) FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey[:indnkeyatts - 1])
			WHERE indrelid = leaf.oid AND indimmediate AND CASE relreplident WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident END)) ORDER BY oid) FROM leaf),
	'publication', (SELECT json_build_object('oid', oid::int8, 'complete', pubinsert AND pubupdate AND pubdelete AND pubtruncate,
		'viaroot', to_jsonb(p) -> 'pubviaroot', 'generated', to_jsonb(p) ->> 'pubgencols' = 's',
		'entry', (SELECT oid::int8 FROM pg_publication_rel WHERE prpubid = p.oid AND prrelid = $1::regclass),
		'has', EXISTS (SELECT FROM published WHERE oid = $1::regclass) OR EXISTS (SELECT FROM published) AND NOT EXISTS (SELECT oid FROM leaf EXCEPT SELECT oid FROM published),
		'omitted', (SELECT array_agg(attname) FROM attribute, published WHERE jsonb_typeof(t -> 'attnames') = 'array' AND NOT t -> 'attnames' ? attname),
		'filtered', EXISTS (SELECT FROM published WHERE t ->> 'rowfilter' IS NOT NULL)) FROM pg_publication p WHERE pubname = $2),
	'slot', (` + slotJSON + `$3))`

// facts is what decides whether a table's changes can be followed.
type facts struct {
	OID                               uint32
	Level                             string
	Version                           int
	Standby, Readable, Secured, Heirs bool
	Columns                           map[string]struct {
		Number             int
		Generated, Version string
	}
	Labels []label
	Leaves []struct {
		OID, File           uint32
		Name, Birth         string
		Logged, Empty, Full bool
		Identity            []string
	}
	// Publication and Slot are nil if there is none.
	Publication *struct {
		OID, Entry                                  uint32
		Complete, ViaRoot, Generated, Has, Filtered bool
		Omitted                                     []string
	}
	Slot *slotState
}

type label struct {
	OID  uint32
	Text string
}

// The versions that first have pgoutput's messages, and its generated columns.
const messagesVersion, generatedVersion = 140000, 180000

func (f *facts) isPublished() bool {
	return f.Publication != nil && (f.Publication.Has || f.Publication.Entry != 0)
}

func (st *stream) readFacts(ctx context.Context, s *Source) (f *facts, _ error) {
	rows, err := st.query(ctx, factsQuery, s.name, st.publicationOf(s), st.slot)
	if err != nil {
		return nil, err
	}
	return f, json.Unmarshal(rows[0][0], &f)
}

func (st *stream) Check(ctx context.Context, table source.Followed) (string, error) {
	s := table.Source.(*Source)
	st.pool.Swap(sharePool(s.pool.settings)).leave()
	f, err := st.readFacts(ctx, s)
	if err == nil {
		err = f.checkTable(s, table)
	}
	if err == nil {
		err = f.checkStaysWritable(st.publicationOf(s))
	}
	if err == nil && table.IsTrial {
		return "", st.try(ctx, s, f, table)
	} else if err == nil && table.Position == "" && !f.isPublished() {
		if err = st.publish(ctx, s, f); err == nil {
			f, err = st.readFacts(ctx, s)
		}
	}
	if err != nil {
		return "", err
	} else if err := f.checkPublication(st.publicationOf(s), table); err != nil {
		return "", err
	}
	now := f.identity(table)
	st.mu.Lock()
	seen := st.leavesSeen[f.OID]
	if table.Position == "" {
		delete(st.leavesSeen, f.OID)
	}
	st.mu.Unlock()
	if table.Position != "" {
		if err := st.checkSlot(f.Slot, table.Position); err != nil {
			return "", err
		} else if err := st.checkIdentity(ctx, f, table.Identity, now, seen); err != nil {
			return "", err
		}
	}
	text, err := json.Marshal(now)
	return string(text), err
}

// try checks what it can without a publication or a slot of its own.
func (st *stream) try(ctx context.Context, s *Source, f *facts, table source.Followed) error {
	conn, err := s.pool.connect(ctx, textForms)
	if err != nil {
		return err
	} else if _ = conn.Close(ctx); !f.isPublished() {
		return nil
	}
	return f.checkPublication(st.publicationOf(s), table)
}

func errUnfit(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.ObjectNotInPrerequisiteState, format, args...)
}

// checkTable comes before a table is published: the source refuses to update one that is, and has no replica identity.
func (f *facts) checkTable(s *Source, table source.Followed) error {
	role := Quote(s.pool.config.User)
	switch {
	case f.Level != "logical":
		return errUnfit("PostgreSQL's wal_level is %s, and refresh_mode: changes needs logical", f.Level).
			WithHint("At the source, run ALTER SYSTEM SET wal_level = logical; and restart it.")
	case !f.Readable:
		return s.errUnreadable("permission denied for table " + s.name)
	case f.Secured:
		return errUnfit("row security hides rows of %s from a snapshot, but not from the log", s.name).WithHint("At the source, run: ALTER ROLE %s BYPASSRLS;", role)
	case f.Heirs:
		return pgerror.Unsupported("refresh_mode: changes on a table that others inherit from").WithHint("Use refresh_mode: full.")
	case s.writesBack && (f.Version < messagesVersion || f.Standby):
		return pgerror.Unsupported("write_mode: write_back to a standby, or to PostgreSQL before version 14")
	}
	var key []string
	for _, at := range table.Key {
		key = append(key, table.Columns[at].Name)
	}
	for _, leaf := range f.Leaves {
		switch {
		case !leaf.Logged:
			return pgerror.Unsupported("refresh_mode: changes on %s, which is not a logged table,", leaf.Name).WithHint("Use refresh_mode: full.")
		case leaf.Full:
		case leaf.Identity == nil || key == nil:
			return errUnfit("the replica identity of %s cannot identify a row", leaf.Name).
				WithHint("Give the table a primary key, or at the source run: ALTER TABLE %s REPLICA IDENTITY FULL;", leaf.Name)
		case slices.ContainsFunc(key, func(name string) bool { return !slices.Contains(leaf.Identity, name) }):
			return errUnfit("the replica identity of %s is (%s), and so the log lacks the key (%s)", leaf.Name, strings.Join(leaf.Identity, ", "), strings.Join(key, ", ")).
				WithHint("Make that the primary_key, or at the source run: ALTER TABLE %s REPLICA IDENTITY FULL;", leaf.Name)
		}
	}
	for _, c := range table.Columns {
		if kind := f.Columns[c.Name].Generated; kind != "" && (kind != "s" || f.Version < generatedVersion) {
			return pgerror.Unsupported(`following the generated column "%s", which PostgreSQL does not send,`, c.Name).
				WithHint("Leave it out with refresh_sql, and compute it in a view. PostgreSQL 18 sends stored ones.")
		}
	}
	return nil
}

// checkStaysWritable also comes before a table is published. From version 18 on, the source refuses to update or delete
// the rows of one whose replica identity has a generated column that is not, even if no copy has that column.
func (f *facts) checkStaysWritable(publication string) error {
	if f.Version < generatedVersion {
		return nil
	}
	omitsStored := f.Publication != nil && !f.Publication.Generated && !f.isPublished()
	for _, name := range slices.Sorted(maps.Keys(f.Columns)) {
		for _, leaf := range f.Leaves {
			switch kind := f.Columns[name].Generated; {
			case kind == "" || !leaf.Full && !slices.Contains(leaf.Identity, name):
			case kind != "s":
				return errUnfit(`PostgreSQL refuses UPDATE and DELETE on a published table whose replica identity has a virtual column, as that of %s has "%s"`, leaf.Name, name).
					WithHint("Give the table a primary key, and at the source run: ALTER TABLE %s REPLICA IDENTITY DEFAULT; or use refresh_mode: full.", leaf.Name)
			case omitsStored:
				return errOmitsGenerated(publication)
			}
		}
	}
	return nil
}

func errOmitsGenerated(publication string) error {
	return errUnfit(`publication "%s" leaves out generated columns`, publication).
		WithHint("At the source, run: ALTER PUBLICATION %s SET (publish_generated_columns = stored);", Quote(publication))
}

func (f *facts) checkPublication(name string, table source.Followed) error {
	p := f.Publication
	switch {
	case !f.isPublished():
		return source.Reload(errUnfit(`publication "%s" does not have the table any more`, name))
	case !p.Complete:
		return errUnfit(`publication "%s" leaves out some kinds of change`, name).
			WithHint("At the source, run: ALTER PUBLICATION %s SET (publish = 'insert, update, delete, truncate');", Quote(name))
	case p.Filtered:
		return errUnfit(`publication "%s" filters the table's rows`, name).WithHint("Remove the filter, or give another pg_publication.")
	case !p.Generated && slices.ContainsFunc(table.Columns, func(c source.Column) bool { return f.Columns[c.Name].Generated != "" }):
		return errOmitsGenerated(name)
	}
	for _, c := range table.Columns {
		if slices.Contains(p.Omitted, c.Name) {
			return errUnfit(`publication "%s" leaves out the column "%s"`, name, c.Name).WithHint("Add it to the publication's list, or leave it out with refresh_sql.")
		}
	}
	return nil
}
