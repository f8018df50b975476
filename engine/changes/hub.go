package changes

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"pimento/catalog/source"
	"pimento/engine/txn"
)

// Hub has a server's streams. It is safe for concurrent use.
type Hub struct {
	stores   *txn.Manager
	instance func() (string, error)
	// holds counts the callers of Hold.
	holds atomic.Int32
	// recording is held while a delivery is recorded.
	recording sync.Mutex

	mu      sync.Mutex
	streams []*stream
}

// NewHub takes the absolute path of the data directory.
func NewHub(stores *txn.Manager, dataDir string) *Hub {
	return &Hub{stores: stores, instance: sync.OnceValues(func() (string, error) {
		if stores.Restored().AvoidsStreams { // the original may have the same variable, host and path
			return stores.InstanceName(shortName(stores.Identity()))
		} else if given := os.Getenv("SPICE_INSTANCE_ID"); given != "" {
			return shortName(given), nil
		}
		// A server whose data is wiped so finds its slots again, and leaves none behind.
		host, _ := os.Hostname() // the directory alone will do
		return stores.InstanceName(shortName(host + "\x00" + dataDir))
	})}
}

func shortName(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:5])
}

// Describe returns the StreamInfo of a source.
func (h *Hub) Describe(s source.Streaming) (source.StreamInfo, error) {
	instance, err := h.instance()
	if err != nil {
		return source.StreamInfo{}, err
	}
	return s.StreamInfo(instance)
}

// Reserve returns a seat, which must be closed, for a source that Describe has given info of.
// isExpected says that its dataset has a copy which queries see.
func (h *Hub) Reserve(from source.Source, info source.StreamInfo, isExpected bool, options Options) *Seat {
	h.mu.Lock()
	defer h.mu.Unlock()
	at := slices.IndexFunc(h.streams, func(st *stream) bool { return info.Key != "" && st.key == info.Key })
	if at < 0 {
		instance, _ := h.instance() // Describe has had it
		at, h.streams = len(h.streams), append(h.streams, h.startStream(from.(source.Streaming).OpenStream(instance), info))
	}
	s := &Seat{Options: options, Info: info, stream: h.streams[at], source: from}
	s.stream.update(func() {
		if s.stream.seats = append(s.stream.seats, s); isExpected {
			s.move(expected)
		}
	})
	return s
}

// Hold makes the shared streams act as if a seat were expected on each, until release is called.
func (h *Hub) Hold() (release func()) {
	h.holds.Add(1)
	return sync.OnceFunc(func() {
		h.holds.Add(-1)
		h.mu.Lock()
		defer h.mu.Unlock()
		for _, st := range h.streams {
			st.update(func() {})
		}
	})
}

// Close gives the seat up. isRemoved says that its dataset is gone for good, and so is what the source has only for that.
func (s *Seat) Close(isRemoved bool) {
	st, h := s.stream, s.stream.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	isLast := false
	s.stopAs(out, func() {
		st.seats = slices.DeleteFunc(slices.Clone(st.seats), func(other *Seat) bool { return other == s })
		st.needsPrune, isLast = st.needsPrune || isRemoved, len(st.seats) == 0
	})
	if !isLast {
		return
	}
	st.stop()
	st.working.Wait()
	h.streams = slices.DeleteFunc(h.streams, func(other *stream) bool { return other == st })
	_, keepsLog := st.Stream.(source.Pruner)
	isNeeded := slices.ContainsFunc(h.streams, func(other *stream) bool {
		other.mu.Lock()
		defer other.mu.Unlock()
		// It may be this one under a new address, unless it has been read at the same time.
		return other.name == st.name && (!keepsLog || !other.isConnected)
	})
	if isRemoved && isNeeded && keepsLog {
		s.Log.Warn().Str("stream", st.name).Msg("a change stream is left at its source, since a new address may lead to the same server; if it does not, drop the stream there")
	}
	if err := st.Close(isRemoved && !isNeeded); err != nil {
		s.Log.Warn().Str("stream", st.name).Str("error", s.Explain(err).Error()).Msg("could not clean up after a change stream")
	}
}

func (h *Hub) startStream(opened source.Stream, info source.StreamInfo) *stream {
	st := &stream{Stream: opened, hub: h, key: info.Key, name: info.Name, changed: make(chan struct{}), needsPrune: true,
		progress: progress{behindBytes: -1, behindRecords: -1}}
	st.ctx, st.stop = context.WithCancel(context.Background())
	st.working.Go(st.run)
	if pruner, ok := opened.(source.Pruner); ok {
		st.working.Go(func() { st.prune(pruner) })
	}
	if receiver, ok := opened.(source.Receiver); ok {
		st.working.Go(func() { st.deliver(receiver) })
	}
	return st
}
