package refresh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/engine/parallel"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// fakeLog is a table of an integer key, an integer and a text, with the transactions that have changed it. A position is their number.
type fakeLog struct {
	*fakeSource
	transactions [][]source.Change
	// cutAt, if it is not 0, ends the next reading after that many more events. poison is a transaction that cannot be decoded.
	cutAt, poison int
	confirmed     source.Position
	// refusal, if set, ends the reading after each commit.
	refusal error
}

var fakeLogs sync.Map

func init() {
	source.Register("log", func(d *spicepod.Dataset, params *spicepod.ParamReader) (source.Source, error) {
		_, path := params.From(d)
		found, _ := fakeLogs.Load(path)
		return found.(*fakeLog), nil
	})
}

func (*fakeLog) StreamInfo(string) (source.StreamInfo, error) {
	return source.StreamInfo{Name: "log"}, nil
}
func (l *fakeLog) OpenStream(string) source.Stream { return fakeStream{l} }

type fakeStream struct{ *fakeLog }

func (fakeStream) Close(bool) error                                       { return nil }
func (fakeStream) Check(context.Context, source.Followed) (string, error) { return "", nil }

func (fakeStream) Snapshot(context.Context, []source.Followed) (*source.Snapshot, error) {
	return &source.Snapshot{Position: "0"}, nil
}

func (fakeStream) Reached(have, wanted source.Position) (bool, error) {
	had, _ := strconv.Atoi(string(have))
	want, err := strconv.Atoi(string(wanted))
	return had >= want, err
}

func (s fakeStream) Follow(ctx context.Context, tables []source.Followed, sink source.Sink) (err error) {
	for at, _ := strconv.Atoi(string(tables[0].Position)); err == nil; {
		var next [][]source.Change
		isPoisoned := false
		s.edit(func() {
			next, isPoisoned, s.confirmed = s.transactions[at:], s.poison == at+1, cmp.Or(sink.Durable(), s.confirmed)
		})
		if len(next) == 0 {
			if err = sink.CaughtUp(source.Position(strconv.Itoa(at))); !parallel.Sleep(ctx, time.Millisecond) {
				return ctx.Err()
			}
			continue
		}
		for _, change := range next[0] {
			isCut := false
			if s.edit(func() { s.cutAt, isCut = max(s.cutAt-1, 0), s.cutAt == 1 }); isCut {
				return errors.New("the link is cut")
			} else if err := sink.Change(&change); err != nil {
				return err
			}
		}
		if at++; isPoisoned {
			return &source.TableError{Err: pgerror.New(pgerror.DataException, "cannot decode transaction %d", at)}
		}
		err = sink.Commit(source.Position(strconv.Itoa(at)), time.Now())
		s.edit(func() {
			if s.refusal != nil {
				err = &source.TableError{Err: s.refusal}
			}
		})
	}
	return err
}

func followLog(t *testing.T, acceleration string) (*fixture, *fakeLog) {
	f := newFixture(t, "*id int4, n int4, body text")
	l := &fakeLog{fakeSource: f.src}
	fakeLogs.Store(t.Name(), l)
	f.apply("datasets: [{from: 'log:" + t.Name() + "', name: t, acceleration: {refresh_mode: changes, " + acceleration + "}}]")
	return f, l
}

func (l *fakeLog) commit(changes ...source.Change) (position int) {
	l.edit(func() { l.transactions, position = append(l.transactions, changes), len(l.transactions)+1 })
	return position
}

type logRow struct {
	n    int
	body string
}

func (r logRow) values(id int) []vector.Value {
	return []vector.Value{vector.ValueOf(vector.Int32, int32(id)), vector.ValueOf(vector.Int32, int32(r.n)), vector.StringValue(r.body)}
}

// randomEvent changes a model, and returns the event that says so.
func randomEvent(random *rand.Rand, model map[int]logRow) source.Change {
	id, to := random.IntN(20), random.IntN(20)
	old, exists := model[id]
	row := logRow{random.IntN(100) - 50, strconv.Itoa(random.IntN(4))}
	switch kind := random.IntN(100); {
	case kind == 0:
		clear(model)
		return source.Change{Operation: source.Truncate}
	case kind < 20:
		delete(model, id)
		return source.Change{Operation: source.Delete, Old: old.values(id)}
	case kind < 40 || !exists:
		model[id] = row
		return source.Change{Operation: source.Insert, New: row.values(id)}
	}
	change := source.Change{Operation: source.Update, Old: old.values(id), Unchanged: []bool{false, random.IntN(3) == 0, random.IntN(2) == 0}}
	if random.IntN(2) == 0 {
		to, change.Old = id, nil
	}
	if change.New = row.values(to); change.Unchanged[1] {
		row.n = old.n
	}
	if change.Unchanged[2] {
		row.body = old.body
	}
	delete(model, id)
	model[to] = row
	return change
}

