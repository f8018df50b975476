package refresh

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rs/zerolog"

	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/engine"
	"pimento/engine/changes"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
)

// maxConcurrent is how many datasets may be reading their sources into a copy at once, which bounds their memory.
const maxConcurrent = 4

// Manager runs the datasets of one database, and that of the default one also the pod's remote catalogs. It is safe for concurrent use.
type Manager struct {
	engine   *engine.Engine
	database string
	log      zerolog.Logger
	// The managers of catalogs share these.
	databases *databases
	hub       *changes.Hub
	// isTrial is set for Check, whose datasets never start.
	isTrial bool
	// relations is what the database had when Apply began.
	relations []*catalog.Table
	// copying has an element for each refresh that is under way.
	copying chan struct{}
	// applying orders Apply and Close. defining keeps datasets from creating the same schema at once.
	applying, defining sync.Mutex
	// dropping is held while tables are dropped, and guards pod, which is the last that was applied.
	dropping sync.Mutex
	pod      *spicepod.Pod
	// wasReady keeps an edit of the pod from taking a server out of service.
	wasReady atomic.Bool

	mu sync.RWMutex
	// datasets is in the pod's order, and is replaced, never edited.
	datasets []*dataset
	byName   map[catalog.Name]*dataset
	mirrors  map[string]*mirror
}

// NewManager returns the engine's manager, which has no datasets until Apply. It must be closed before the engine.
func NewManager(e *engine.Engine, log zerolog.Logger) *Manager {
	m := &Manager{engine: e, database: catalog.DefaultDatabase, log: log, copying: make(chan struct{}, maxConcurrent)}
	dataDir, _ := e.Dirs()
	m.databases, m.hub = newDatabases(e, log), changes.NewHub(e.Stores(), dataDir)
	e.SetDatasets(m)
	return m
}

// SetParallelism changes how many refreshes may run at once. It must come before Apply.
func (m *Manager) SetParallelism(refreshes int) { m.copying = make(chan struct{}, refreshes) }

func nameOf(d *spicepod.Dataset) catalog.Name { return catalog.Name{Schema: d.Schema, Object: d.Name} }

// Apply makes a pod's datasets the server's. It drops those that are gone, leaves alone those that
// have not changed, and starts the others, whose failures show in their Status.
func (m *Manager) Apply(ctx context.Context, pod *spicepod.Pod) {
	m.applying.Lock()
	defer m.applying.Unlock()
	if m.setPod(pod) != nil {
		m.Ready() // whether or not anyone has asked
	}
	defer m.hub.Hold()() // until every dataset has its seat
	m.relations = m.engine.DatasetRelations(m.database)
	var datasets, added []*dataset
	byName := map[catalog.Name]*dataset{}
	for _, declared := range pod.Datasets {
		d := m.find(nameOf(declared))
		if former := d; d == nil || !d.isCurrent(declared, pod) {
			if d = m.newDataset(declared, pod); former != nil {
				d.formerSeat = former.seat
				former.isRemoved.Store(d.fault == nil) // a slip in the pod must not cost a slot
			}
			added = append(added, d)
		}
		datasets, byName[d.name] = append(datasets, d), d
	}
	for _, d := range m.all() {
		if byName[d.name] == nil {
			d.isRemoved.Store(true)
		}
	}
	m.replace(datasets, byName)
	m.dropUndeclared(ctx)
	for _, d := range added {
		d.start()
	}
	if m.database == catalog.DefaultDatabase {
		m.applyCatalogs(ctx, pod)
	}
}

func (m *Manager) setPod(pod *spicepod.Pod) (old *spicepod.Pod) {
	m.dropping.Lock()
	defer m.dropping.Unlock()
	old, m.pod = m.pod, pod
	return old
}

// replace stops the datasets that are not among the new ones.
func (m *Manager) replace(datasets []*dataset, byName map[catalog.Name]*dataset) {
	m.mu.Lock()
	old := m.datasets
	m.datasets, m.byName = datasets, byName
	m.mu.Unlock()
	old = slices.DeleteFunc(slices.Clone(old), func(d *dataset) bool { return byName[d.name] == d })
	for _, d := range old {
		d.cancel()
	}
	for _, d := range old {
		d.awaitEnd()
	}
	if len(old) > 0 {
		m.engine.NoteSourceChange()
	}
}

// Close stops every dataset, and rolls back the refreshes under way.
func (m *Manager) Close() {
	m.applying.Lock()
	defer m.applying.Unlock()
	defer m.hub.Hold()() // or the last tables of a stream would move on without the first
	m.replaceMirrors(nil)
	if m.replace(nil, nil); m.database != catalog.DefaultDatabase {
		return
	} else if err := m.databases.close(); err != nil {
		m.log.Warn().Str("error", describe(err)).Msg("could not close a copy's database")
	}
}

func (m *Manager) find(name catalog.Name) *dataset {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.byName[name]
}

func (m *Manager) all() []*dataset {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.datasets
}

