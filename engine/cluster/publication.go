package cluster

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	"pimento/catalog"
	"pimento/catalog/source"
	"pimento/engine/scram"
	"pimento/planner/shuffle"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// publication asks an executor to let one login read some leaves, until it is withdrawn or the request ends.
// The reply has an openFrame once the login works. Its outcome counts the rows that were read.
type publication struct {
	User, Verifier string
	Leaves         []publishedLeaf

	// onOpen takes that frame, at the scheduler.
	onOpen func(certificate []byte)
}

type publishedLeaf struct {
	Name    string
	Columns []shuffle.Column
	Task    *task
}

// Visitor is a login of Trino's at an executor.
type Visitor struct {
	Verifier scram.Verifier
	// Tables are all that it may read.
	Tables map[catalog.Name]*catalog.Table
	// Context ends with its query. Its sessions must then be closed.
	Context context.Context
	end     context.CancelCauseFunc

	// reading is shared by the reads under way. mu guards outcome.
	reading sync.RWMutex
	mu      sync.Mutex
	outcome outcome
}

// Visitor returns nil unless a query that is running has that user.
func (e *Executor) Visitor(user string) *Visitor {
	found, _ := e.visitors.Load(user)
	v, _ := found.(*Visitor)
	return v
}

var errWithdrawn = pgerror.New(pgerror.AdminShutdown, "terminating connection, as its query has ended")

// publish is runner.run for a publication.
func (e *Executor) publish(ctx context.Context, p *publication, frames *frameWriter) (outcome, error) {
	if err := e.door.open(); err != nil {
		return outcome{Refusal: "could not start serving Trino: " + err.Error()}, nil
	}
	verifier, ok := scram.ParseVerifier(p.Verifier)
	if !ok {
		return outcome{Refusal: "the login is malformed"}, nil
	}
	v := &Visitor{Verifier: verifier, Tables: map[catalog.Name]*catalog.Table{}}
	v.Context, v.end = context.WithCancelCause(ctx)
	defer v.end(errWithdrawn)
	for _, leaf := range p.Leaves {
		statement, _, err := leaf.Task.Program.statement()
		if err != nil {
			return outcome{Refusal: err.Error()}, nil
		}
		rows := &leafRows{publishedLeaf: leaf, runner: &e.runner, visitor: v, types: statement.Columns.Types(statement.Root.Columns())}
		v.Tables[catalog.Name{Object: leaf.Name}] = rows.table()
	}
	e.visitors.Store(p.User, v)
	defer e.visitors.Delete(p.User)
	var certificate []byte
	if e.TLS != nil {
		certificate = e.TLS.Certificates[0].Certificate[0]
	}
	if err := frames.write(openFrame, certificate); err != nil {
		return outcome{}, err
	}
	<-v.Context.Done()
	v.reading.Lock()
	defer v.reading.Unlock()
	return v.outcome, ctx.Err()
}

func (e *Executor) serveWithdrawal(w http.ResponseWriter, r *http.Request) {
	var user string
	if receive(w, r, &user) {
		if v := e.Visitor(user); v != nil {
			v.end(errWithdrawn)
		}
	}
}

// leafRows is the source.Source of a leaf. Each read runs its task.
type leafRows struct {
	publishedLeaf
	runner  *runner
	visitor *Visitor
	// types are those of the task's columns.
	types   []*types.Type
	columns []source.Column
}

func (l *leafRows) table() *catalog.Table {
	t := &catalog.Table{Database: catalog.DefaultDatabase, Name: l.Name}
	for i, c := range l.Columns {
		served, mod := c.Type(l.types[i])
		t.Columns = append(t.Columns, catalog.Column{ID: expr.ColumnID(i + 1), Name: c.Name, Type: served, Mod: mod})
		l.columns = append(l.columns, source.Column{Name: c.Name, Type: served, Mod: mod})
	}
	t.Remote = &source.Table{Source: l, Columns: l.columns, Explain: func(err error) error { return err }}
	return t
}

func (l *leafRows) Describe(context.Context) (*source.Schema, error) {
	return &source.Schema{Columns: l.columns}, nil
}

func (l *leafRows) Close() {}

func (l *leafRows) Plan(_ context.Context, request *source.Request) (*source.Plan, error) {
	positions := lists.MapOrNil(request.Columns, func(wanted source.Column) int {
		return slices.IndexFunc(l.Columns, func(c shuffle.Column) bool { return c.Name == wanted.Name })
	})
	return &source.Plan{Splits: 1, Read: func(ctx context.Context, _ int, emit func(*vector.Batch) error) error {
		return l.read(ctx, positions, emit)
	}}, nil
}

func (l *leafRows) read(ctx context.Context, positions []int, emit func(*vector.Batch) error) error {
	v := l.visitor
	v.reading.RLock()
	defer v.reading.RUnlock()
	if v.Context.Err() != nil { // the statement no longer keeps its files in place
		return errWithdrawn
	}
	env, count := types.DefaultEnv(), 0
	var unfit error
	o, err := l.runner.run(ctx, l.Task, func(batch *vector.Batch) error {
		encoded := vector.Batch{Rows: batch.Rows, Columns: make([]*vector.Vector, len(positions))}
		for i, at := range positions {
			if encoded.Columns[i], unfit = l.Columns[at].Encode(env, l.types[at], batch.Columns[at]); unfit != nil {
				return unfit
			}
		}
		count += batch.Rows
		return emit(&encoded)
	})
	v.mu.Lock()
	defer v.mu.Unlock()
	// A read that was cut short may have looked at the clock.
	v.outcome.Count, v.outcome.ReadClock = v.outcome.Count+int64(count), v.outcome.ReadClock || o.ReadClock || err != nil
	switch {
	case err != nil && unfit == nil: // Trino has left
		return err
	case o.Error != nil:
		v.outcome.Error = cmp.Or(v.outcome.Error, o.Error)
		return o.Error
	case o.Refusal != "":
		v.outcome.Refusal = o.Refusal
		return errors.New("could not read the leaf") // the reason may name paths
	}
	return err
}
