package settings

import (
	"strings"

	"pimento/sql/pgerror"
)

// PLpgSQL is the settings of that language.
type PLpgSQL struct {
	VariableConflict                string
	CheckAsserts, PrintStrictParams bool
	ExtraWarnings, ExtraErrors      ExtraChecks
}

// ExtraChecks is a set of the checks that PL/pgSQL makes only on request.
type ExtraChecks uint8

// The checks.
const (
	ShadowedVariables ExtraChecks = 1 << iota
	TooManyRows
	StrictMultiAssignment
)

var extraChecks = map[string]ExtraChecks{"shadowed_variables": ShadowedVariables, "too_many_rows": TooManyRows, "strict_multi_assignment": StrictMultiAssignment}

func applyExtraChecks(name string, field func(*Values) *ExtraChecks) effect {
	return func(v *Values, value string) (string, error) {
		var checks ExtraChecks
		switch list := strings.ToLower(value); list {
		case "all":
			checks = ^checks
		case "none", "":
		default:
			for word := range strings.SplitSeq(list, ",") {
				word = strings.TrimSpace(word)
				if extraChecks[word] == 0 {
					return "", pgerror.New(pgerror.InvalidParameterValue, `invalid value for parameter "%s": "%s"`, name, value).
						WithDetail(`Unrecognized key word: "%s".`, word)
				}
				checks |= extraChecks[word]
			}
		}
		*field(v) = checks
		return value, nil
	}
}
