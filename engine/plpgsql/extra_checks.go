package plpgsql

import (
	"pimento/engine/routine"
	"pimento/engine/settings"
	"pimento/sql/pgerror"
)

func isChecked(h routine.Host, check settings.ExtraChecks) bool {
	s := &h.Settings().PLpgSQL
	return (s.ExtraWarnings|s.ExtraErrors)&check != 0
}

// report returns or sends what a check has found, as plpgsql.extra_errors and plpgsql.extra_warnings say.
func report(h routine.Host, check settings.ExtraChecks, e *pgerror.Error) error {
	switch s := &h.Settings().PLpgSQL; {
	case s.ExtraErrors&check != 0:
		return e
	case s.ExtraWarnings&check != 0:
		e.Severity = "WARNING"
		h.Notify(e)
	}
	return nil
}

// checkWidth is the check strict_multi_assignment.
func (f *frame) checkWidth(columns, targets int) error {
	if columns == targets || !isChecked(f.host, settings.StrictMultiAssignment) {
		return nil
	}
	setting := "extra_warnings"
	if f.host.Settings().PLpgSQL.ExtraErrors&settings.StrictMultiAssignment != 0 {
		setting = "extra_errors"
	}
	return report(f.host, settings.StrictMultiAssignment,
		pgerror.New(pgerror.DatatypeMismatch, "number of source and target fields in assignment does not match").
			WithDetail("strict_multi_assignment check of %s is active.", setting).
			WithHint("Make sure the query returns the exact list of columns."))
}
