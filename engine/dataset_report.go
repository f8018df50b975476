package engine

import (
	"context"

	"pimento/catalog"
	"pimento/catalog/system"
	"pimento/engine/observe"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
)

// DatasetRights is what a session may do with a dataset.
type DatasetRights struct {
	// Read covers its status too, whose error may quote any of its columns.
	Read, Refresh bool
	// Override is the right to give a refresh SQL, which runs with the server's privileges.
	Override bool
	// Push is the right to send it changes.
	Push bool
}

// datasetRights also serves a dataset that has no table, because it has never been loaded.
func (s *Session) datasetRights(name catalog.Name) DatasetRights {
	actor := s.view().Actor
	r := DatasetRights{Read: actor.HasPrivilegesOf(catalog.ReadAllDataRole), Refresh: actor.Superuser, Override: actor.Superuser, Push: actor.Superuser}
	if table, err := s.view().Scope.Table(name); err == nil && table.Dataset != nil {
		r.Refresh = actor.Owns(table.Access())
		const writes = catalog.Insert | catalog.Update | catalog.Delete | catalog.Truncate
		held, _ := actor.Held(table.Access(), catalog.TableACL)
		r.Push = r.Refresh || held&writes == writes
		r.Read = r.Refresh || actor.HasOnColumns(table, catalog.Select, []expr.ColumnID{catalog.WholeTable})
	}
	return r
}

// DatasetRights answers for a session of the default database.
func (s *Session) DatasetRights(name catalog.Name) DatasetRights {
	s.begin(now())
	s.takeSnapshot()
	return s.datasetRights(name)
}

func (s functionSession) Datasets() []system.Row {
	if s.engine.datasets == nil {
		return nil
	}
	return s.engine.datasets.Rows(s.connection.Database, s.mayReadDataset)
}

func (s functionSession) mayReadDataset(name catalog.Name) bool { return s.datasetRights(name).Read }

func (s functionSession) Streams() []system.Row {
	if s.engine.datasets == nil {
		return nil
	}
	return s.engine.datasets.StreamRows(s.mayReadDataset)
}

func (s functionSession) AwaitPosition(ctx context.Context, name catalog.Name, position string) error {
	table, err := s.view().Scope.Table(name)
	switch {
	case err != nil:
		return err
	case table.Dataset == nil || s.engine.datasets == nil:
		return pgerror.New(pgerror.WrongObjectType, `"%s" is not a dataset`, table.Name)
	case !s.mayReadDataset(name):
		return catalog.Denied("table", table.Name)
	}
	return s.engine.datasets.AwaitPosition(ctx, table, position)
}

// RecordTask adds some of the server's own work to the history, as the bootstrap role's. The error may be nil.
func (e *Engine) RecordTask(task *observe.Task, err error) {
	if err != nil {
		failure := pgerror.From(err)
		task.Code, task.Error = failure.Code, failure.Message
	}
	task.FrontEnd = observe.Internal
	task.Owner = observe.NewOwner(observe.Owner{Role: catalog.BootstrapRole, RoleName: e.Roles().RoleByOID(catalog.BootstrapRole).Name, DatabaseName: catalog.DefaultDatabase})
	e.observer.History.Add(task)
}
