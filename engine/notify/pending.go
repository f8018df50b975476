package notify

import (
	"slices"
	"sync"

	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// maxPayloadBytes is PostgreSQL's limit.
const maxPayloadBytes = 7999

// Pending is what a transaction has asked for. The zero value is nothing.
type Pending struct {
	// mu is for the workers of a statement that calls pg_notify.
	mu       sync.Mutex
	messages []Message
	seen     map[Message]bool
	bytes    int
	changes  []change
}

// change is a LISTEN or an UNLISTEN, whose channel is empty for all.
type change struct {
	channel string
	listen  bool
}

func (m Message) size() int { return messageOverhead + len(m.Channel) + len(m.Payload) }

// Notify adds a message, unless the transaction has sent the same one.
func (p *Pending) Notify(m Message) error {
	switch {
	case m.Channel == "":
		return pgerror.New(pgerror.InvalidParameterValue, "channel name cannot be empty")
	case len(m.Channel) > parse.MaxIdentifierBytes:
		return pgerror.New(pgerror.InvalidParameterValue, "channel name too long")
	case len(m.Payload) > maxPayloadBytes:
		return pgerror.New(pgerror.InvalidParameterValue, "payload string too long")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.seen[m]:
		return nil
	case p.bytes+m.size() > QueueBytes:
		return errQueueFull()
	case p.seen == nil:
		p.seen = map[Message]bool{}
	}
	p.messages, p.seen[m], p.bytes = append(p.messages, m), true, p.bytes+m.size()
	return nil
}

// Listen adds a channel.
func (p *Pending) Listen(channel string) { p.changes = append(p.changes, change{channel, true}) }

// Unlisten removes a channel, or all if it is empty.
func (p *Pending) Unlisten(channel string) { p.changes = append(p.changes, change{channel, false}) }

// apply returns channels as the transaction leaves them.
func (p *Pending) apply(channels []string) []string {
	if len(p.changes) > 0 {
		channels = slices.Clone(channels)
	}
	for _, c := range p.changes {
		if !c.listen {
			channels = slices.DeleteFunc(channels, func(name string) bool { return c.channel == "" || c.channel == name })
		} else if !slices.Contains(channels, c.channel) {
			channels = append(channels, c.channel)
		}
	}
	return channels
}

// Mark is a point in a Pending.
type Mark struct{ messages, changes int }

// Mark returns the current point, for RollbackTo.
func (p *Pending) Mark() Mark {
	p.mu.Lock()
	defer p.mu.Unlock()
	return Mark{len(p.messages), len(p.changes)}
}

// RollbackTo forgets what came after a mark.
func (p *Pending) RollbackTo(mark Mark) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.messages[mark.messages:] {
		delete(p.seen, m)
		p.bytes -= m.size()
	}
	p.messages, p.changes = p.messages[:mark.messages], p.changes[:mark.changes]
}
