package cluster

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"time"

	"pimento/sql/vector"
	"pimento/sql/vector/arrowvec"
)

// executorError is the failure of a task that may succeed elsewhere.
type executorError struct {
	executor string
	reason   error
	// isLost is set if the executor's partitions have moved.
	isLost bool
}

func (e *executorError) Error() string { return fmt.Sprintf("executor %s: %v", e.executor, e.reason) }

// barTime is how long an executor that could not be reached is kept out, whatever its heartbeats say.
const barTime = 3 * time.Second

var errSilent = errors.New("it has not answered for " + silenceTime.String())

// call has an executor run a task. emit may keep its batches. The error is an *executorError, the statement's, or that of emit or ctx.
func (s *Scheduler) call(ctx context.Context, executor string, t *task, emit func(*vector.Batch) error) (outcome, error) {
	s.mu.Lock()
	m := s.member(executor)
	up := m.up
	if s.mu.Unlock(); up == nil {
		return outcome{}, &executorError{executor, errors.New("it is down"), true}
	}
	calling, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(up, func() { stop(context.Cause(up)) })()
	silence := time.AfterFunc(silenceTime, func() { stop(errSilent) })
	defer silence.Stop()
	var o outcome
	var emitErr error
	sent, received := t.bufferRows(), int64(0)
	reply, err := s.link.post(calling, executor, taskPath, t)
	if err == nil {
		defer func() { _ = reply.Close() }()
		o, err = readReply(reply, silence, t.Publication, func(batch *vector.Batch) error {
			received += int64(batch.Rows)
			emitErr = emit(batch)
			return emitErr
		})
	}
	if t.Publication != nil {
		received = o.Count
	}
	s.counts.tasks.Add(1)
	s.counts.rowsSent.Add(sent)
	s.counts.rowsReceived.Add(received)
	s.mu.Lock()
	defer s.mu.Unlock()
	m.Tasks, m.RowsSent, m.RowsReceived = m.Tasks+1, m.RowsSent+sent, m.RowsReceived+received
	switch {
	case emitErr != nil:
		return o, emitErr
	case ctx.Err() != nil:
		return o, context.Cause(ctx)
	case err != nil:
		if calling.Err() != nil {
			err = context.Cause(calling)
		}
		if m.up == up {
			m.barredUntil = time.Now().Add(barTime)
			s.lose(m, err)
		}
		return o, &executorError{executor, err, true}
	case o.Refusal != "":
		if m.Error != o.Refusal {
			s.Log.Warn().Str("executor", executor).Str("error", o.Refusal).Msg("an executor could not run a task, so the scheduler does")
		}
		m.Error = o.Refusal
		return o, &executorError{executor, errors.New(o.Refusal), false}
	case o.Error != nil:
		return o, o.Error
	}
	return o, nil
}

// readReply lets silence run only while it waits for the executor.
func readReply(reply io.Reader, silence *time.Timer, p *publication, emit func(*vector.Batch) error) (o outcome, _ error) {
	for {
		silence.Reset(silenceTime)
		kind, body, err := readFrame(reply)
		if silence.Stop(); err != nil {
			return o, fmt.Errorf("its answer has broken off: %w", err)
		}
		switch kind {
		case outcomeFrame:
			silence.Reset(silenceTime)
			_, _ = io.Copy(io.Discard, reply) // so that the connection is used again
			err := gob.NewDecoder(body).Decode(&o)
			return o, err
		case openFrame:
			if p != nil {
				p.onOpen(body.Bytes())
			}
		case rowsFrame:
			batch, err := arrowvec.Unmarshal(body)
			if err == nil {
				err = emit(batch)
			}
			if err != nil {
				return o, err
			}
		}
	}
}
