package pgwire

import (
	"sync"
	"time"

	"pimento/sql/pgerror"
)

// idleStatus is what Session.Status returns outside a transaction block.
const idleStatus = 'I'

func errShutdown() error {
	return fatal(pgerror.AdminShutdown, "terminating connection due to administrator command")
}

// drain ends each connection once it has no work. It returns when all have ended, or after DrainTime.
func (s *Server) drain(connections *sync.WaitGroup) {
	s.isDraining.Store(true)
	s.mu.Lock()
	for c := range s.connections {
		if !c.hasWork.Load() {
			c.stop(errShutdown())
		}
	}
	s.mu.Unlock()
	ended := make(chan struct{})
	go func() {
		connections.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(s.config.DrainTime):
	}
}

// rest notes that the connection has no work. It writes before it reads, as drain does, so one of them sees the other.
func (c *connection) rest() {
	if c.hasWork.Store(false); c.server.isDraining.Load() {
		c.stop(errShutdown())
	}
}
