package settings

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"pimento/planner/optimize"
	"pimento/sql/charset"
	"pimento/sql/datetime"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// Values is the settings at one moment. It is immutable.
type Values struct {
	datetime.Style
	ExtraFloatDigits int
	ByteaEscape      bool
	ApplicationName  string
	ClientEncoding   *charset.Encoding
	// BackslashEscapes is standard_conforming_strings = off, under which WarnsOfEscapes applies.
	BackslashEscapes, WarnsOfEscapes bool
	// IsReplica is session_replication_role = replica, under which ordinary triggers do not fire, and foreign and deferrable keys are not checked.
	IsReplica bool

	Identity   Identity
	Planning   Planning
	SearchPath []string
	// A timeout of 0 means none.
	StatementTimeout, LockTimeout                time.Duration
	IdleInTransactionTimeout, IdleSessionTimeout time.Duration
	// LogMinDuration is negative if no statement is logged.
	LogMinDuration time.Duration
	// DefaultMode is how transactions start.
	DefaultMode                                                   Mode
	NoPruning, NoIndexes, NoPushdown, NoShortcuts, NoResultsCache bool
	// Workers is 0 for one on each core.
	Workers       int
	DisabledRules []string
	PLpgSQL       PLpgSQL

	leastSeverity int
	// text holds the parameters that have been set, by their names in lower case.
	text map[string]setting
}

// Planning compares equal for settings under which a plan stays right. As in
// PostgreSQL, literals keep the meaning that they had when they were bound.
type Planning struct {
	searchPath, disabledRules string
	noPushdown                bool
	RestrictsViews            bool
}

// Mode is a transaction's characteristics.
type Mode struct {
	Isolation            Isolation
	ReadOnly, Deferrable bool
}

// Isolation is an isolation level, as SHOW prints it.
type Isolation string

// The levels that are stronger than READ COMMITTED, as which the others run.
const (
	ReadCommitted  Isolation = "read committed"
	RepeatableRead Isolation = "repeatable read"
	Serializable   Isolation = "serializable"
)

var severities = []string{"debug5", "debug4", "debug3", "debug2", "debug1", "log", "info", "notice", "warning", "error", "fatal", "panic"}

// Shows reports whether client_min_messages lets a notice of this severity through.
func (v *Values) Shows(severity string) bool {
	return severity == "INFO" || slices.Index(severities, strings.ToLower(severity)) >= v.leastSeverity
}

// effect puts a normalized value into v, and returns the value to keep.
type effect func(v *Values, value string) (string, error)

var effects = map[string]effect{
	"DateStyle": func(v *Values, value string) (string, error) {
		err := v.SetDateStyle(value)
		return v.DateStyleSetting(), err
	},
	"IntervalStyle": func(v *Values, value string) (string, error) { return value, v.SetIntervalStyle(value) },
	"TimeZone": func(v *Values, value string) (string, error) {
		if err := v.SetTimeZone(value); err != nil {
			return "", err
		}
		return v.Zone.Name(), nil
	},
	"application_name": applyApplicationName,
	"client_encoding":  applyClientEncoding,
	"search_path":      applySearchPath,
	"lc_messages":      applyLocale("lc_messages"),
	"lc_monetary":      applyLocale("lc_monetary"),
	"lc_numeric":       applyLocale("lc_numeric"),
	"lc_time":          applyLocale("lc_time"),

	"restrict_nonsystem_relation_kind": applyRestrictedKinds,
	"standard_conforming_strings":      plain(func(v *Values, s string) { v.BackslashEscapes = s == "off" }),
	"escape_string_warning":            plain(func(v *Values, s string) { v.WarnsOfEscapes = s == "on" }),
	"session_replication_role":         plain(func(v *Values, s string) { v.IsReplica = s == "replica" }),

	"bytea_output":        plain(func(v *Values, s string) { v.ByteaEscape = s == "escape" }),
	"client_min_messages": plain(func(v *Values, s string) { v.leastSeverity = slices.Index(severities, s) }),
	"extra_float_digits":  integer(func(v *Values, n int) { v.ExtraFloatDigits = n }),

	"statement_timeout":                   integer(func(v *Values, n int) { v.StatementTimeout = time.Duration(n) * time.Millisecond }),
	"log_min_duration_statement":          integer(func(v *Values, n int) { v.LogMinDuration = time.Duration(n) * time.Millisecond }),
	"idle_session_timeout":                integer(func(v *Values, n int) { v.IdleSessionTimeout = time.Duration(n) * time.Millisecond }),
	"idle_in_transaction_session_timeout": integer(func(v *Values, n int) { v.IdleInTransactionTimeout = time.Duration(n) * time.Millisecond }),
	"lock_timeout":                        integer(func(v *Values, n int) { v.LockTimeout = time.Duration(n) * time.Millisecond }),

	"default_transaction_isolation":  plain(func(v *Values, s string) { v.DefaultMode.Isolation = Isolation(s) }),
	"default_transaction_read_only":  plain(func(v *Values, s string) { v.DefaultMode.ReadOnly = s == "on" }),
	"default_transaction_deferrable": plain(func(v *Values, s string) { v.DefaultMode.Deferrable = s == "on" }),

	"plpgsql.check_asserts":       plain(func(v *Values, s string) { v.PLpgSQL.CheckAsserts = s == "on" }),
	"plpgsql.print_strict_params": plain(func(v *Values, s string) { v.PLpgSQL.PrintStrictParams = s == "on" }),
	"plpgsql.variable_conflict":   plain(func(v *Values, s string) { v.PLpgSQL.VariableConflict = s }),
	"plpgsql.extra_warnings":      applyExtraChecks("plpgsql.extra_warnings", func(v *Values) *ExtraChecks { return &v.PLpgSQL.ExtraWarnings }),
	"plpgsql.extra_errors":        applyExtraChecks("plpgsql.extra_errors", func(v *Values) *ExtraChecks { return &v.PLpgSQL.ExtraErrors }),

	"pimento.shortcuts":      plain(func(v *Values, s string) { v.NoShortcuts = s == "off" }),
	"pimento.pruning":        plain(func(v *Values, s string) { v.NoPruning = s == "off" }),
	"pimento.indexes":        plain(func(v *Values, s string) { v.NoIndexes = s == "off" }),
	"pimento.results_cache":  plain(func(v *Values, s string) { v.NoResultsCache = s == "off" }),
	"pimento.pushdown":       plain(func(v *Values, s string) { v.NoPushdown, v.Planning.noPushdown = s == "off", s == "off" }),
	"pimento.workers":        integer(func(v *Values, n int) { v.Workers = n }),
	"pimento.disabled_rules": applyDisabledRules,
}

