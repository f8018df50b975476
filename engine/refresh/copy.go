package refresh

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"pimento/catalog/source"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// refresh makes a change and copies the source's rows, in one transaction. keepsRows says that the table has some after the change.
func (j *job) refresh(change *tableChange, keepsRows bool, o *outcome) (err error) {
	endTurn, err := j.takeTurn()
	if err != nil {
		return err
	}
	defer endTurn()
	written := j.takeWritten()
	defer func() {
		if err != nil {
			j.addWritten(written)
		}
	}()
	appends := keepsRows && cmp.Or(j.override.Mode, j.Acceleration.RefreshMode) == "append"
	// A patch may move an append's boundary, so the rows before that must be in.
	onlyPatches := keepsRows && !appends && j.override.patches && !written.everything && !change.isNeeded()
	if err := j.beginCopy(change); err != nil {
		return err
	}
	if !appends && !onlyPatches {
		if err := j.truncate(change.wanted); err != nil {
			return err
		}
		written = &writtenKeys{everything: !written.isEmpty()}
	}
	if !onlyPatches {
		if o.written, err = j.copyRows(change.wanted, appends, nil); err != nil {
			return err
		}
	}
	if err := j.patch(change.wanted, written); err != nil {
		return err
	} else if err := j.retain(change.wanted.time); err != nil {
		return err
	} else if o.rows, err = j.countRows(); err != nil {
		return err
	} else if o.newest, err = j.newest(change.wanted.time); err != nil {
		return err
	} else if err := j.setLoaded(true); err != nil {
		return err
	}
	err = j.commit()
	o.copied, o.patched = err == nil && !onlyPatches, err == nil && onlyPatches
	return err
}

// takeTurn waits until few enough others are copying. A dataset that reads through others takes none, since it may be waiting for theirs.
func (j *job) takeTurn() (end func(), _ error) {
	if len(j.parents) > 0 || j.override.patches {
		return func() {}, nil
	}
	select {
	case j.manager.copying <- struct{}{}:
		return func() { <-j.manager.copying }, nil
	case <-j.ctx.Done():
		return nil, context.Cause(j.ctx)
	}
}

// beginCopy starts the job's transactions, and makes a change in them.
func (j *job) beginCopy(change *tableChange) error {
	j.rowsRead.Store(0)
	j.bytesRead.Store(0)
	j.update(func(s *Status) {
		if s.RefreshStart = time.Now(); s.Queryable && s.Err == nil {
			s.State = Refreshing
		}
	})
	if err := j.begin(); err != nil {
		return err
	} else if err := j.apply(change); err != nil {
		return err
	}
	return j.beginEmbedded()
}

// setLoaded says, in the job's transaction, whether queries are to see the table's rows.
func (j *job) setLoaded(isLoaded bool) error {
	state := *j.Relation(j.name).Dataset
	if state.Loaded == isLoaded {
		return nil
	}
	state.Loaded = isLoaded
	j.Overlay(nil)
	return j.mark(nil, &state)
}

// copyRows inserts the source's rows that pass some conditions.
func (j *job) copyRows(t *definition, appends bool, conditions []string) (int64, error) {
	table, err := j.own()
	if err != nil {
		return 0, err
	}
	order := t.writeOrder()
	// A sort here could write nothing until the last row had come.
	comesInOrder := !appends && order != nil && j.schema.InKeyOrder && slices.Equal(order, j.schema.PrimaryKey) &&
		t.onConflict == nil && j.override.SQL+j.Acceleration.RefreshSQL == ""
	j.overlay(table, comesInOrder)
	columns, own := list(t.names(), quoteName), qualified(copyName)
	// Rows past their retention are not brought back.
	for _, age := range []time.Duration{j.Acceleration.DataWindow, j.Acceleration.RetentionPeriod} {
		if age > 0 {
			oldest, err := j.instant(t.time, t.time.ago(age))
			if err != nil {
				return 0, err
			}
			conditions = append(conditions, t.time.value+" >= "+oldest)
		}
	}
	var reread string
	if appends {
		boundary, err := j.instant(t.time, t.time.minus("(SELECT max("+t.time.value+") FROM "+own+")", j.Acceleration.AppendOverlap))
		if err != nil {
			return 0, err
		} else if boundary != "" {
			reread = t.time.value + " >= " + boundary
			conditions = append(conditions, reread)
		}
	}
	query := "SELECT " + columns + " FROM " + enclosed(j.sourceQuery()) + " AS s"
	if conditions != nil {
		query += " WHERE " + strings.Join(conditions, " AND ")
	}
	if appends {
		// The boundary is read again, for rows that came late. Each row that the copy has cancels one equal to it.
		query = t.setOperation(query, "EXCEPT ALL", "SELECT "+columns+" FROM "+own+" WHERE "+cmp.Or(reread, "true"))
	}
	query, onConflict := t.resolveConflicts(query)
	checksRepeats := j.embedded != nil && t.onConflict != nil && t.onConflict[0].Rule == "upsert_dedup"
	if checksRepeats {
		query = t.withoutRepeats(query)
	}
	if order != nil && !appends && !comesInOrder {
		query += " ORDER BY " + list(order, quoteName)
	}
	count, err := j.execCounted("INSERT INTO " + own + " (" + columns + ") " + query + onConflict)
	if checksRepeats && pgerror.Is(err, pgerror.CardinalityViolation) {
		err = pgerror.New(pgerror.CardinalityViolation, "rows that differ have the same key, which upsert_dedup does not allow")
	}
	return count, err
}

