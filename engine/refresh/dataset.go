package refresh

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rs/zerolog"

	"pimento/catalog"
	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/engine/changes"
	"pimento/engine/parallel"
	"pimento/sql/pgerror"
)

// dataset is one declaration at work. An edit of the pod makes another.
type dataset struct {
	*spicepod.Dataset
	manager *Manager
	name    catalog.Name
	log     zerolog.Logger
	// fault is what is wrong with the declaration. If it is set, source is nil and nothing is tried.
	fault  error
	source source.Source
	params *spicepod.ParamReader
	copy   copySettings
	// seat is nil unless it follows a stream. formerSeat is that of the declaration which it has replaced, if any.
	seat, formerSeat *changes.Seat
	// parents are the datasets that it reads through.
	parents []catalog.Name

	ctx    context.Context
	cancel context.CancelFunc
	// settled is closed after its first attempt, and ended once its goroutine has.
	settled, ended chan struct{}
	// wake tells its goroutine that there is a request.
	wake chan struct{}
	// hasBegun is set once it no longer waits for its parents.
	hasBegun atomic.Bool
	// isLoaded belongs to its goroutine, and is set once an attempt has succeeded.
	isLoaded bool
	// So do these. hasRestored is set once the bookmark of an earlier run has been read, or no longer counts.
	hasRestored, hasCopiedSnapshot bool
	// isRemoved is set before it is stopped for another reason than the server's end.
	isRemoved atomic.Bool
	// parentReloaded is set by a parent that has been loaded or redefined. followsReload takes it over until an attempt succeeds.
	parentReloaded atomic.Bool
	followsReload  bool

	// droppedView is its view as it was when a parent had to drop it, and has the privileges for the next.
	droppedView atomic.Pointer[catalog.Table]
	// sourceNames has the source's name for each column that has another here.
	sourceNames atomic.Pointer[map[string]string]

	// described is what the source last said of itself.
	described atomic.Pointer[source.Schema]

	rowsRead, bytesRead, estimatedRows atomic.Int64

	mu       sync.Mutex
	status   Status
	requests []*request
	written  writtenKeys
}

func (m *Manager) newDataset(declared *spicepod.Dataset, pod *spicepod.Pod) *dataset {
	d := &dataset{Dataset: declared, manager: m, name: nameOf(declared), log: m.log.With().Str("dataset", declared.FullName()).Logger(),
		params: declared.Params.Reader(), settled: make(chan struct{}), ended: make(chan struct{}), wake: make(chan struct{}, 1)}
	d.ctx, d.cancel = context.WithCancel(context.Background())
	if err := d.open(pod); err != nil {
		e := *pgerror.From(d.explain(err))
		if e.Code == pgerror.FdwError {
			e.Code = pgerror.ConfigFileError
		}
		if d.source != nil {
			d.source.Close()
		}
		d.fault, d.source = &e, nil
	}
	d.status = Status{Dataset: declared, Database: m.database, IsCatchingUp: d.seat != nil, ShownFrom: d.params.Redact(hideCredentials(declared.From)), Rows: -1}
	return d
}

var credentialsInURL = regexp.MustCompile(`(://)[^/]*@|(\?).*`)

func hideCredentials(from string) string { return credentialsInURL.ReplaceAllString(from, "$1$2") }

func (d *dataset) open(pod *spicepod.Pod) (err error) {
	defer parallel.RecoverInto(&err)
	if d.parents, err = parentsOf(d.Dataset, pod); err != nil {
		return err
	}
	if d.SQL != "" || d.Connector == localpod {
		d.source, err = openLocal(d.manager.engine, d.Dataset)
	} else if open, unknown := source.Find(d.Connector); unknown != nil {
		return unknown
	} else if d.source, err = open(d.Dataset, d.params); err != nil {
		d.source = nil
	}
	if err := cmp.Or(d.params.Err(), err); err != nil {
		return err
	}
	warnings := d.params.Warnings()
	if d.Acceleration != nil {
		params := d.Acceleration.Params.Reader()
		err := cmp.Or(d.readCopySettings(params, pod.Runtime.Goals), params.Err())
		if d.params.HideLike(params); err != nil {
			return err
		}
		warnings = append(warnings, params.Warnings()...)
	}
	stream, err := d.readStreamSettings()
	if err = cmp.Or(err, d.checkWritable()); err != nil {
		return err
	} else if stream != nil && d.manager.isTrial {
		d.seat = &changes.Seat{Info: *stream} // on no stream, since one would start to read
	} else if stream != nil {
		d.takeSeat(*stream)
	}
	if d.manager.database != catalog.DefaultDatabase { // its catalog has reported them once
		return nil
	}
	for _, warning := range warnings {
		d.log.Warn().Msg(warning)
	}
	return nil
}