func plain(set func(*Values, string)) effect {
	return func(v *Values, value string) (string, error) {
		set(v, value)
		return value, nil
	}
}

func integer(set func(*Values, int)) effect {
	return func(v *Values, value string) (string, error) {
		n, err := strconv.Atoi(value)
		set(v, n)
		return value, err
	}
}

func applyApplicationName(v *Values, value string) (string, error) {
	var clean []byte
	for _, c := range []byte(parse.TruncateIdentifier(value)) {
		if c < ' ' || c > '~' {
			clean = fmt.Appendf(clean, `\x%02x`, c)
		} else {
			clean = append(clean, c)
		}
	}
	v.ApplicationName = string(clean)
	return v.ApplicationName, nil
}

func applyClientEncoding(v *Values, value string) (string, error) {
	encoding, err := charset.Find(value)
	if err != nil {
		return "", err
	} else if encoding == nil {
		return "", invalidValue("client_encoding", value)
	}
	if v.ClientEncoding = encoding; value == "UNICODE" { // old JDBC drivers expect their own spelling back
		return value, nil
	}
	return encoding.Name, nil
}

// IsCLocale reports whether a locale's name is one of those of C or C.UTF-8.
func IsCLocale(name string) bool {
	return slices.Contains([]string{"", "c", "posix", "c.utf-8", "c.utf8"}, strings.ToLower(name))
}

func applyLocale(name string) effect {
	return func(_ *Values, value string) (string, error) {
		if !IsCLocale(value) {
			return "", pgerror.Unsupported(`%s = "%s"`, name, value).WithHint("The only locale is C.UTF-8.")
		}
		return value, nil
	}
}

func applySearchPath(v *Values, value string) (string, error) {
	names, ok := parse.SplitIdentifiers(value, ',')
	if !ok {
		return "", invalidValue("search_path", value).WithDetail("List syntax is invalid.")
	}
	v.Planning.searchPath, v.SearchPath = value, names
	return value, nil
}

func applyDisabledRules(v *Values, value string) (string, error) {
	const name = "pimento.disabled_rules"
	rules, ok := parse.SplitIdentifiers(value, ',')
	if !ok {
		return "", invalidValue(name, value).WithDetail("List syntax is invalid.")
	}
	known := optimize.RuleNames()
	for _, rule := range rules {
		if rule != "all" && !slices.Contains(known, rule) {
			return "", invalidValue(name, value).WithDetail(`There is no rule "%s".`, rule).
				WithHint("Available values: all, %s.", strings.Join(known, ", "))
		}
	}
	v.Planning.disabledRules, v.DisabledRules = value, rules
	return value, nil
}

func applyRestrictedKinds(v *Values, value string) (string, error) {
	const name = "restrict_nonsystem_relation_kind"
	kinds, ok := parse.SplitIdentifiers(value, ',')
	if !ok {
		return "", invalidValue(name, value).WithDetail("List syntax is invalid.")
	}
	for _, kind := range kinds {
		if kind != "view" && kind != "foreign-table" {
			return "", invalidValue(name, value).WithDetail(`Unrecognized key word: "%s".`, kind)
		}
	}
	v.Planning.RestrictsViews = slices.Contains(kinds, "view")
	return value, nil
}
