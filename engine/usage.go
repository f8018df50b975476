package engine

import (
	"pimento/engine/activity"
	"pimento/engine/exec/spill"
	"pimento/engine/txn"
)

// Usage is what the engine holds at one moment, and what its storage has done.
type Usage struct {
	txn.Usage
	Sessions map[activity.State]int
	// Active counts the sessions that run a statement, by protocol.
	Active map[string]int
	// MemoryBytes is what statements have reserved of MemoryLimit. Both are 0 if there is no limit.
	MemoryBytes, MemoryLimit int64
	// SpillFiles and SpillBytes are the whole process's.
	SpillFiles, SpillBytes uint64
}

// Usage does no I/O, and may be called during and after Close.
func (e *Engine) Usage() Usage {
	u := Usage{Usage: e.stores.Usage(), Sessions: map[activity.State]int{}, Active: map[string]int{}}
	for _, backend := range e.sessions.All() {
		state := backend.Status().State
		if u.Sessions[state]++; state == activity.Active {
			u.Active[backend.Protocol]++
		}
	}
	if e.memory != nil {
		u.MemoryBytes, u.MemoryLimit = e.memory.Used(), e.memory.Limit()
	}
	u.SpillFiles, u.SpillBytes = spill.Totals()
	return u
}
