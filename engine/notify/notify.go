package notify

import (
	"maps"
	"slices"
	"sync"

	"pimento/sql/pgerror"
)

const (
	// QueueBytes bounds the messages that some listener has yet to take, and those of one transaction.
	QueueBytes = 256 << 20
	// messageOverhead is what a message takes beyond its text.
	messageOverhead = 64
)

// Message is one notification.
type Message struct{ Channel, Payload string }

// Hub joins a server's listeners. The zero value is ready.
type Hub struct {
	mu sync.Mutex
	// listeners has those with a channel, by database.
	listeners map[string]map[*Listener]bool
	bytes     int
}

// batch is the messages of one transaction.
type batch struct {
	sender   int32
	messages []Message
	bytes    int
	// readers counts the queues that hold it. Until it is decided, it holds them up.
	readers int
	decided bool
}

// Listener is one session's end of a Hub.
type Listener struct {
	hub       *Hub
	database  string
	processID int32
	deliver   func(sender int32, message Message)

	// delivering is held while messages go to the client. It comes before the hub's mutex.
	delivering sync.Mutex
	// The hub's mutex guards these. Only the session's goroutine replaces channels.
	channels []string
	wanted   map[string]bool
	queue    []*batch
	// idle is set while the session has no transaction, and waking while a goroutine is on its way to deliver.
	idle, waking bool
}

// NewListener returns a listener without channels. deliver may be called from any goroutine, by one at a time.
func (h *Hub) NewListener(database string, processID int32, deliver func(sender int32, message Message)) *Listener {
	return &Listener{hub: h, database: database, processID: processID, deliver: deliver}
}

// Usage returns the fraction of the queue that is taken.
func (h *Hub) Usage() float64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return float64(h.bytes) / QueueBytes
}

// Channels returns the channels in the order in which they were added.
func (l *Listener) Channels() []string { return l.channels }

// Commit calls commit, and has what the transaction asked for take effect if that succeeds.
func (l *Listener) Commit(p *Pending, commit func() error) error {
	if len(p.messages)+len(p.changes) == 0 {
		return commit()
	}
	channels := p.apply(l.channels)
	b := &batch{sender: l.processID, messages: p.messages, bytes: p.bytes}
	readers, err := l.enqueue(b, channels)
	if err == nil {
		err = commit()
	}
	l.hub.mu.Lock()
	defer l.hub.mu.Unlock()
	if b.decided = true; err != nil {
		b.messages = nil
	} else {
		l.channels = channels
	}
	if len(p.changes) > 0 {
		l.want(l.channels)
	}
	for _, reader := range readers {
		if reader.idle && !reader.waking {
			reader.waking = true
			go reader.drain()
		}
	}
	return err
}

// enqueue starts to listen on the new channels, so that nothing falls between the commit and its effect.
func (l *Listener) enqueue(b *batch, channels []string) (readers []*Listener, _ error) {
	h := l.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.Equal(channels, l.channels) {
		l.want(slices.Concat(l.channels, channels))
	}
	named := map[string]bool{}
	for _, m := range b.messages {
		named[m.Channel] = true
	}
	for reader := range h.listeners[l.database] {
		for channel := range named {
			if reader.wanted[channel] {
				readers = append(readers, reader)
				break
			}
		}
	}
	if len(readers) == 0 {
		return nil, nil
	} else if h.bytes+b.bytes > QueueBytes {
		return nil, errQueueFull().WithHint("A session that listens must end its transaction, and read, to take its notifications.")
	}
	h.bytes, b.readers = h.bytes+b.bytes, len(readers)
	for _, reader := range readers {
		reader.queue = append(reader.queue, b)
	}
	return readers, nil
}

func errQueueFull() *pgerror.Error {
	return pgerror.New(pgerror.ProgramLimitExceeded, "too many notifications in the NOTIFY queue")
}

// want sets the channels whose messages are queued. The caller holds the hub's mutex.
func (l *Listener) want(channels []string) {
	h := l.hub
	l.wanted = make(map[string]bool, len(channels))
	for _, channel := range channels {
		l.wanted[channel] = true
	}
	if len(channels) == 0 {
		for len(l.queue) > 0 {
			l.pop()
		}
		delete(h.listeners[l.database], l)
		maps.DeleteFunc(h.listeners, func(_ string, set map[*Listener]bool) bool { return len(set) == 0 })
		return
	}
	if h.listeners == nil {
		h.listeners = map[string]map[*Listener]bool{}
	}
	if h.listeners[l.database] == nil {
		h.listeners[l.database] = map[*Listener]bool{}
	}
	h.listeners[l.database][l] = true
}

func (l *Listener) pop() *batch {
	b := l.queue[0]
	l.queue[0], l.queue = nil, l.queue[1:]
	if b.readers--; b.readers == 0 {
		l.hub.bytes -= b.bytes
	}
	return b
}

// drain delivers the batches that are decided, while the session is idle.
func (l *Listener) drain() {
	l.delivering.Lock()
	defer l.delivering.Unlock()
	for b, wanted := l.next(); b != nil; b, wanted = l.next() {
		for _, m := range b.messages {
			if wanted[m.Channel] {
				l.deliver(b.sender, m)
			}
		}
	}
}

func (l *Listener) next() (*batch, map[string]bool) {
	l.hub.mu.Lock()
	defer l.hub.mu.Unlock()
	if !l.idle || len(l.queue) == 0 || !l.queue[0].decided {
		l.waking = false
		return nil, nil
	}
	return l.pop(), l.wanted
}

// Resume delivers what has come, and then each message as it comes, until Pause.
func (l *Listener) Resume() {
	if len(l.channels) > 0 {
		l.setIdle(true)
		l.drain()
	}
}

// Pause holds messages back, since a transaction starts.
func (l *Listener) Pause() {
	if len(l.channels) > 0 {
		l.delivering.Lock()
		defer l.delivering.Unlock()
		l.setIdle(false)
	}
}

func (l *Listener) setIdle(idle bool) {
	l.hub.mu.Lock()
	defer l.hub.mu.Unlock()
	l.idle = idle
}

// Close stops listening.
func (l *Listener) Close() {
	l.hub.mu.Lock()
	defer l.hub.mu.Unlock()
	l.channels = nil
	l.want(nil)
}
