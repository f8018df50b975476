package cluster

import (
	"encoding/json"
	"os"

	"pimento/sql/lists"
)

// assignment is an item of the state file. To lose that only costs the executors what they have cached.
type assignment struct {
	Distribution string `json:"distribution"`
	Key          []byte `json:"key"`
	Executor     string `json:"executor"`
}

func (s *Scheduler) restore() {
	var assignments []assignment
	if text, err := os.ReadFile(s.StateFile); err != nil || json.Unmarshal(text, &assignments) != nil {
		return
	}
	for _, a := range assignments {
		m := s.member(a.Executor)
		if m.up == nil {
			s.admit(m)
		}
		if s.placement.totals[a.Executor] < s.placement.most {
			s.placement.assign(Partition{a.Distribution, string(a.Key)}, a.Executor)
		}
	}
}

func (s *Scheduler) save() {
	s.mu.Lock()
	if !s.placement.isChanged {
		s.mu.Unlock()
		return
	}
	assignments := lists.MapOrNil(s.placement.sorted(), func(p Partition) assignment { return assignment{p.Distribution, []byte(p.Key), s.placement.owners[p]} })
	s.placement.isChanged = false
	s.mu.Unlock()
	text, err := json.Marshal(assignments)
	if err == nil {
		err = os.WriteFile(s.StateFile+".new", text, 0o600)
	}
	if err == nil {
		err = os.Rename(s.StateFile+".new", s.StateFile)
	}
	if err != nil {
		s.Log.Warn().Err(err).Msg("could not save the assignments of partitions")
	}
}