func TestCopyEqualsItsLog(t *testing.T) {
	const maintained = ", maintained_aggregates: [{group_by: [body], aggregates: [{function: count}, {function: sum, column: n}, {function: min, column: n}]}]"
	const summary = "SELECT body, count(*), sum(n), min(n) FROM t GROUP BY body ORDER BY body"
	for seed, engine := range append([]string{"cayenne" + maintained, "cayenne, partition_by: ['bucket(3, n)']", "arrow" + maintained}, slices.Sorted(maps.Keys(embeddedEngines))...) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			f, l := followLog(t, "mode: file, engine: "+engine)
			random, model := rand.New(rand.NewPCG(uint64(seed), 8)), map[int]logRow{}
			for round := range 40 {
				position := 0
				l.edit(func() { l.cutAt = random.IntN(400) })
				for range 1 + random.IntN(6) {
					changes := make([]source.Change, 1+random.IntN(20))
					for i := range changes {
						changes[i] = randomEvent(random, model)
					}
					position = l.commit(changes...)
				}
				if round%13 == 12 {
					f.restart()
				} else if round%7 == 6 {
					f.query("CHECKPOINT")
				}
				f.want(fmt.Sprintf("SELECT pimento_wait_for('t', '%d')", position), "t")
				f.want("TABLE t ORDER BY id", strings.Join(lists.Map(slices.Sorted(maps.Keys(model)), func(id int) string {
					return fmt.Sprint(id, "|", model[id].n, "|", model[id].body)
				}), " "))
				f.want("SELECT rows FROM pimento_datasets", strconv.Itoa(len(model)))
				f.want(summary, f.query("SET pimento.disabled_rules = maintained_aggregates; "+summary))
			}
			if strings.HasSuffix(engine, maintained) {
				f.wantPart("EXPLAIN "+summary, "Maintained Aggregate")
				for end := time.Now().Add(time.Minute); strings.Contains(f.query("EXPLAIN ANALYZE "+summary), "Rows Read Instead"); time.Sleep(10 * time.Millisecond) {
					if time.Now().After(end) {
						t.Fatal("the groups are never used")
					}
				}
			}
		})
	}
}

func TestUndecodableEventStopsTheCopyThere(t *testing.T) {
	f, l := followLog(t, "engine: cayenne, mode: file")
	l.edit(func() { l.poison = 2 })
	for id := range 3 {
		l.commit(source.Change{Operation: source.Insert, New: logRow{}.values(id)})
	}
	f.eventually("SELECT state, position, error FROM pimento_replication", `stopped|1|dataset "t": cannot decode transaction 2`)
	f.restart()
	f.want("SELECT id FROM t", "0")
	f.wantMessage("cannot decode transaction 2")
	l.edit(func() { l.poison = 0 })
	f.eventually("SELECT id FROM t ORDER BY 1", "0 1 2")
}

func TestFailureThatRecursAfterProgressIsShown(t *testing.T) {
	f, l := followLog(t, "engine: arrow")
	l.edit(func() { l.refusal = pgerror.New(pgerror.InsufficientPrivilege, "may not acknowledge") })
	for id := 0; !strings.Contains(f.messages(), "may not acknowledge"); id++ {
		if id == 200 {
			t.Fatal(f.messages())
		}
		f.want(fmt.Sprintf("SELECT pimento_wait_for('t', '%d')", l.commit(source.Change{Operation: source.Insert, New: logRow{}.values(id)})), "t")
		time.Sleep(10 * time.Millisecond)
	}
}

func TestSourceIsToldOnlyOfWhatIsSynced(t *testing.T) {
	for durability, syncsEach := range map[string]bool{"memory": false, "file": true} {
		t.Run(durability, func(t *testing.T) {
			f, l := followLog(t, "engine: cayenne, mode: file, params: {cayenne_cdc_durability: "+durability+"}")
			ahead := 0
			for id := range 30 {
				position := strconv.Itoa(l.commit(source.Change{Operation: source.Insert, New: logRow{}.values(id)}))
				f.want("SELECT pimento_wait_for('t', '"+position+"')", "t")
				var confirmed source.Position
				l.edit(func() { confirmed = l.confirmed })
				durable := f.manager.Statuses()[0].Stream.Durable
				if isCovered, _ := (fakeStream{}).Reached(durable, confirmed); !isCovered {
					t.Fatalf("the source has been told of %s, and %s is durable", confirmed, durable)
				} else if string(durable) != position {
					ahead++
				}
			}
			if (ahead == 0) != syncsEach {
				t.Errorf("%d commits were visible before they were synced", ahead)
			}
		})
	}
}

func TestTransactionLargerThanABatch(t *testing.T) {
	f, l := followLog(t, "engine: cayenne, mode: file")
	changes := make([]source.Change, 1001)
	for id := range 1000 {
		changes[id] = source.Change{Operation: source.Insert, New: logRow{id, strings.Repeat("x", 50_000)}.values(id)}
	}
	changes[1000] = source.Change{Operation: source.Update, New: logRow{n: 1000}.values(0), Unchanged: []bool{false, false, true}}
	l.edit(func() { l.cutAt = 900 })
	l.commit(changes...)
	for answer := ""; answer != "1000|500500|50000"; {
		if answer = f.query("SELECT count(*), sum(n), min(length(body)) FROM t"); answer != "0|NULL|NULL" && answer != "1000|500500|50000" {
			t.Fatalf("a part of a transaction: %s", answer)
		}
	}
}
