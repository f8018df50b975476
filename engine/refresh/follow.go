package refresh

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"pimento/catalog"
	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/engine/changes"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
)

// followTable is loadTable for a dataset that follows a stream. It returns once the copy is live.
func (j *job) followTable(o *outcome) (err error) {
	defer func() {
		if err != nil {
			j.seat.Fail(err)
		}
	}()
	if err := j.seat.TakeFailure(); err != nil && !errors.Is(err, changes.ErrColumns) {
		return err
	} else if j.Acceleration.WritesBack { // a snapshot's rows must not go to the outbox
		if err := cmp.Or(j.createOutbox(), j.exec("SET session_replication_role = replica")); err != nil {
			return err
		}
	}
	for {
		if err := j.joinStream(o); err != nil {
			return err
		} else if err = j.seat.AwaitLive(j.ctx); err == nil {
			return j.reveal()
		} else if !errors.Is(err, changes.ErrColumns) || !j.seat.Standing().IsExpected {
			return err
		}
	}
}

// joinStream makes the table what it should be, fills it unless it can go on from where it is, and has the stream follow it.
func (j *job) joinStream(o *outcome) error {
	j.Overlay(nil)
	existing := j.Relation(j.name)
	if err := cmp.Or(j.Sync(), j.restoreBookmark(existing)); err != nil {
		return err
	}
	standing := j.seat.Standing()
	j.guessed, j.hasPosition = j.knownSchema(existing, standing), standing.Position != ""
	wanted, err := j.define()
	if err != nil {
		return err
	}
	change, err := j.planChange(existing, wanted)
	if err != nil {
		return err
	}
	if err := j.checkKeepsPushed(change); err != nil {
		return err
	}
	o.redefined, o.notice = o.redefined || change.isNeeded(), j.noticeOf(change)
	followed := j.followedColumns(change.wanted)
	resumes, err := j.canResume(change, followed, standing)
	if err != nil || resumes && standing.IsFollowed && !change.isNeeded() {
		return err
	}
	j.seat.Pause()
	var mark changes.Bookmark
	if !resumes {
		mark, err = j.copySnapshot(change, followed)
	} else if err = j.commitChange(change); err == nil {
		mark = j.seat.Standing().Bookmark
	}
	if err != nil {
		return err
	} else if mark.Position == "" { // it has lost its place meanwhile
		return j.joinStream(o)
	} else if followed.Rows, err = j.countRows(); err != nil {
		return err
	}
	if followed.Table = j.Relation(j.name); j.isEmbedded() {
		followed.Embedded, err = j.manager.databases.of(followed.Table.Dataset.Embedded)
	}
	if err = cmp.Or(j.Sync(), err); err == nil {
		j.seat.Join(*followed, mark)
	}
	return err
}

// restoreBookmark finds, once, where the copy of an earlier run stands.
func (j *job) restoreBookmark(existing *catalog.Table) error {
	if j.hasRestored || existing == nil || !existing.Dataset.Loaded {
		return nil
	}
	text := j.manager.engine.Stores().Bookmark(existing.OID)
	if c := existing.Dataset.Embedded; existing.Dataset.InMemory {
		text = j.inheritedBookmark()
	} else if c.Engine != "" {
		db, err := j.manager.databases.of(c)
		if err == nil {
			text, err = db.Bookmark(j.ctx, c.Table)
		}
		if err != nil {
			return err
		}
	}
	if j.hasRestored = true; j.seat.Info.InitialSnapshot != "always" {
		j.seat.Restore(text)
	}
	return nil
}

// inheritedBookmark returns where a copy in memory, which stores none, stood before an edit of the pod.
func (d *dataset) inheritedBookmark() string {
	if d.formerSeat == nil {
		return ""
	}
	return d.formerSeat.Encode(d.formerSeat.Standing().Bookmark)
}

