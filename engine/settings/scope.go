package settings

import (
	"fmt"
	"slices"
	"sync"
)

// neutral has the settings that take effect but change no query's answer.
var neutral = []string{"application_name", "client_encoding", "client_min_messages", "createrole_self_grant",
	"default_transaction_deferrable", "default_transaction_isolation", "default_transaction_read_only", "escape_string_warning",
	"idle_in_transaction_session_timeout", "idle_session_timeout", "lock_timeout", "statement_timeout", "pimento.results_cache",
	"log_min_duration_statement", "role", "session_authorization"}

// AppendDecisive appends the roles, and the settings that may change a query's answer or its text form.
func (v *Values) AppendDecisive(dst []byte) []byte {
	dst = fmt.Appendf(dst, "%d %d", v.Identity.Session, v.Identity.Current)
	for _, p := range decisive() {
		if value := v.get(p); value != p.defaultValue {
			dst = fmt.Appendf(dst, " %s=%q", p.name, value)
		}
	}
	return dst
}

var decisive = sync.OnceValue(func() []*parameter {
	return slices.DeleteFunc(slices.Clone(parameters), func(p *parameter) bool { return p.use != applied || slices.Contains(neutral, p.name) })
})

// Adopt gives a session outside a transaction the settings and the roles of another.
func (s *Session) Adopt(v *Values) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.begin(v)
}
