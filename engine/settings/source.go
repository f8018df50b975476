package settings

import (
	"cmp"
	"strings"

	"pimento/catalog"
	"pimento/sql/pgerror"
)

// Source is where a value came from. A later one in this list overrides an earlier one.
type Source uint8

// The sources.
const (
	FromDefault      Source = iota
	FromServer              // its flags, or the facts of the login
	FromAllRoles            // ALTER ROLE ALL SET
	FromDatabase            // ALTER DATABASE SET
	FromRole                // ALTER ROLE SET
	FromDatabaseRole        // ALTER ROLE IN DATABASE SET
	FromClient              // the startup packet
	FromSession             // SET
)

// String returns the source's name in pg_settings.
func (s Source) String() string {
	return [...]string{"default", "override", "global", "database", "user", "database user", "client", "session"}[s]
}

// setting is a parameter's value, and where that came from.
type setting struct {
	value  string
	source Source
}

// SetInitial gives a parameter the value with which the session starts and to which RESET returns,
// unless a stronger source has. It precedes the first transaction. FromServer may set any parameter.
func (s *Session) SetInitial(name, text string, source Source) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.find(name); p != nil && s.initial.find(p).source > source {
		return nil
	}
	err := s.set(name, setting{text, source}, false)
	s.begin(s.state.lasting)
	s.initial = s.state.current
	return err
}

// checkContext fails if a source cannot set a parameter.
func (s *Session) checkContext(p *parameter, source Source) error {
	refusal := ""
	switch {
	case source <= FromServer:
	case p.context == "internal":
		refusal = "cannot be changed"
	case p.context == "postmaster":
		refusal = "cannot be changed without restarting the server"
	case p.context == "sighup":
		refusal = "cannot be changed now"
	case strings.HasSuffix(p.context, "backend") && source != FromClient:
		refusal = "cannot be set after connection start"
	case strings.HasPrefix(p.context, "superuser") && source >= FromClient && !s.user().Superuser:
		return pgerror.New(pgerror.InsufficientPrivilege, `permission denied to set parameter "%s"`, p.name)
	}
	if refusal != "" {
		return pgerror.New(pgerror.CantChangeRuntimeParam, `parameter "%s" %s`, p.name, refusal)
	}
	return nil
}

func (s *Session) mayRead(p *parameter) bool {
	return !p.restricted || s.user().HasPrivilegesOf(catalog.ReadAllSettingsRole)
}

// Description is a row of pg_settings. Its numbers are in Unit.
type Description struct {
	Name, Value, Unit, Category, Description, Context, Type string
	Source                                                  Source
	Min, Max, Default, Reset                                string
	Choices                                                 []string
}

// Describe returns the parameters that the session may see.
func (s *Session) Describe() (list []Description) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range parameters {
		if p.hidden || !s.mayRead(p) {
			continue
		}
		current := s.state.current.find(p)
		d := Description{Name: p.name, Value: current.value, Unit: p.unit, Category: p.category, Description: descriptions[p.use], Context: p.context,
			Type: p.kind, Source: current.source, Default: p.defaultValue, Reset: s.initial.get(p), Choices: p.choices}
		if p.unit == "" {
			d.Value = s.show(p)
		}
		if p.isMode() {
			d.Source = cmp.Or(d.Source, FromServer)
		}
		if p.kind == "integer" || p.kind == "real" {
			d.Min, d.Max = p.formatNumber(p.min), p.formatNumber(p.max)
		}
		list = append(list, d)
	}
	return list
}