// knownSchema returns what stands for the description of a source that can only guess at its own, or nil if it must be asked.
func (j *job) knownSchema(existing *catalog.Table, standing changes.Standing) *source.Schema {
	isSameSource := existing != nil && existing.Dataset.Contents == j.state(&definition{}).Contents
	if !j.seat.Info.Infers || !isSameSource || standing.Position == "" && standing.Reported == nil {
		return nil
	}
	schema := j.described.Load()
	if schema == nil {
		var names map[string]string
		_ = json.Unmarshal([]byte(existing.Dataset.SourceNames), &names) // it is empty if there are none
		original := func(name string) string { return cmp.Or(names[name], name) }
		schema = &source.Schema{Comment: existing.Comment}
		if key := primaryKeyOf(existing); key != nil {
			schema.PrimaryKey = lists.Map(key, original)
		}
		for _, c := range existing.Columns {
			schema.Columns = append(schema.Columns, source.Column{Name: original(c.Name), Type: c.Type, Mod: c.Mod, Comment: c.Comment})
		}
	}
	if standing.Reported == nil {
		return schema
	}
	place := func(c source.Column) uint { // new ones come last
		return uint(slices.IndexFunc(schema.Columns, func(had source.Column) bool { return had.Name == c.Name }))
	}
	reported := *schema
	reported.Columns = slices.SortedStableFunc(slices.Values(standing.Reported), func(a, b source.Column) int { return cmp.Compare(place(a), place(b)) })
	return &reported
}

// noticeOf returns the error that a dataset shows while its stream has columns which it does not copy, or nil.
func (j *job) noticeOf(change *tableChange) error {
	if change.ignored == nil {
		return nil
	}
	return pgerror.New(pgerror.DatatypeMismatch, "the source has new columns, which are not copied: %s", strings.Join(lists.Map(change.ignored, quoteName), ", ")).
		WithDetail("The others are kept up to date.").
		WithHint("on_schema_change is block. Choose append_new_columns or sync_all_columns, or leave them out with refresh_sql.")
}

// checkFollowedKey refuses a key by which changes could not find their rows.
func (j *job) checkFollowedKey(t *definition) error {
	sorted := func(names []string) []string { return slices.Sorted(slices.Values(names)) }
	if t.primaryKey == nil && j.schema.PrimaryKey != nil && !j.seat.Info.Appends {
		return pgerror.New(pgerror.InvalidColumnReference, "refresh_sql leaves out a column of the source's key (%s)", list(j.schema.PrimaryKey, quoteName))
	} else if t.onConflict != nil && !slices.Equal(sorted(t.onConflict[0].Columns), sorted(t.primaryKey)) {
		return pgerror.New(pgerror.InvalidColumnReference, "on_conflict of a dataset that follows a stream must name its primary key (%s)", list(t.primaryKey, quoteName))
	} else if j.Acceleration.WritesBack {
		return j.defineWriteBack(t)
	}
	return nil
}

// followedContents adapts the parts of a declaration that decide a copy's rows, and adds to its state.
func (d *dataset) followedContents(contents []any, state *catalog.DatasetState) []any {
	if names := d.sourceNames.Load(); names != nil && len(*names) > 0 {
		text, _ := json.Marshal(*names) // strings cannot fail
		state.SourceNames = string(text)
	}
	state.IsTimed, state.WritesBack = d.copy.goals.QueryLatency > 0, d.Acceleration.WritesBack
	return append(contents, "stream")
}

// followedColumns returns a copy without its table.
func (j *job) followedColumns(t *definition) *changes.Copy {
	c := &changes.Copy{Described: j.described.Load().Columns}
	for _, column := range j.sourceTable(t.columns).Columns {
		c.Columns = append(c.Columns, source.Column{Name: column.Name, Type: column.Type, Mod: column.Mod})
	}
	for _, name := range t.primaryKey {
		c.Key = append(c.Key, slices.Index(t.names(), name))
	}
	return c
}

