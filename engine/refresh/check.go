package refresh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/engine"
	"pimento/engine/parallel"
	"pimento/sql/pgerror"
)

// checksAtOnce bounds the sources of a pod, and the tables of each catalog, that Check waits for.
const checksAtOnce = 16

// Verdict is what Check has found of a dataset, a view or a remote catalog.
type Verdict struct {
	Kind, Name string
	// Text is one line without secrets: the fault if it HasFailed, or else what is there.
	Text      string
	HasFailed bool
	// LacksObject is set if a view names something that the pod does not declare, and that a server's own data may have.
	LacksObject bool
}

// trial is a run of Check.
type trial struct {
	ctx   context.Context
	limit time.Duration
	// defining is held while the engine is changed.
	defining *sync.Mutex
}

// Check tries all that a server would before it copies rows, and changes nothing at the sources or in the pod's
// directories. It defines empty tables in scratch, which must be a new engine. limit bounds each wait for a source.
func Check(ctx context.Context, scratch *engine.Engine, pod *spicepod.Pod, limit time.Duration, log zerolog.Logger) []Verdict {
	m, t := NewManager(scratch, log), trial{ctx, limit, new(sync.Mutex)}
	m.isTrial = true
	defer m.Close()
	verdicts := make([]Verdict, len(pod.RemoteCatalogs))
	var catalogs sync.WaitGroup
	for i, c := range pod.RemoteCatalogs {
		r := &mirror{RemoteCatalog: c, runtime: pod.Runtime, manager: m.child(c.Template.Name)}
		r.manager.isTrial = true
		catalogs.Go(func() { verdicts[i] = t.catalog(r) })
	}
	datasets := t.datasets(m, pod, catalogs.Wait)
	return append(verdicts, datasets...)
}

func (t trial) catalog(r *mirror) Verdict {
	v, params := Verdict{Kind: "catalog", Name: r.Template.Name, HasFailed: true}, r.Template.Params.Reader()
	pod, err := t.listTables(r, params)
	if err != nil {
		v.Text = params.Redact(describe(err))
		return v
	}
	failed := slices.DeleteFunc(t.datasets(r.manager, pod, func() {}), func(table Verdict) bool { return !table.HasFailed })
	if v.Text, v.HasFailed = counted(len(pod.Datasets), "table"), len(failed) > 0; v.HasFailed {
		v.Text = fmt.Sprintf("%d of %s failed; the first is %s: %s", len(failed), v.Text, failed[0].Name, failed[0].Text)
	}
	return v
}

func (t trial) listTables(r *mirror, params *spicepod.ParamReader) (*spicepod.Pod, error) {
	open := source.FindCatalog(r.Template.Connector)
	if open == nil {
		return nil, pgerror.Unsupported(`the catalog provider "%s"`, r.Template.Connector)
	}
	remote, err := open(&r.Template, params)
	if err := cmp.Or(params.Err(), err); err != nil {
		return nil, err
	}
	defer remote.Close()
	for _, warning := range params.Warnings() {
		r.manager.log.Warn().Msg(warning)
	}
	tables, err := within(t.ctx, t.limit, remote.Tables)
	if err != nil {
		return nil, err
	}
	t.defining.Lock()
	defer t.defining.Unlock()
	return r.podOf(tables), r.createDatabase(t.ctx)
}

// datasets checks those that have sources, and then, after awaitCatalogs, those that read other tables.
func (t trial) datasets(m *Manager, pod *spicepod.Pod, awaitCatalogs func()) []Verdict {
	verdicts := make([]Verdict, len(pod.Datasets))
	var remote errgroup.Group
	remote.SetLimit(checksAtOnce)
	for i, declared := range pod.Datasets {
		if declared.SQL == "" && declared.Connector != localpod {
			remote.Go(func() error { verdicts[i] = t.dataset(m.newDataset(declared, pod)); return nil })
		}
	}
	_ = remote.Wait() // none fails
	awaitCatalogs()
	var local func(i int) Verdict
	local = func(i int) Verdict {
		if verdicts[i].Kind != "" {
			return verdicts[i]
		}
		d := m.newDataset(pod.Datasets[i], pod)
		for _, name := range d.parents { // a cycle is a fault, and leaves it none
			if parent := local(slices.Index(pod.Datasets, pod.Dataset(name.Schema, name.Object))); parent.HasFailed && d.fault == nil {
				verdicts[i] = Verdict{d.kind(), d.FullName(), "it reads " + parent.Name + ", which did not pass", true, parent.LacksObject}
				return verdicts[i]
			}
		}
		verdicts[i] = t.dataset(d)
		return verdicts[i]
	}
	for i := range verdicts {
		local(i)
	}
	return verdicts
}

