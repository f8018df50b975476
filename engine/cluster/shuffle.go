package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"pimento/engine/exec"
	"pimento/planner/shuffle"
	"pimento/sql/lists"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Trino is a client of it.
type Trino interface {
	// Query passes each row, in the values of database/sql, to each. Trino hands the credentials to its connectors, and does not log them.
	Query(ctx context.Context, sql string, credentials map[string]string, each func(row []any) error) error
}

// QueryError is a failure that says nothing of the next query's chances.
type QueryError struct{ Reason error }

func (e *QueryError) Error() string { return e.Reason.Error() }

// shuffler is a scheduler's use of Trino.
type shuffler struct {
	*Scheduler
	client   Trino
	catalogs catalogs
	// While isDown is set no query tries Trino. wentDown is signalled when it is set.
	isDown   atomic.Bool
	wentDown chan struct{}
	// isFailing keeps a run of failures to one line of the log.
	isFailing atomic.Bool
}

// UseTrino must precede Serve.
func (s *Scheduler) UseTrino(client Trino) {
	s.shuffler = &shuffler{Scheduler: s, client: client, wentDown: make(chan struct{}, 1)}
	s.shuffler.catalogs.prefix = catalogPrefix(s.StateFile)
}

// MinShuffledRows is 0 if there is no Trino.
func (s *Scheduler) MinShuffledRows() float64 {
	if s.shuffler == nil {
		return 0
	}
	return float64(s.Trino.MinRows)
}

// Shuffle implements exec.Cluster.
func (s *Scheduler) Shuffle(q *shuffle.Query, leaves []*exec.Fragment, emit func(*vector.Batch) error) (ranOn string) {
	if s.shuffler.isDown.Load() {
		s.counts.trinoFallbacks.Add(1)
		return ""
	}
	env, publications, readers := leaves[0].Env, map[string]*publication{}, make([][]string, len(leaves))
	for i, leaf := range q.Leaves {
		j, _ := s.newJob(leaves[i]) // the scheduler's own run meets any error again
		if j == nil {
			return ""
		}
		for _, p := range j.divide(j.keys) {
			if p.executor == "" {
				return ""
			} else if publications[p.executor] == nil {
				publications[p.executor] = &publication{}
			}
			publications[p.executor].Leaves = append(publications[p.executor].Leaves, publishedLeaf{leaf.Name, leaf.Columns, j.task(p.keys)})
			readers[i] = append(readers[i], p.executor)
		}
	}
	batch, decoding := vector.NewBatch(types.Kinds(q.Types)), types.DefaultEnv()
	flush := func() error {
		defer batch.Reset()
		s.counts.rowsReceived.Add(int64(batch.Rows))
		return emit(batch)
	}
	readClock, err := s.shuffler.query(env.Context, publications, func(catalogs map[string]string) string {
		unions := make([]string, len(leaves))
		for i, leaf := range q.Leaves {
			unions[i] = union(readers[i], catalogs, "SELECT * FROM "+leaf.Name)
		}
		return q.SQL(unions)
	}, func(row []any) error {
		if err := q.Decode(decoding, row, batch); err != nil || batch.Rows < vector.BatchRows {
			return err
		}
		return flush()
	})
	if err == nil && batch.Rows > 0 && flush() != nil || env.Context.Err() != nil {
		return ""
	} else if err != nil {
		s.shuffler.noteFailure(err)
		return ""
	} else if readClock && env.Unrepeatable != nil {
		env.Unrepeatable.Store(true)
	}
	s.counts.trinoQueries.Add(1)
	s.shuffler.isFailing.Store(false)
	return "Trino and " + countOfExecutors(len(publications))
}

// union has Trino ask each of some executors a query of ours.
func union(executors []string, catalogs map[string]string, sql string) string {
	return strings.Join(lists.MapOrNil(executors, func(executor string) string {
		return fmt.Sprintf("SELECT * FROM TABLE(%s.system.query(query => %s))", catalogs[executor], shuffle.Quote(sql))
	}), " UNION ALL ")
}

func (s *shuffler) noteFailure(err error) {
	s.counts.trinoFallbacks.Add(1)
	if _, isOfQuery := errors.AsType[*QueryError](err); isOfQuery {
		if !s.isFailing.Swap(true) {
			s.Log.Warn().Err(err).Msg("a query has failed on Trino, so the scheduler runs it")
		}
	} else if !s.isDown.Swap(true) {
		s.Log.Warn().Err(err).Msg("could not use Trino, so the scheduler finishes queries until it can")
		s.wentDown <- struct{}{}
	}
}

const (
	// The pauses between probes of a Trino that is down.
	firstProbePause, maxProbePause = 100 * time.Millisecond, 5 * time.Second
	probeTime                      = time.Minute
)

// watch finds out when Trino is back, so that no client waits for that.
func (s *shuffler) watch(ctx context.Context) {
	for {
		select {
		case <-s.wentDown:
		case <-ctx.Done():
			return
		}
		for pause := firstProbePause; s.probe(ctx) != nil; pause = min(2*pause, maxProbePause) {
			select {
			case <-time.After(pause):
			case <-ctx.Done():
				return
			}
		}
		s.isDown.Store(false)
		s.Log.Info().Msg("Trino is in use again")
	}
}

// probe fails unless Trino can read from every executor.
func (s *shuffler) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	executors, publications := s.executorsUp(), map[string]*publication{}
	if len(executors) == 0 {
		return errors.New("no executor is up")
	}
	for _, executor := range executors {
		publications[executor] = &publication{}
	}
	_, err := s.query(ctx, publications, func(catalogs map[string]string) string { return union(executors, catalogs, "SELECT 1 AS one") }, ignoreRow)
	return err
}

func ignoreRow([]any) error { return nil }

func (s *Scheduler) executorsUp() (addresses []string) {
	for _, m := range s.Status().Members {
		if m.IsUp {
			addresses = append(addresses, m.Address)
		}
	}
	return addresses
}
