package observe

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"pimento/catalog/spicepod"
)

func everyone(*Owner) bool { return true }

func TestWhatIsKeptIsBounded(t *testing.T) {
	o, owner := New(spicepod.TaskHistory{}, zerolog.Nop()), NewOwner(Owner{})
	defer o.Close()
	record := func(text string) { o.Record(&Statement{Text: text, Owner: owner, Start: time.Now()}, -1) }
	for i := range 2 * MaxTasks {
		record("SELECT often")
		record("SELECT a" + strconv.Itoa(i))
	}
	statements := o.Statements()
	if tasks := len(o.History.Entries(everyone)); tasks != MaxTasks || len(statements) > MaxStatements {
		t.Errorf("%d tasks and %d statements", tasks, len(statements))
	} else if !slices.ContainsFunc(statements, func(s Statistic) bool { return s.Calls == 2*MaxTasks }) {
		t.Error("the most used statement was evicted")
	}
	long := strings.Repeat("x", 2*MaxTextBytes)
	for range 3000 {
		o.History.Add(&Task{Input: long, Owner: owner, Start: time.Now()})
	}
	if tasks := len(o.History.Entries(everyone)); tasks != MaxHistoryBytes/MaxTextBytes {
		t.Errorf("%d long tasks", tasks)
	}
}

func TestRecordDoesNotAllocate(t *testing.T) {
	o, owner := New(spicepod.TaskHistory{}, zerolog.Nop()), NewOwner(Owner{})
	defer o.Close()
	if n := testing.AllocsPerRun(100, func() { o.Record(&Statement{Text: "SELECT 1", Owner: owner}, time.Second) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestHistoryLeavesOutWhatItIsTold(t *testing.T) {
	for _, config := range []spicepod.TaskHistory{{Disabled: true}, {MinSQLDuration: time.Second}} {
		o := New(config, zerolog.Nop())
		o.Record(&Statement{Text: "SELECT 1", Owner: NewOwner(Owner{}), Start: time.Now()}, -1)
		if o.Close(); len(o.History.Entries(everyone)) != 0 || o.Counts()[Postgres].Statements != 1 {
			t.Errorf("%+v: the statement is kept, or not counted", config)
		}
	}
}

func BenchmarkRecord(b *testing.B) {
	o, s := New(spicepod.TaskHistory{}, zerolog.Nop()), Statement{Text: "SELECT 1", QueryID: 1, Owner: NewOwner(Owner{})}
	defer o.Close()
	for b.Loop() {
		o.Record(&s, -1)
	}
}