func (d *dataset) kind() string {
	if d.SQL != "" {
		return "view"
	}
	return "dataset"
}

func (t trial) dataset(d *dataset) Verdict {
	defer d.cancel()
	v, err := Verdict{Kind: d.kind(), Name: d.FullName()}, d.fault
	if err == nil {
		defer d.source.Close()
		if v.Text, err = t.try(d); err == nil {
			return v
		}
	}
	e := *pgerror.From(d.explain(err))
	e.Message = strings.TrimPrefix(e.Message, `dataset "`+d.FullName()+`": `)
	v.Text, v.HasFailed = describe(&e), true
	v.LacksObject = d.SQL != "" && slices.Contains(missingObjectCodes, e.Code)
	return v
}

var missingObjectCodes = []pgerror.Code{pgerror.UndefinedTable, pgerror.UndefinedFunction, pgerror.UndefinedObject, pgerror.InvalidSchemaName, pgerror.InvalidCatalogName}

func (t trial) try(d *dataset) (found string, err error) {
	defer parallel.RecoverInto(&err)
	schema, err := within(t.ctx, t.limit, d.source.Describe)
	if err != nil {
		return "", err
	} else if err := CheckStorage(t.ctx, t.limit, d.copy.storage, d.copy.file); err != nil {
		return "", err
	}
	d.copy.storage, d.copy.file = spicepod.Storage{}, "" // its table is made in the scratch engine
	followed, err := t.define(d, schema)
	if err != nil {
		return "", err
	} else if found = counted(len(followed.Columns), "column"); d.seat == nil {
		if _, isAPI := d.source.(source.Parameterized); isAPI {
			found += "; only a health_probe is sent to an API"
		}
		return found, nil
	}
	_, err = within(t.ctx, t.limit, func(ctx context.Context) (string, error) {
		stream := d.source.(source.Streaming).OpenStream("check")
		identity, err := stream.Check(ctx, followed)
		return identity, cmp.Or(err, stream.Close(false))
	})
	return found + "; its changes can be followed", err
}

// define makes the dataset's table and rolls that back. It leaves a plain one with those columns, for views to read.
func (t trial) define(d *dataset, schema *source.Schema) (followed source.Followed, _ error) {
	t.defining.Lock()
	defer t.defining.Unlock()
	err := d.work(Override{}, func(j *job) error {
		if followed.Columns = schema.Columns; j.isPlainView() {
			_, err := j.defineView(nil)
			return err
		}
		j.guessed = schema
		wanted, err := j.define()
		if err != nil {
			return err
		}
		c := j.followedColumns(wanted)
		followed = source.Followed{Source: j.source, Columns: c.Columns, Key: c.Key, IsTrial: true}
		change, err := j.planChange(nil, wanted)
		if err == nil && j.Acceleration != nil && j.Acceleration.WritesBack {
			err = j.createOutbox()
		}
		if err != nil {
			return err
		} else if err := j.begin(); err != nil {
			return err
		} else if err := j.apply(change); err != nil {
			return err
		} else if err := j.exec("ROLLBACK"); err != nil {
			return err
		}
		return j.exec("CREATE TABLE " + qualified(j.name) + " (" + list(wanted.columns, wanted.columnSQL) + ")")
	})
	return followed, err
}

// within gives up on ask after a time, even if that does not heed its context.
func within[T any](ctx context.Context, limit time.Duration, ask func(context.Context) (T, error)) (none T, _ error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errors.New("no answer within "+limit.String()))
	defer cancel()
	var answer T
	ended := make(chan error, 1)
	go func() {
		var err error
		defer func() { ended <- err }()
		defer parallel.RecoverInto(&err)
		answer, err = ask(ctx)
	}()
	select {
	case err := <-ended:
		if err == nil || ctx.Err() == nil {
			return answer, err
		}
	case <-ctx.Done():
	}
	return none, context.Cause(ctx)
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
