package engine

import (
	"context"
	"sync"
	"sync/atomic"

	"pimento/engine/cache"
	"pimento/engine/observe"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// maxRenewals is how many stale entries may be renewed at once. Others wait for their next hit.
const maxRenewals = 16

// renewals is the background queries of stale-while-revalidate.
type renewals struct {
	ctx  context.Context
	stop context.CancelFunc
	wait sync.WaitGroup
	// slots has an element for each that runs.
	slots chan struct{}
	// started counts them, and spared the stale hits that found theirs running.
	started, spared atomic.Uint64
}

func (r *renewals) open() {
	r.ctx, r.stop = context.WithCancel(context.Background())
	r.slots = make(chan struct{}, maxRenewals)
}

func (r *renewals) close() {
	r.stop()
	r.wait.Wait()
}

// renew runs a stale entry's query again in the background, unless that is being done.
func (e *Engine) renew(entry *cache.Entry) {
	if !entry.StartRenewal() {
		e.renewals.spared.Add(1)
		return
	}
	select {
	case e.renewals.slots <- struct{}{}:
	default:
		entry.EndRenewal()
		return
	}
	e.renewals.started.Add(1)
	e.renewals.wait.Go(func() {
		defer func() { <-e.renewals.slots }()
		defer entry.EndRenewal()
		if err := e.runAgain(entry); err != nil && e.renewals.ctx.Err() == nil {
			e.log.Warn().Str("sqlstate", string(pgerror.From(err).Code)).Msg("could not renew a stale entry of the results cache")
		}
	})
}

func (e *Engine) runAgain(entry *cache.Entry) error {
	origin := entry.Origin
	s, err := e.Connect(Login{User: origin.User, Database: origin.Database, ReadOnly: true,
		Principal: "cache renewal", Link: Link{FrontEnd: observe.Internal}}, unattended{})
	if err != nil {
		return err
	}
	defer s.Close()
	s.settings.Adopt(origin.Settings)
	s.control, s.onStatus = cache.Control{NoCache: true, Key: origin.Key}, func(cache.Status) {}
	oids := make([]uint32, len(entry.Params))
	for i, t := range entry.Params {
		oids[i] = t.OID
	}
	if err := s.Prepare("", origin.SQL, oids); err != nil {
		return err
	}
	return s.runUnnamed(e.renewals.ctx, origin.Params, discardedResults{})
}

type discardedResults struct{}

func (discardedResults) Start([]Field, *types.Env) error { return nil }
func (discardedResults) Rows(*vector.Batch) error        { return nil }
func (discardedResults) Complete(string) error           { return nil }
func (discardedResults) Empty() error                    { return nil }
