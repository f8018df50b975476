package refresh

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/engine"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// fakeSource is a table that a test edits. It applies no filter.
type fakeSource struct {
	mu     sync.Mutex
	schema source.Schema
	rows   []string
	// failure, if set, ends each read after its rows. gate, if set, holds it there until it is closed.
	failure error
	gate    chan struct{}
}

var fakeSources sync.Map

func init() {
	source.Register("fake", func(d *spicepod.Dataset, params *spicepod.ParamReader) (source.Source, error) {
		params.Secret("fake_pass")
		_, path := params.From(d)
		found, _ := fakeSources.Load(path)
		return found.(*fakeSource), nil
	})
}

// set takes columns as "name type, …" with a * before those of the key, and rows as values joined by |.
func (f *fakeSource) set(columns string, rows ...string) {
	f.edit(func() {
		f.schema, f.rows = source.Schema{}, rows
		for column := range strings.SplitSeq(columns, ", ") {
			name, typeName, _ := strings.Cut(column, " ")
			name, isKey := strings.CutPrefix(name, "*")
			c := source.Column{Name: name, Type: types.ByName(typeName), Mod: types.NoMod}
			if c.Type == nil {
				c.Type, c.Foreign = types.Text, typeName
			}
			if f.schema.Columns = append(f.schema.Columns, c); isKey {
				f.schema.PrimaryKey = append(f.schema.PrimaryKey, name)
			}
		}
	})
}

func (f *fakeSource) edit(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

func (f *fakeSource) Close() {}

func (f *fakeSource) Describe(context.Context) (*source.Schema, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if schema := f.schema; schema.Columns != nil {
		return &schema, nil
	}
	return nil, errors.New("no route to the source with hunter2")
}

func (f *fakeSource) Plan(_ context.Context, r *source.Request) (*source.Plan, error) {
	return &source.Plan{Text: fmt.Sprintf("%d filters", len(r.Filters)), Splits: 1, Read: func(ctx context.Context, _ int, emit func(*vector.Batch) error) error {
		f.mu.Lock()
		columns, rows, failure, gate := f.schema.Columns, f.rows, f.failure, f.gate
		f.mu.Unlock()
		batch := &vector.Batch{Rows: len(rows)}
		for _, c := range r.Columns {
			at, values := slices.IndexFunc(columns, func(own source.Column) bool { return own.Name == c.Name }), vector.New(c.Type.Kind)
			if at < 0 {
				return fmt.Errorf("there is no column %s", c.Name)
			}
			for _, row := range rows {
				if text := strings.Split(row, "|")[at]; text == "NULL" {
					values.PushNull()
				} else if err := c.Type.ParseText(types.DefaultEnv(), []byte(text), c.Mod, values); err != nil {
					return err
				}
			}
			batch.Columns = append(batch.Columns, values)
		}
		if err := emit(batch); err != nil || gate == nil {
			return errors.Join(err, failure)
		}
		select {
		case <-gate:
		case <-ctx.Done():
		}
		return errors.Join(ctx.Err(), failure)
	}}, nil
}

// fixture is an engine with a pod, whose `from: fake` is src.
type fixture struct {
	t        *testing.T
	dir, pod string
	src      *fakeSource
	engine   *engine.Engine
	manager  *Manager
}

func newFixture(t *testing.T, columns string, rows ...string) *fixture {
	t.Parallel()
	f := &fixture{t: t, dir: t.TempDir(), src: &fakeSource{}}
	if fakeSources.Store(t.Name(), f.src); columns != "" {
		f.src.set(columns, rows...)
	}
	f.open()
	t.Cleanup(f.close)
	return f
}

func (f *fixture) open() {
	var err error
	if f.engine, err = engine.Open(engine.Config{DataDir: f.dir}); err != nil {
		f.t.Fatal(err)
	}
	f.manager = NewManager(f.engine, zerolog.Nop())
}

func (f *fixture) close() {
	f.manager.Close()
	if err := f.engine.Close(); err != nil {
		f.t.Error(err)
	}
}

func (f *fixture) restart() {
	f.close()
	f.open()
	f.apply(f.pod)
}

// start applies a pod without waiting for it.
func (f *fixture) start(pod string) {
	f.t.Helper()
	f.pod = pod
	parsed, err := spicepod.Parse("pod.yaml", []byte(strings.ReplaceAll(pod, "from: fake", "from: 'fake:"+f.t.Name()+"'")))
	if err != nil {
		f.t.Fatal(err)
	}
	f.manager.Apply(f.t.Context(), parsed)
}

func (f *fixture) apply(pod string) {
	f.t.Helper()
	f.start(pod)
	for _, d := range f.manager.all() {
		<-d.settled
	}
}

// accelerate applies a pod of one dataset, t.
func (f *fixture) accelerate(keys, acceleration string) {
	f.t.Helper()
	f.apply("datasets: [{from: fake, name: t, " + keys + " acceleration: {" + acceleration + "}}]")
}

type rowResults struct {
	engine.BatchResults
	fields []engine.Field
	rows   []string
}

func (r *rowResults) Start(fields []engine.Field, _ *types.Env) error {
	r.fields, r.rows = fields, nil
	return nil
}

func (r *rowResults) Rows(batch *vector.Batch) error {
	for row := range batch.Rows {
		values := make([]string, len(r.fields))
		for i, field := range r.fields {
			if values[i] = "NULL"; !batch.Columns[i].Get(row).IsNull() {
				values[i] = field.Type.Text(types.DefaultEnv(), batch.Columns[i].Get(row))
			}
		}
		r.rows = append(r.rows, strings.Join(values, "|"))
	}
	return nil
}

// query returns the rows of the last statement that has some, or else the SQLSTATE and message of an error.
func (f *fixture) query(sql string) string {
	s, err := f.engine.NewCaller(engine.Login{User: "postgres"}).Connect(engine.Link{}, nil)
	if err != nil {
		f.t.Fatal(err)
	}
	defer s.Close()
	results := &rowResults{}
	if err := s.Query(f.t.Context(), sql, results); err != nil {
		return string(pgerror.From(err).Code) + " " + describe(err)
	}
	return strings.Join(results.rows, " ")
}

func (f *fixture) want(sql, want string) {
	f.t.Helper()
	if got := f.query(sql); got != want {
		f.t.Fatalf("%s: got %q, want %q; statuses: %s", sql, got, want, f.messages())
	}
}

func (f *fixture) wantPart(sql, part string) {
	f.t.Helper()
	if got := f.query(sql); !strings.Contains(got, part) {
		f.t.Fatalf("%s: got %q, want %q in it; statuses: %s", sql, got, part, f.messages())
	}
}

func (f *fixture) eventually(sql, want string) {
	f.t.Helper()
	for end := time.Now().Add(time.Minute); f.query(sql) != want && time.Now().Before(end); {
		time.Sleep(10 * time.Millisecond)
	}
	f.want(sql, want)
}

func (f *fixture) messages() string {
	return list(f.manager.Statuses(), func(s Status) string { return s.Name + " " + s.State.String() + " " + s.Message() })
}

func (f *fixture) wantMessage(part string) {
	f.t.Helper()
	if !strings.Contains(f.messages(), part) {
		f.t.Fatalf("want %q in %s", part, f.messages())
	}
}
