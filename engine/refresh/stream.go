package refresh

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"pimento/catalog"
	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/catalog/system"
	"pimento/engine/changes"
	"pimento/engine/observe"
	"pimento/sql/pgerror"
)

// recheckInterval is how often a source whose stream is followed is asked for what that does not tell, such as a change of its table's definition.
const recheckInterval = 10 * time.Second

// readStreamSettings returns what a dataset's stream is, or nil if it follows none. It refuses the settings that cannot work with one.
func (d *dataset) readStreamSettings() (*source.StreamInfo, error) {
	a := d.Acceleration
	streaming, canStream := d.source.(source.Streaming)
	_, needsStream := d.source.(source.OnlyStreaming)
	switch {
	case needsStream && a == nil:
		return nil, fmt.Errorf(`%s: the connector "%s" cannot be read in place; give the dataset an acceleration`, d.Place, d.Connector)
	case !needsStream && !d.FollowsChanges():
		return nil, nil
	case !canStream:
		return nil, pgerror.Unsupported(`refresh_mode "changes" on %s`, cmp.Or(d.Connector, "a view")).WithHint("It has no change stream. Use full or append.")
	}
	info, err := d.manager.hub.Describe(streaming)
	switch err := cmp.Or(err, d.checkOwnsStream()); {
	case err != nil:
		return nil, err
	case info.Appends && a.RefreshMode != "append":
		return nil, pgerror.Unsupported(`refresh_mode "%s" on %s, which is append-only,`, a.RefreshMode, d.Connector).WithHint("Use refresh_mode: append.")
	case !info.Appends && a.RefreshMode != "changes":
		return nil, pgerror.Unsupported(`refresh_mode "%s" on %s`, a.RefreshMode, d.Connector).WithHint("Use refresh_mode: changes.")
	case a.RefreshSQL != "" && !selectsAllRows(a.RefreshSQL):
		return nil, pgerror.New(pgerror.InvalidParameterValue, "refresh_sql of a dataset that follows a stream may choose columns, but not filter or compute rows").
			WithHint("Filter them in a view.")
	case len(a.OnConflict) > 1 || !info.Appends && len(a.OnConflict) > 0 && a.OnConflict[0].Rule == "drop":
		return nil, pgerror.New(pgerror.InvalidParameterValue, "on_conflict may only say upsert for the primary key, which refresh_mode: changes implies")
	case info.Replays && (d.ReadsSourceUntilLoaded || a.UsesSource):
		d.log.Warn().Msgf(`ready_state and on_zero_results have no effect: the connector "%s" cannot be read in place`, d.Connector)
	}
	if info.Appends && (a.CheckInterval > 0 || a.Cron != nil || a.DataWindow > 0) {
		d.log.Warn().Msg("refresh_check_interval, refresh_cron and refresh_data_window do not apply to a dataset that follows a stream")
	}
	return &info, nil
}

// takeSeat comes last in opening a dataset, since a seat must be closed.
func (d *dataset) takeSeat(info source.StreamInfo) {
	a, m := d.Acceleration, d.manager
	options := changes.Options{SyncsEach: d.copy.syncsEach, KeepsFirst: len(a.OnConflict) > 0 && a.OnConflict[0].Rule == "drop", Goals: d.copy.goals,
		Notify: d.nudge, Waits: d.noteWait, Explain: d.explain, Log: d.log}
	if a.WritesBack {
		options.WritesBack = d.FullName()
	}
	isVisible := slices.ContainsFunc(m.relations, func(t *catalog.Table) bool { return t.Schema == d.Schema && t.Name == d.Name && t.Dataset.Loaded })
	d.seat = m.hub.Reserve(d.source, info, isVisible, options)
}

// noteWait shows why a snapshot has not begun, in the place of an error.
func (d *dataset) noteWait(reason error) {
	if reason != nil {
		reason = d.explain(reason)
		d.log.Warn().Str("reason", describe(reason)).Msg("a dataset waits for its snapshot")
	}
	d.update(func(s *Status) { s.Err = reason })
}

// replays reports whether the dataset's rows come only through its stream.
func (d *dataset) replays() bool { return d.seat != nil && d.seat.Info.Replays }

func (m *Manager) seatOf(table *catalog.Table) (*dataset, error) {
	d, err := m.datasetOf(table)
	switch {
	case err != nil:
		return nil, err
	case d.fault != nil:
		return nil, d.fault
	case d.seat == nil:
		return nil, pgerror.New(pgerror.WrongObjectType, `dataset "%s" follows no change stream`, d.FullName()).WithHint("Give it refresh_mode: changes.")
	}
	return d, nil
}

// AwaitPosition implements engine.Datasets.
func (m *Manager) AwaitPosition(ctx context.Context, table *catalog.Table, position string) error {
	d, err := m.seatOf(table)
	if err != nil {
		return err
	}
	return d.seat.Await(ctx, source.Position(position))
}

// NoteQuery implements engine.Datasets.
func (m *Manager) NoteQuery(table *catalog.Table, took time.Duration) {
	if d, err := m.seatOf(table); err == nil {
		d.seat.NoteQuery(took)
	}
}

// StreamRows implements engine.Datasets.
func (m *Manager) StreamRows(isShown func(catalog.Name) bool) (rows []system.Row) {
	for _, s := range m.AllStatuses() {
		if s.Stream != nil && isShown(s.name()) {
			rows = append(rows, s.streamRow())
		}
	}
	return rows
}

func (s *Status) streamRow() system.Row {
	t := s.Stream
	row := system.Row{"datname": s.Database, "schemaname": s.Schema, "tablename": s.Name, "stream": t.Stream, "state": t.State,
		"transactions": t.Transactions, "inserts": t.Changes[source.Insert], "updates": t.Changes[source.Update], "deletes": t.Changes[source.Delete],
		"truncates": t.Changes[source.Truncate], "reconnects": t.Reconnects,
		"missed_goals": append([]string{}, slices.DeleteFunc(slices.Sorted(maps.Keys(t.Goals)), func(goal string) bool { return !t.Goals[goal] })...)}
	for column, text := range map[string]string{"position": string(t.Position), "durable_position": string(t.Durable), "error": s.Message()} {
		if text != "" {
			row[column] = text
		}
	}
	for column, number := range map[string]int64{"lag_bytes": t.LagBytes, "lag_records": t.LagRecords, "pending_writes": t.PendingWrites} {
		if number >= 0 {
			row[column] = number
		}
	}
	if t.Lag >= 0 {
		row["lag_ms"] = observe.Milliseconds(t.Lag)
	}
	if !t.LastCommit.IsZero() {
		row["last_commit"] = t.LastCommit
	}
	return row
}

// Source returns the source of a dataset that Find has, or why there is none.
func (m *Manager) Source(declared *spicepod.Dataset) (source.Source, error) {
	d, err := m.datasetOf(&catalog.Table{Database: catalog.DefaultDatabase, Schema: declared.Schema, Name: declared.Name})
	if err != nil {
		return nil, err
	}
	return d.source, d.fault
}