// withoutRepeats makes a query fail with 21000 if on_conflict's key repeats. Another engine would let the last row win.
func (t *definition) withoutRepeats(query string) string {
	key, repeats := list(t.onConflict[0].Columns, quoteName), quoteName(t.freeName("repeats"))
	return "SELECT " + list(t.names(), quoteName) + " FROM (SELECT *, count(*) FILTER (WHERE ROW(" + key + ") IS NOT NULL) OVER (PARTITION BY " + key + ") AS " + repeats +
		" FROM (" + query + ") AS n) AS k WHERE CASE WHEN k." + repeats + " < 2 THEN true ELSE (SELECT true FROM pg_catalog.generate_series(1, k." + repeats + ")) END"
}

// writeOrder returns the columns by which a full refresh sorts its rows, so that each file holds a range of its own.
func (t *definition) writeOrder() []string {
	switch {
	case t.clusterBy != nil: // storage orders them
		return nil
	case t.sortBy != nil:
		return t.sortBy
	case t.primaryKey != nil:
		return t.primaryKey
	case len(t.indexes) > 0:
		return t.indexes[0].Columns
	case t.time.name != "":
		return []string{t.time.name}
	}
	return nil
}

// comparable selects a query's columns in types that have equality.
func (t *definition) comparable(query string) string {
	return "SELECT " + list(t.columns, func(c source.Column) string {
		if c.Type.Contains(lacksEquality) {
			return quoteName(c.Name) + "::text"
		}
		return quoteName(c.Name)
	}) + " FROM (" + query + ") AS c"
}

func lacksEquality(t *types.Type) bool { return t.Unordered }

// restored undoes comparable.
func (t *definition) restored(query string) string {
	return "SELECT " + list(t.columns, func(c source.Column) string { return quoteName(c.Name) + "::" + t.typeSQL(c.Type, c.Mod) }) + " FROM (" + query + ") AS r"
}

func (t *definition) setOperation(left, operator, right string) string {
	return t.restored(t.comparable(left) + " " + operator + " " + t.comparable(right))
}

// resolveConflicts returns a query without the repeats of a key that on_conflict removes, and the clause for its INSERT.
func (t *definition) resolveConflicts(query string) (_, clause string) {
	if t.onConflict == nil {
		return query, ""
	}
	key, columns := t.onConflict[0].Columns, list(t.names(), quoteName)
	switch t.onConflict[0].Rule {
	case "drop":
		if len(t.onConflict) > 1 {
			return query, " ON CONFLICT DO NOTHING"
		}
		return query, " ON CONFLICT (" + list(key, quoteName) + ") DO NOTHING"
	case "upsert_dedup":
		query = t.restored(strings.Replace(t.comparable(query), "SELECT", "SELECT DISTINCT", 1))
	default: // the last row of a key wins, and NULL is no key
		place := quoteName(t.freeName("place"))
		hasNull := strings.Join(lists.Map(key, func(name string) string { return quoteName(name) + " IS NULL" }), " OR ")
		distinct := list(key, quoteName) + ", CASE WHEN " + hasNull + " THEN " + place + " END"
		query = "SELECT " + columns + " FROM (SELECT DISTINCT ON (" + distinct + ") * FROM (SELECT *, row_number() OVER () AS " + place +
			" FROM (" + query + ") AS n) AS d ORDER BY " + distinct + ", " + place + " DESC) AS l"
	}
	return query, " ON CONFLICT (" + list(key, quoteName) + ") DO UPDATE SET " +
		list(t.names(), func(name string) string { return quoteName(name) + " = excluded." + quoteName(name) })
}

func (t *definition) freeName(name string) string {
	for slices.Contains(t.names(), name) {
		name += "_"
	}
	return name
}
