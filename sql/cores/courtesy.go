package cores

import (
	"runtime"
	"sync/atomic"
)

// politeSteps is how many steps of long work give way after another statement has begun.
const politeSteps = 256

var calls atomic.Uint64

// NoteCall says that a client has asked for something.
func NoteCall() { calls.Add(1) }

// Courtesy lets short statements overtake one worker's long one. Without
// it, they wait for the end of the kernel's time slice, which is milliseconds away.
type Courtesy struct {
	seen  uint64
	steps int
}

// Step gives up the core for a moment, if other clients have been active lately.
func (c *Courtesy) Step() {
	if now := calls.Load(); now != c.seen {
		if c.seen != 0 {
			c.steps = politeSteps
		}
		c.seen = now
	}
	if c.steps > 0 {
		c.steps--
		runtime.Gosched()
		Yield()
	}
}
