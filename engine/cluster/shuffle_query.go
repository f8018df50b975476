package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"

	"pimento/engine/scram"
	"pimento/sql/vector"
)

// query publishes leaves at executors, by their addresses, for as long as Trino runs a query. sql takes the catalog of each executor.
func (s *shuffler) query(ctx context.Context, publications map[string]*publication, sql func(catalogs map[string]string) string, each func([]any) error) (readClock bool, _ error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	user, password := rand.Text(), rand.Text()
	verifier := scram.NewVerifier(password).String()
	type opening struct {
		executor    string
		certificate []byte
	}
	opened, certificates := make(chan opening, len(publications)), map[string][]byte{}
	var calls sync.WaitGroup
	var clock atomic.Bool
	for executor, p := range publications {
		p.User, p.Verifier = user, verifier
		p.onOpen = func(certificate []byte) { opened <- opening{executor, certificate} }
		calls.Go(func() {
			o, err := s.call(ctx, executor, &task{Publication: p}, func(*vector.Batch) error { return nil })
			if o.ReadClock {
				clock.Store(true)
			}
			if err != nil {
				abort(&QueryError{err})
			}
		})
	}
	for len(certificates) < len(publications) && ctx.Err() == nil {
		select {
		case o := <-opened:
			certificates[o.executor] = o.certificate
		case <-ctx.Done():
		}
	}
	err := ctx.Err()
	if err == nil {
		err = s.ask(ctx, certificates, map[string]string{userCredential: user, passwordCredential: password}, sql, each)
	}
	for executor := range publications {
		calls.Go(func() {
			if reply, err := s.link.post(ctx, executor, withdrawPath, user); err != nil {
				abort(&QueryError{err})
			} else {
				_ = reply.Close()
			}
		})
	}
	calls.Wait()
	// What has befallen an executor is the cause of whatever Trino has made of it.
	return clock.Load(), cmp.Or(context.Cause(ctx), err)
}

func (s *shuffler) ask(ctx context.Context, certificates map[string][]byte, credentials map[string]string, sql func(map[string]string) string, each func([]any) error) error {
	wanted, names := map[string]leafCatalog{}, map[string]string{}
	for executor, certificate := range certificates {
		wanted[executor] = s.catalogs.of(executor, certificate)
		names[executor] = wanted[executor].name
	}
	if !s.catalogs.areKnown(wanted) {
		if _, err := s.createCatalogs(ctx, wanted); err != nil {
			return err
		}
	}
	hasRows := false
	run := func() error {
		return s.client.Query(ctx, sql(names), credentials, func(row []any) error {
			hasRows = true
			if err := each(row); err != nil {
				return &QueryError{err}
			}
			return nil
		})
	}
	err := run()
	if _, isOfQuery := errors.AsType[*QueryError](err); isOfQuery && !hasRows { // a Trino that has restarted has no catalogs
		if wereMissing, err := s.createCatalogs(ctx, wanted); err != nil {
			return err
		} else if wereMissing {
			return run()
		}
	}
	return err
}
