package settings

import (
	"cmp"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"pimento/catalog"
	"pimento/sql/pgerror"
)

// Session is one connection's settings, which change with its transactions. It
// is safe for concurrent use, as a statement's workers call set_config.
type Session struct {
	// restricted is set under Impersonate.
	restricted bool
	// Seed, if set, is what SET seed does.
	Seed func(float64)

	mu    sync.Mutex
	state state
	// initial is what RESET goes back to, and begun what a rollback does.
	initial, begun *Values
	// modeFixed is set once the transaction has run a query.
	modeFixed bool
	// custom holds the dotted names that were ever set, which exist from then on.
	custom map[string]*parameter

	lastReported *Values

	// authority is nil if nothing limits the session. login is the role that connected.
	authority Authority
	login     catalog.OID
	// identityFixed is set in a SECURITY DEFINER routine.
	identityFixed bool
}

// state is all settings at one point of a transaction.
type state struct {
	// lasting is current without the effects of SET LOCAL.
	current, lasting *Values
	mode             Mode
	// nested is set after a savepoint.
	nested bool
}

// New returns the default settings.
func New() *Session {
	s := &Session{initial: defaults}
	s.begin(defaults)
	return s
}

// Values returns the settings in force.
func (s *Session) Values() *Values {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state.current
}

// Mode returns the characteristics of the current transaction.
func (s *Session) Mode() Mode {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state.mode
}

// SetMode starts a transaction with the characteristics of an earlier one.
func (s *Session) SetMode(mode Mode) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state.mode = mode
}

// FixMode notes that the transaction has run a query, after which it can only become read-only.
func (s *Session) FixMode() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.modeFixed = true
}

// Commit ends a transaction, keeping what it set except by SET LOCAL.
func (s *Session) Commit() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.begin(s.state.lasting)
}

// Rollback ends a transaction, undoing what it set.
func (s *Session) Rollback() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.begin(s.begun)
}

func (s *Session) begin(v *Values) {
	s.begun, s.state, s.modeFixed = v, state{current: v, lasting: v, mode: v.DefaultMode}, false
}

// Show returns a parameter's name as declared, and its value.
func (s *Session) Show(name string) (declared, value string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.find(name)
	if p == nil {
		return "", "", unrecognized(name)
	} else if !s.mayRead(p) {
		return "", "", pgerror.New(pgerror.InsufficientPrivilege, `permission denied to examine "%s"`, p.name).
			WithDetail(`Only roles with privileges of the "pg_read_all_settings" role may examine this parameter.`)
	}
	return p.name, s.show(p), nil
}

// ShowAll returns the name, the value and a description of each parameter in turn.
func (s *Session) ShowAll() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var list []string
	for _, p := range parameters {
		if !p.hidden && s.mayRead(p) {
			list = append(list, p.name, s.show(p), descriptions[p.use])
		}
	}
	return list
}

// Changed returns the reported parameters that differ from the last call's: all of them at first.
func (s *Session) Changed() [][2]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	now, before := s.state.current, s.lastReported
	if now == before {
		return nil
	}
	var list [][2]string
	for _, p := range reported {
		if before == nil || before.get(p) != now.get(p) {
			list = append(list, [2]string{p.name, s.show(p)})
		}
	}
	s.lastReported = now
	return list
}

// Set gives a parameter a value, until the end of the transaction if local.
func (s *Session) Set(name, text string, local bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.set(name, setting{text, FromSession}, local)
}

func (s *Session) set(name string, to setting, local bool) error {
	p, err := s.settable(name, to.source)
	if err != nil {
		return err
	} else if p.isIdentity() {
		return s.setIdentity(p, to.value, local)
	}
	spelled := *p // errors repeat the name as it was written
	spelled.name = name
	value, err := spelled.normalize(to.value)
	if err != nil {
		return err
	}
	if p.use == fixed && value != p.defaultValue && value != cmp.Or(p.synonym, p.defaultValue) {
		return pgerror.Unsupported(`%s = "%s"`, p.name, to.value)
	}
	if seed, err := strconv.ParseFloat(to.value, 64); p.name == "seed" {
		if s.Seed != nil && err == nil && to.source == FromSession {
			s.Seed(seed)
		}
		return nil
	}
	if p.isMode() {
		return s.setMode(p, value)
	}
	current, err := s.state.current.with(p, setting{value, to.source})
	if err != nil {
		return err
	}
	lasting := s.state.lasting
	if !local && lasting == s.state.current {
		lasting = current
	} else if !local {
		if lasting, err = lasting.with(p, current.find(p)); err != nil {
			return err
		}
	}
	s.state.current, s.state.lasting = current, lasting
	return nil
}

// Reset gives a parameter the value with which the connection started.
func (s *Session) Reset(name string, local bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	p, err := s.settable(name, FromSession)
	if err != nil {
		return err
	}
	if p.isMode() {
		return pgerror.New(pgerror.FeatureNotSupported, `parameter "%s" cannot be reset`, p.name)
	}
	if p.name == "session_authorization" {
		return s.setIdentity(p, "", local)
	}
	return s.set(name, s.initial.find(p), local)
}

