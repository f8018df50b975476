package plpgsql

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"pimento/sql/pgerror"
)

// The SQLSTATEs that only this language raises.
const (
	codeRaiseException    pgerror.Code = "P0001"
	codeNoDataFound       pgerror.Code = "P0002"
	codeTooManyRows       pgerror.Code = "P0003"
	codeAssertFailure     pgerror.Code = "P0004"
	codeCaseNotFound      pgerror.Code = "20000"
	codeErrorInAssignment pgerror.Code = "22005"
	codeNoReturn          pgerror.Code = "2F005"
	codeNoActiveHandler   pgerror.Code = "0Z002"
)

//go:embed conditions.txt
var conditionsText string

var conditionCodes = sync.OnceValue(func() map[string][]pgerror.Code {
	codes := map[string][]pgerror.Code{}
	for line := range strings.Lines(conditionsText) {
		if fields := strings.Fields(line); len(fields) == 2 {
			codes[fields[1]] = append(codes[fields[1]], pgerror.Code(fields[0]))
		}
	}
	return codes
})

// conditionNamed returns the SQLSTATEs of a name such as unique_violation.
func conditionNamed(name string) ([]pgerror.Code, error) {
	if codes := conditionCodes()[name]; codes != nil {
		return codes, nil
	}
	return nil, pgerror.New(pgerror.UndefinedObject, `unrecognized exception condition "%s"`, name)
}

func isSQLState(text string) bool {
	return len(text) == 5 && strings.Trim(text, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

// handler is one WHEN clause of an EXCEPTION section.
type handler struct {
	codes  []pgerror.Code
	others bool
	body   []step
}

func (h *handler) catches(code pgerror.Code) bool {
	if h.others && code != pgerror.QueryCanceled && code != codeAssertFailure {
		return true
	}
	return slices.ContainsFunc(h.codes, func(c pgerror.Code) bool {
		return c == code || c[2:] == "000" && strings.HasPrefix(string(code), string(c[:2]))
	})
}