// canResume reports whether a copy can go on from its position. The rows that a source has get their values in a new column, or a new type, with no event.
func (j *job) canResume(change *tableChange, followed *changes.Copy, standing changes.Standing) (bool, error) {
	reason := standing.Failure
	if change.existing != nil && change.existing.Dataset.WritesBack && !j.Acceleration.WritesBack {
		reason = errors.New("write_mode is no longer write_back, and the copy may have writes that its source lacks")
	} else if standing.Position != "" && !change.empties && (j.replays() || len(change.added)+len(change.widened) == 0) {
		if reason = j.seat.Check(j.ctx, followed); !source.NeedsReload(reason) {
			return reason == nil, reason
		}
	}
	if reason != nil {
		j.log.Warn().Str("reason", describe(j.explain(reason))).Msg("a dataset's copy is replaced from a new snapshot")
	}
	return false, nil
}

// copySnapshot makes a change and replaces the table's rows, in one transaction.
func (j *job) copySnapshot(change *tableChange, followed *changes.Copy) (mark changes.Bookmark, err error) {
	start, written := time.Now(), int64(0)
	j.hasRestored = true
	wasVisible := change.existing != nil && change.existing.Dataset.Loaded
	// Only a new copy may start empty. One that replaces another would lose its rows.
	startsEmpty := j.seat.Info.InitialSnapshot == "disabled" && (!wasVisible || change.existing.Dataset.Contents != j.state(change.wanted).Contents)
	if !wasVisible { // it has no rows to show meanwhile, so it can be listed at once
		if err := j.commitChange(change); err != nil {
			return mark, err
		}
		change = &tableChange{wanted: change.wanted}
		j.update(func(s *Status) { s.Queryable = j.ReadsSourceUntilLoaded && !j.replays() })
	}
	ctx, release := context.WithCancel(j.ctx)
	defer release()
	if j.snapshot, mark, err = j.seat.Snapshot(ctx, followed); err != nil {
		return mark, err
	}
	defer func() { j.snapshot = nil }()
	endTurn, err := j.takeTurn()
	if err != nil {
		return mark, err
	}
	defer endTurn()
	if err := j.beginCopy(change); err != nil {
		return mark, err
	} else if err := j.truncateUnlessPushed(change.wanted, wasVisible); err != nil {
		return mark, err
	} else if j.snapshot != nil && !startsEmpty {
		if written, err = j.copyRows(j.forSnapshot(change.wanted), false, nil); err != nil {
			return mark, err
		}
	}
	// An empty copy that has yet to read its stream must not pass for the dataset.
	if err := cmp.Or(j.setLoaded(wasVisible && !j.replays() || j.isPushed()), j.storeBookmark(mark)); err != nil {
		return mark, err
	}
	if err = j.commit(); err == nil {
		j.hasCopiedSnapshot = true
		j.recordCopy(start, written, time.Time{})
	}
	return mark, err
}

// forSnapshot returns a definition whose on_conflict is what a snapshot's rows need. A key that the source enforces needs none.
func (j *job) forSnapshot(t *definition) *definition {
	plain := *t
	if plain.onConflict = nil; t.primaryKey != nil && (j.seat.Info.Infers || !slices.Equal(t.primaryKey, j.schema.PrimaryKey) && t.onConflict != nil) {
		plain.onConflict = []spicepod.KeyRule{{Columns: t.primaryKey, Rule: "upsert"}}
	}
	return &plain
}

func (j *job) storeBookmark(mark changes.Bookmark) error {
	table := j.Relation(j.name)
	if j.embedded != nil {
		return j.embedded.SetBookmark(j.ctx, table.Dataset.Embedded.Table, j.seat.Encode(mark))
	}
	j.SetBookmark(table.OID, j.seat.Encode(mark))
	return nil
}

// reveal lets queries see a copy that has caught up.
func (j *job) reveal() error {
	if j.Overlay(nil); j.Relation(j.name).Dataset.Loaded {
		return nil
	} else if err := j.exec("BEGIN"); err != nil {
		return err
	} else if err := j.setLoaded(true); err != nil {
		return err
	} else if err := j.commit(); err != nil {
		return err
	}
	j.update(func(s *Status) { s.Queryable = true }) // before Show, so that whoever waits for the rows finds them counted
	j.seat.Show()
	return nil
}