// ResetAll resets every parameter except the role and the transaction's characteristics.
func (s *Session) ResetAll() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.state
	s.state.current, s.state.lasting = s.initial.withIdentityOf(before.current), s.initial.withIdentityOf(before.lasting)
	for _, p := range parameters {
		if p.kept && before.lasting.get(p) != s.state.lasting.get(p) {
			if err := s.set(p.name, before.lasting.find(p), false); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Session) find(name string) *parameter {
	key := strings.ToLower(name)
	return cmp.Or(byName[key], s.custom[key])
}

var customName = regexp.MustCompile(`^[A-Za-z_[:^ascii:]][\w$[:^ascii:]]*(\.[A-Za-z_[:^ascii:]][\w$[:^ascii:]]*)+$`)

func (s *Session) settable(name string, source Source) (*parameter, error) {
	switch p := s.find(name); {
	case p != nil:
		return p, s.checkContext(p, source)
	case !strings.Contains(name, "."):
		return nil, unrecognized(name)
	case !customName.MatchString(name):
		return nil, pgerror.New(pgerror.InvalidName, `invalid configuration parameter name "%s"`, name).
			WithDetail("Custom parameter names must be two or more simple identifiers separated by dots.")
	case strings.HasPrefix(strings.ToLower(name), "pimento."):
		return nil, pgerror.New(pgerror.InvalidName, `invalid configuration parameter name "%s"`, name).
			WithDetail(`"pimento" is a reserved prefix.`)
	}
	if s.custom == nil {
		s.custom = map[string]*parameter{}
	}
	p := &parameter{name: name, context: "user", kind: "string"}
	s.custom[strings.ToLower(name)] = p
	return p, nil
}

func unrecognized(name string) error {
	return pgerror.New(pgerror.UndefinedObject, `unrecognized configuration parameter "%s"`, name)
}

func (s *Session) show(p *parameter) string {
	switch p.name {
	case "transaction_isolation":
		return string(s.state.mode.Isolation)
	case "transaction_read_only":
		return onOff(s.state.mode.ReadOnly)
	case "transaction_deferrable":
		return onOff(s.state.mode.Deferrable)
	case "seed":
		return "unavailable"
	}
	return p.display(s.state.current.get(p))
}

// isMode reports whether p is a part of Mode, which lasts for one transaction however it is set.
func (p *parameter) isMode() bool {
	return strings.HasPrefix(p.name, "transaction_") && p.use == applied
}

func (s *Session) setMode(p *parameter, value string) error {
	mode, tooLate, tooDeep := s.state.mode, "", ""
	switch p.name {
	case "transaction_isolation":
		if mode.Isolation = Isolation(value); mode != s.state.mode {
			tooLate = "SET TRANSACTION ISOLATION LEVEL must be called before any query"
			if !s.modeFixed {
				tooDeep = "SET TRANSACTION ISOLATION LEVEL must not be called in a subtransaction"
			}
		}
	case "transaction_read_only":
		if mode.ReadOnly = value == "on"; s.state.mode.ReadOnly && !mode.ReadOnly {
			tooLate = "transaction read-write mode must be set before any query"
			tooDeep = "cannot set transaction read-write mode inside a read-only transaction"
		}
	case "transaction_deferrable":
		mode.Deferrable, tooLate = value == "on", "SET TRANSACTION [NOT] DEFERRABLE must be called before any query"
		tooDeep = "SET TRANSACTION [NOT] DEFERRABLE cannot be called within a subtransaction"
	}
	if s.state.nested && tooDeep != "" {
		return pgerror.New(pgerror.ActiveSQLTransaction, "%s", tooDeep)
	}
	if s.modeFixed && tooLate != "" {
		return pgerror.New(pgerror.ActiveSQLTransaction, "%s", tooLate)
	}
	s.state.mode = mode
	return nil
}

func (v *Values) get(p *parameter) string { return v.find(p).value }

func (v *Values) find(p *parameter) setting {
	if found, ok := v.text[strings.ToLower(p.name)]; ok {
		return found
	}
	return setting{p.defaultValue, FromDefault}
}

func (v *Values) with(p *parameter, to setting) (*Values, error) {
	changed := *v
	if apply := effects[p.name]; apply != nil {
		var err error
		if to.value, err = apply(&changed, to.value); err != nil {
			return nil, err
		}
	}
	changed.text = make(map[string]setting, len(v.text)+1)
	maps.Copy(changed.text, v.text)
	changed.text[strings.ToLower(p.name)] = to
	return &changed, nil
}

// IsFresh reports whether the transaction has neither run a query nor set a savepoint.
func (s *Session) IsFresh() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.modeFixed && !s.state.nested
}
