package refresh

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"pimento/catalog"
	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/engine"
	"pimento/engine/parallel"
	"pimento/sql/pgerror"
)

// A remote catalog is asked for its tables at each listInterval, and more often if their changes are followed.
const listInterval, followedListInterval = 30 * time.Second, 3 * time.Second

// mirror keeps a database in step with a remote catalog, through a Manager of its own.
type mirror struct {
	*spicepod.RemoteCatalog
	runtime spicepod.Runtime
	manager *Manager
	// isRemoved is set before it is stopped for good, and isReplaced before another takes over its manager.
	isRemoved, isReplaced atomic.Bool
	// tried is set once its tables have been listed and applied, or that has failed.
	tried atomic.Bool
	stop  context.CancelFunc
	ended chan struct{}
}

func (m *Manager) child(database string) *Manager {
	return &Manager{engine: m.engine, database: database, log: m.log.With().Str("catalog", database).Logger(), copying: m.copying,
		databases: m.databases, hub: m.hub}
}

// applyCatalogs restarts the mirrors that have changed, and drops the tables of those that are gone. Their databases stay.
func (m *Manager) applyCatalogs(ctx context.Context, pod *spicepod.Pod) {
	mirrors := map[string]*mirror{}
	for _, c := range pod.RemoteCatalogs {
		r := &mirror{RemoteCatalog: c, runtime: pod.Runtime, manager: m.child(c.Template.Name), ended: make(chan struct{})}
		if old := m.mirrorOf(c.Template.Name); old != nil && old.Template.Digest == c.Template.Digest {
			r = old
		} else if old != nil { // its datasets are edited as a pod's are, and so drop a slot that they no longer need
			r.manager = old.manager
		}
		mirrors[c.Template.Name] = r
	}
	m.replaceMirrors(mirrors)
	for _, database := range m.engine.DatasetDatabases() {
		if database != m.database && mirrors[database] == nil {
			m.child(database).Apply(ctx, &spicepod.Pod{})
		}
	}
	for _, started := range mirrors {
		if started.stop == nil {
			var running context.Context
			running, started.stop = context.WithCancel(context.Background())
			go started.run(running, m.hub.Hold())
		}
	}
}

func (m *Manager) replaceMirrors(mirrors map[string]*mirror) {
	m.mu.Lock()
	old := m.mirrors
	m.mirrors = mirrors
	m.mu.Unlock()
	for name, stopped := range old {
		if mirrors[name] != stopped {
			stopped.isRemoved.Store(mirrors != nil && mirrors[name] == nil)
			stopped.isReplaced.Store(mirrors[name] != nil)
			stopped.stop()
			<-stopped.ended
		}
	}
}

func (m *Manager) mirrorOf(database string) *mirror {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.mirrors[database]
}

func (m *Manager) mirrorsAreReady() bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for _, r := range m.mirrors {
		if !r.tried.Load() || !r.manager.isSettled() {
			return false
		}
	}
	return true
}

// run calls hasTried once its tables have their seats on their stream, or cannot be listed.
func (r *mirror) run(ctx context.Context, hasTried func()) {
	defer close(r.ended)
	defer func() {
		if r.isRemoved.Load() {
			r.manager.Apply(context.Background(), &spicepod.Pod{})
		}
		if !r.isReplaced.Load() {
			r.manager.Close()
		}
	}()
	defer hasTried()
	defer r.tried.Store(true)
	params, reported := r.Template.Params.Reader(), ""
	report := func(err error) {
		if message := params.Redact(describe(err)); message != reported && ctx.Err() == nil {
			if reported = message; err != nil {
				r.manager.log.Error().Str("at", r.Template.Place).Str("error", message).Msg("could not load a catalog")
			}
		}
	}
	open := source.FindCatalog(r.Template.Connector)
	if open == nil {
		report(pgerror.Unsupported(`the catalog provider "%s"`, r.Template.Connector))
		return
	}
	remote, err := open(&r.Template, params)
	if err := cmp.Or(params.Err(), err); err != nil {
		report(err)
		return
	}
	defer remote.Close()
	for _, warning := range params.Warnings() {
		r.manager.log.Warn().Msg(warning)
	}
	for retry := firstRetry; ; retry = min(2*retry, lastRetry) {
		err := r.follow(ctx, remote)
		if report(err); err != nil && !r.tried.Load() && ctx.Err() == nil {
			r.manager.Close() // the datasets of the declaration that it has replaced
		}
		hasTried()
		r.tried.Store(true)
		wait := retry
		if err == nil {
			if wait, retry = listInterval, firstRetry; r.Template.FollowsChanges() {
				wait = followedListInterval
			}
		}
		if !parallel.Sleep(ctx, wait) {
			return
		}
	}
}

func (r *mirror) follow(ctx context.Context, remote source.Catalog) error {
	tables, err := remote.Tables(ctx)
	if err != nil {
		return err
	}
	if err := r.createDatabase(ctx); err != nil {
		return err
	}
	r.manager.Apply(ctx, r.podOf(tables))
	return nil
}

// podOf declares the tables that the catalog includes.
func (r *mirror) podOf(tables []source.Listed) *spicepod.Pod {
	pod := spicepod.Pod{Runtime: r.runtime}
	for _, table := range tables {
		if table.IsView && r.Template.FollowsChanges() { // it has no changes of its own, and is read in place
			pod.Datasets = append(pod.Datasets, r.Federated(table.Schema, table.Name, table.From))
			continue
		}
		pod.Datasets = append(pod.Datasets, r.Dataset(table.Schema, table.Name, table.From))
	}
	pod.Datasets = slices.DeleteFunc(pod.Datasets, func(d *spicepod.Dataset) bool { return d == nil })
	return &pod
}

func (r *mirror) createDatabase(ctx context.Context) error {
	e := r.manager.engine
	if e.Roles().Database(r.Template.Name) != nil {
		return nil
	}
	s, err := e.ConnectAsServer(catalog.DefaultDatabase)
	if err != nil {
		return err
	}
	defer s.Close()
	return s.Query(ctx, "CREATE DATABASE "+quoteName(r.Template.Name)+" TEMPLATE template0", &engine.BatchResults{})
}
