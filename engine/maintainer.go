package engine

import (
	"context"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/ddl"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/planner/bind"
	"pimento/sql/scan"
	"pimento/sql/vector"
	"pimento/storage/cayenne/aggregate"
)

// Maintainer is a session of the server's own that may change datasets.
type Maintainer struct{ *Session }

// maintenanceSettings undo whatever ALTER ROLE or ALTER DATABASE has set.
var maintenanceSettings = [][2]string{{"application_name", "pimento refresh"}, {"search_path", "public"}, {"TimeZone", "UTC"}, {"DateStyle", "ISO, MDY"},
	{"IntervalStyle", "postgres"}, {"extra_float_digits", "1"}, {"standard_conforming_strings", "on"}, {"statement_timeout", "0"}, {"lock_timeout", "0"},
	{"default_transaction_read_only", "off"}, {"default_transaction_isolation", "read committed"}, {"pimento.results_cache", "off"}}

// ConnectAsServer starts a session of the bootstrap role, with the same settings on every server. Its statements are not recorded.
func (e *Engine) ConnectAsServer(database string) (*Session, error) {
	s, err := e.Connect(Login{User: e.Roles().RoleByOID(catalog.BootstrapRole).Name, Database: database, Settings: maintenanceSettings}, unattended{})
	if err == nil {
		s.omits = func(error) bool { return true } // the task is recorded as a whole
	}
	return s, err
}

// maintainerSortBytes keeps the memory of a refresh, which sorts all its rows, from growing with its source.
const maintainerSortBytes = 64 << 20

// Maintain starts a Maintainer, which must be closed.
func (e *Engine) Maintain(database string) (Maintainer, error) {
	s, err := e.ConnectAsServer(database)
	if err == nil {
		s.connection.Maintain()
		s.maxSortBytes = maintainerSortBytes
	}
	return Maintainer{s}, err
}

// Exec runs statements, and drops their rows.
func (m Maintainer) Exec(ctx context.Context, sql string) error {
	return m.Query(ctx, sql, discardedResults{})
}

// Relation returns a table or a view as the transaction now sees it, or nil.
func (m Maintainer) Relation(name catalog.Name) *catalog.Table {
	m.begin(now())
	m.takeSnapshot()
	table, _ := m.view().Scope.Table(name)
	return table
}

// SetBookmark has the transaction store a text with a dataset.
func (m Maintainer) SetBookmark(dataset catalog.OID, text string) { m.txn.SetBookmark(dataset, text) }

// Overlay makes the session's queries find other tables, or none if that is nil, under some names. A name without a schema is also found without one.
func (m Maintainer) Overlay(tables map[catalog.Name]*catalog.Table) { m.overlay = tables }

// Edit changes the Dataset and the privileges of a relation, in a transaction block.
func (m Maintainer) Edit(ctx context.Context, name catalog.Name, edit func(*catalog.Table)) (err error) {
	defer m.endCall(&err)
	m.takeSnapshot()
	return untilLocked(func() error {
		old, err := m.view().Scope.Table(name)
		if err != nil {
			return err
		} else if err := m.txn.Lock(ctx, old.Database, txn.Object(old.OID, lock.AccessExclusive)); err != nil {
			return err
		}
		table := old.Clone()
		edit(table)
		return m.txn.SetDataset(ctx, old, table)
	})
}

// RemoteTable returns a table for Overlay that has no stored definition.
func RemoteTable(name catalog.Name, columns []catalog.Column, rows scan.Table) *catalog.Table {
	return &catalog.Table{Database: catalog.DefaultDatabase, Schema: name.Schema, Name: name.Object, Columns: columns, Remote: rows}
}

// BatchResults is a Results that passes on batches, and keeps the tag of the last statement.
type BatchResults struct {
	discardedResults
	Each func(*vector.Batch) error
	Tag  string
}

// Rows implements Results.
func (b *BatchResults) Rows(batch *vector.Batch) error { return b.Each(batch) }

// Complete implements Results.
func (b *BatchResults) Complete(tag string) error {
	b.Tag = tag
	return nil
}

// DefineAggregate returns what must be maintained to answer a query of one table, in a transaction block.
func (m Maintainer) DefineAggregate(ctx context.Context, query *pg_query.SelectStmt) (_ *aggregate.Definition, err error) {
	defer m.endCall(&err)
	env := m.newEnv(ctx, now())
	m.takeSnapshot()
	return ddl.DefineAggregate(bind.Config{Catalog: m.view(), Env: env}, query)
}