// isPlainView reports whether the dataset is a view of the catalog's, with no rows to keep.
func (d *dataset) isPlainView() bool { return d.SQL != "" && d.Acceleration == nil }

func (d *dataset) isWritable() bool { return d.Access != spicepod.Read }

// servesSource reports whether queries read the source of an accelerated dataset that has no rows yet.
func (d *dataset) servesSource() bool {
	return (d.ReadsSourceUntilLoaded || d.Acceleration.UsesSource) && !d.replays()
}

// isCurrent reports whether the dataset is what a pod's declaration would make.
func (d *dataset) isCurrent(declared *spicepod.Dataset, pod *spicepod.Pod) bool {
	parents, err := parentsOf(declared, pod)
	// An edit elsewhere in the pod may mend a fault, but not that of a catalog's table.
	return d.Digest == declared.Digest && (d.fault == nil || d.manager.database != catalog.DefaultDatabase) && err == nil && slices.Equal(parents, d.parents)
}

// explain names the dataset in an error, and takes out its secrets.
func (d *dataset) explain(err error) error {
	e := &pgerror.Error{Code: pgerror.FdwError, Message: err.Error()}
	if known, ok := errors.AsType[*pgerror.Error](err); ok {
		e = &pgerror.Error{Code: known.Code, Message: known.Message, Detail: known.Detail, Hint: known.Hint, Where: known.Where, Table: known.Table,
			Column: known.Column, Constraint: known.Constraint}
	}
	for _, text := range []*string{&e.Message, &e.Detail, &e.Hint, &e.Where} {
		*text = d.params.Redact(*text)
	}
	if e.Table != d.FullName() || !errors.Is(err, errExplained) {
		e.Message, e.Table = `dataset "`+d.FullName()+`": `+e.Message, d.FullName()
	}
	return e.Because(errExplained)
}

// errExplained is the cause of an error that explain has made.
var errExplained = errors.New("a dataset has failed")

// contents returns the rows of a table that IsRemote: those of a copy in another engine, or else the source's.
func (d *dataset) contents(table *catalog.Table) (*source.Table, error) {
	if table.Dataset.Loaded {
		return d.embeddedRows(table, nil)
	} else if d.fault != nil {
		return nil, d.fault
	} else if d.Acceleration != nil && !d.servesSource() && !table.Dataset.AtSource {
		err := pgerror.New(pgerror.ObjectNotInPrerequisiteState, `dataset "%s" is not loaded yet`, d.FullName())
		if status := d.Status(); status.Err != nil {
			return nil, err.WithDetail("The last attempt failed: %s.", status.Message())
		}
		return nil, err.WithHint("With ready_state: on_registration, its source answers meanwhile.")
	}
	rows := d.sourceTable(sourceColumns(table))
	rows.IsTarget = table.Dataset.IsTarget // EXPLAIN asks without a transaction there
	return rows, nil
}

func sourceColumns(table *catalog.Table) []source.Column {
	columns := make([]source.Column, len(table.Columns))
	for i, c := range table.Columns {
		columns[i] = source.Column{Name: c.Name, Type: c.Type, Mod: c.Mod}
	}
	return columns
}

func (d *dataset) sourceTable(columns []source.Column) *source.Table {
	if names := d.sourceNames.Load(); names != nil {
		columns = slices.Clone(columns)
		for i := range columns {
			if original, ok := (*names)[columns[i].Name]; ok {
				columns[i].Name = original
			}
		}
	}
	return &source.Table{Source: d.source, Columns: columns, Rows: float64(d.estimatedRows.Load()), Described: d.described.Load(), Explain: d.explainRead}
}

// explainRead also has a federated source described again soon if its columns have changed, or it may have sent an enum's new label.
func (d *dataset) explainRead(err error) error {
	if d.Acceleration == nil && (pgerror.Is(err, pgerror.InvalidTextRepresentation) || errors.Is(err, source.ErrRedefined)) {
		d.nudge()
	}
	return d.explain(err)
}

// Status returns the dataset's.
func (d *dataset) Status() Status {
	d.mu.Lock()
	s := d.status
	d.mu.Unlock() // a stream nudges it under its own lock
	if s.RowsRead, s.BytesRead = d.rowsRead.Load(), d.bytesRead.Load(); d.seat != nil {
		if s.Stream = new(d.seat.Status()); s.Stream.Rows >= 0 && s.Queryable {
			s.Rows = s.Stream.Rows
		}
		if s.Err == nil && s.Stream.Refusal != nil {
			s.State, s.Err = Failed, d.explain(s.Stream.Refusal)
		}
	}
	return s
}

func (d *dataset) update(change func(*Status)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change(&d.status)
}
