package postgres

import (
	"context"
	"encoding/json"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
)

// publish adds a table to its publication, which it makes as needed. Partitions' changes come under
// their own names, since PostgreSQL would not tell of the truncation of one under its parent's.
func (st *stream) publish(ctx context.Context, s *Source, f *facts) error {
	st.publishing.Lock()
	defer st.publishing.Unlock()
	name := st.publicationOf(s)
	found, err := st.query(ctx, "SELECT FROM pg_publication WHERE pubname = $1", name)
	if err != nil {
		return err
	}
	statement := "ALTER PUBLICATION " + Quote(name) + " ADD TABLE " + s.name
	if len(found) == 0 {
		if statement = "CREATE PUBLICATION " + Quote(name) + " FOR TABLE " + s.name; f.Version >= generatedVersion {
			statement += " WITH (publish_generated_columns = stored)"
		}
	}
	switch _, err = st.query(ctx, statement); {
	case pgerror.Is(err, pgerror.DuplicateObject): // two datasets have the table
		return nil
	case pgerror.Is(err, pgerror.InsufficientPrivilege), pgerror.Is(err, pgerror.ReadOnlySQLTransaction):
		return errUnfit("could not publish the table: %s", pgerror.From(err).Message).
			WithHint("On the primary, as the table's owner, run: %s; or give a pg_publication that has it.", statement)
	}
	return err
}

// strayTables lists, as SQL, the tables of a publication that the role may alter, except those in a JSON array.
const strayTables = `SELECT string_agg(prrelid::regclass::text, ', ') FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid
WHERE pubname = $1 AND pg_has_role(pubowner, 'USAGE') AND NOT pg_is_in_recovery()
	AND NOT EXISTS (SELECT FROM json_array_elements_text($2) kept WHERE to_regclass(kept) = prrelid)`

// Keep implements source.Pruner. A slot that the pod names may have a publication which its user has made, and is left alone.
func (st *stream) Keep(ctx context.Context, tables []source.Source) error {
	if !st.ownsSlot {
		return nil
	}
	names := []string{}
	for _, table := range tables {
		names = append(names, table.(*Source).name)
	}
	kept, err := json.Marshal(names)
	if err != nil {
		return err
	}
	rows, err := st.query(ctx, strayTables, st.publication, string(kept))
	if err == nil && rows[0][0] != nil {
		_, err = st.query(ctx, "ALTER PUBLICATION "+Quote(st.publication)+" DROP TABLE "+string(rows[0][0]))
	}
	return err
}