func (m *Manager) dropUndeclared(ctx context.Context) {
	m.dropping.Lock()
	defer m.dropping.Unlock()
	gone := slices.DeleteFunc(m.engine.DatasetRelations(m.database), func(t *catalog.Table) bool { return m.pod.Dataset(t.Schema, t.Name) != nil })
	failures := map[*catalog.Table]error{}
	// A view may have to go before what it reads.
	for before := len(gone) + 1; len(gone) > 0 && len(gone) < before; {
		before = len(gone)
		gone = slices.DeleteFunc(gone, func(t *catalog.Table) bool {
			failures[t] = m.maintain(func(s engine.Maintainer) error { return s.Exec(ctx, "SET lock_timeout = '10s'; "+dropStatement(t)) })
			if failures[t] == nil {
				m.databases.retire(t.Dataset.Embedded)
			}
			return failures[t] == nil
		})
	}
	if len(failures) > len(gone) {
		m.dropUnusedTypes(ctx)
	}
	for _, t := range gone {
		m.log.Warn().Str("dataset", t.Schema+"."+t.Name).Str("error", describe(failures[t])).Msg("could not drop a dataset that the spicepod no longer has")
	}
}

// maintain does some work in a session of its own, whose end rolls back whatever is left open.
func (m *Manager) maintain(work func(engine.Maintainer) error) error {
	s, err := m.engine.Maintain(m.database)
	if err != nil {
		return err
	}
	defer s.Close()
	return work(s)
}

func (m *Manager) datasetOf(table *catalog.Table) (*dataset, error) {
	if r := m.mirrorOf(table.Database); r != nil {
		m = r.manager
	}
	if d := m.find(catalog.Name{Schema: table.Schema, Object: table.Name}); d != nil && table.Database == m.database {
		return d, nil
	} else if m.database != catalog.DefaultDatabase {
		return nil, pgerror.New(pgerror.ObjectNotInPrerequisiteState, `catalog "%s" is not loaded, or no longer has "%s"`, m.database, table.Name)
	}
	return nil, pgerror.New(pgerror.ObjectNotInPrerequisiteState, `dataset "%s" is not in the server's spicepod`, table.Name)
}

// Contents implements txn.Sources.
func (m *Manager) Contents(table *catalog.Table) (scan.Table, error) {
	d, err := m.datasetOf(table)
	if err != nil {
		return nil, err
	}
	rows, err := d.contents(table)
	if err != nil {
		return nil, err
	}
	return rows, nil
}

// RefreshTable implements engine.Datasets.
func (m *Manager) RefreshTable(ctx context.Context, table *catalog.Table) error {
	d, err := m.datasetOf(table)
	if err != nil {
		return err
	}
	done, err := d.request(Override{})
	if err != nil {
		return err
	}
	return d.awaitRequest(ctx, done)
}

func (d *dataset) awaitRequest(ctx context.Context, done <-chan error) error {
	select {
	case err := <-done:
		return err
	case <-d.ended:
		return pgerror.New(pgerror.ObjectNotInPrerequisiteState, `dataset "%s" was reloaded or removed before its refresh ended`, d.FullName())
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Find returns the dataset or view with a name, as it is shown or as SQL reads it, or nil.
func (m *Manager) Find(name string) *spicepod.Dataset {
	for _, d := range m.all() {
		if d.FullName() == name {
			return d.Dataset
		}
	}
	schema, object, _ := spicepod.SplitName(name)
	if d := m.find(catalog.Name{Schema: schema, Object: object}); d != nil {
		return d.Dataset
	}
	return nil
}

// Refresh starts a refresh of an accelerated dataset, or queues it behind the one under way.
func (m *Manager) Refresh(declared *spicepod.Dataset, override Override) error {
	d, err := m.datasetOf(&catalog.Table{Database: catalog.DefaultDatabase, Schema: declared.Schema, Name: declared.Name})
	if err == nil {
		_, err = d.request(override)
	}
	return err
}

// Statuses describes every dataset and view, in the pod's order.
func (m *Manager) Statuses() (statuses []Status) {
	for _, d := range m.all() {
		statuses = append(statuses, d.Status())
	}
	return statuses
}

// AllStatuses adds those of the catalogs' tables.
func (m *Manager) AllStatuses() []Status {
	m.mu.RLock()
	mirrors := m.mirrors
	m.mu.RUnlock()
	statuses := m.Statuses()
	for _, name := range slices.Sorted(maps.Keys(mirrors)) {
		statuses = append(statuses, mirrors[name].manager.Statuses()...)
	}
	return statuses
}

// Ready reports whether every dataset can be queried or has failed, or that has ever been so.
func (m *Manager) Ready() bool {
	if !m.wasReady.Load() && m.isSettled() && m.mirrorsAreReady() {
		m.wasReady.Store(true)
	}
	return m.wasReady.Load()
}

func (m *Manager) isSettled() bool {
	return !slices.ContainsFunc(m.all(), func(d *dataset) bool {
		s := d.Status()
		return (!s.Queryable || s.IsCatchingUp && !s.ReadsSourceUntilLoaded) && s.Err == nil
	})
}
