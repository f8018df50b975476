package web

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"time"

	"pimento/catalog/spicepod"
)

const (
	firstDelay = 200 * time.Millisecond
	maxDelay   = 30 * time.Second
	// maxRetryAfter is the longest that a server can make a query wait, unless retry_max_duration is set.
	maxRetryAfter = 5 * time.Minute
)

// final is a fault that another attempt would meet again.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// busy is a fault that should pass after some time.
type busy struct {
	error
	after time.Duration
}

func isTransient(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500
}

// retryAfter reads the header's seconds or date. It returns 0 for anything else.
func retryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(header); err == nil {
		return max(at.Sub(now), 0)
	}
	return 0
}

type retries struct {
	most   int
	method string
	jitter float64
	// within bounds all the attempts together, unless it is 0.
	within time.Duration
}

func readRetries(params *spicepod.ParamReader) retries {
	jitter, err := strconv.ParseFloat(params.Text("retry_jitter", "0.3"), 64)
	if isFraction := jitter >= 0 && jitter <= 1; err != nil || !isFraction {
		params.Fail("retry_jitter", "it must be a number from 0 to 1")
	}
	return retries{most: int(params.Int("max_retries", 3, 0, 1000)), jitter: jitter, within: params.Duration("retry_max_duration", 0),
		method: params.OneOf("retry_backoff_method", "fibonacci", "linear", "exponential")}
}

func (r retries) run(ctx context.Context, attempt func() error) error {
	start, previous, delay := time.Now(), firstDelay, firstDelay
	for retried := 0; ; retried++ {
		err := attempt()
		if _, isFinal := errors.AsType[final](err); err == nil || isFinal || retried == r.most || ctx.Err() != nil {
			return err
		}
		wait, left := time.Duration(float64(delay)*(1+r.jitter*(2*rand.Float64()-1))), maxRetryAfter
		if r.within > 0 {
			left = r.within - time.Since(start)
		}
		if asked, ok := errors.AsType[busy](err); ok {
			wait = max(wait, asked.after)
		}
		if wait > left {
			return fmt.Errorf("%w, and a retry in %s is later than retry_max_duration allows", err, wait.Round(time.Millisecond))
		} else if err := sleep(ctx, wait); err != nil {
			return err
		}
		step := map[string]time.Duration{"fibonacci": previous, "linear": firstDelay, "exponential": delay}[r.method]
		previous, delay = delay, min(delay+step, maxDelay)
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// pace spaces a dataset's requests evenly, and bounds how many await their response at once.
type pace struct {
	gap   time.Duration
	slots chan struct{}
	mu    sync.Mutex
	next  time.Time
}

func readPace(params *spicepod.ParamReader) *pace {
	const most = 1 << 20
	p := &pace{slots: make(chan struct{}, max(params.Int("max_concurrent_requests", most, 1, most), 1))}
	for key, period := range map[string]time.Duration{"requests_per_second_limit": time.Second, "requests_per_minute_limit": time.Minute} {
		if limit := params.Int(key, 0, 1, most); limit > 0 {
			p.gap = max(p.gap, period/time.Duration(limit))
		}
	}
	params.Ignore("rate_control_jitter_min", "rate_control_jitter_max")
	return p
}

func (p *pace) wait(ctx context.Context) (release func(), err error) {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	release = func() { <-p.slots }
	for wait := p.take(); wait > 0; wait = p.take() {
		if err := sleep(ctx, wait); err != nil {
			release()
			return nil, err
		}
	}
	return release, nil
}

// take claims the present turn, or returns the time until the next.
func (p *pace) take() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	wait := time.Until(p.next)
	if wait <= 0 {
		p.next = time.Now().Add(p.gap)
	}
	return wait
}
