package settings

import (
	"strings"

	"pimento/catalog"
)

// Override applies a routine's name=value pairs until restore is called. A SET in between outlasts that, and a SET LOCAL does not.
func (s *Session) Override(pairs []string) (restore func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.state
	var changed []*parameter
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if err := s.set(name, setting{value, FromSession}, true); err != nil {
			s.state = before
			return nil, err
		}
		changed = append(changed, s.find(name))
	}
	during := s.state
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.state.current == during.current {
			s.state.current = before.current
			return
		}
		for _, p := range changed {
			if s.state.lasting.find(p) != before.lasting.find(p) {
				continue
			} else if p.isIdentity() {
				s.state.current = s.state.current.withIdentityOf(before.current)
			} else if restored, err := s.state.current.with(p, before.current.find(p)); err == nil { // it was in force before
				s.state.current = restored
			}
		}
	}, nil
}

// Become makes a role the current user, whom no statement can change, until restore is called.
func (s *Session) Become(role catalog.OID) (restore func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before, wasFixed := s.state.current, s.identityFixed
	during := *before
	during.Identity.Current = role
	s.state.current, s.identityFixed = &during, true
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.identityFixed = wasFixed; s.state.current == &during {
			s.state.current = before
		} else {
			s.state.current = s.state.current.withIdentityOf(before)
		}
	}
}
