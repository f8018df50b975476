package settings

// Savepoint is all settings at a point to which a transaction can return.
type Savepoint struct{ state state }

// Savepoint starts a subtransaction.
func (s *Session) Savepoint() Savepoint {
	s.mu.Lock()
	defer s.mu.Unlock()
	point := Savepoint{s.state}
	s.state.nested = true
	return point
}

// RollbackTo undoes what was set since a savepoint, and starts its subtransaction again.
func (s *Session) RollbackTo(point Savepoint) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state = point.state
	s.state.nested = true
}

// Release ends a savepoint's subtransaction, keeping what it set except READ ONLY.
func (s *Session) Release(point Savepoint) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state.mode, s.state.nested = point.state.mode, point.state.nested
}
