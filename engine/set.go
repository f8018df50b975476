package engine

import (
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/sql/pgerror"
)

var showAllFields = textFields("name", "setting", "description")

func (s *Session) set(statement *pg_query.VariableSetStmt) (tag string, err error) {
	if s.block == noBlock && statement.Name == "TRANSACTION" {
		s.notify(pgerror.Warning(pgerror.NoActiveSQLTransaction, needsBlock, "SET TRANSACTION"))
	} else if s.block == noBlock && statement.IsLocal {
		s.notify(pgerror.Warning(pgerror.NoActiveSQLTransaction, needsBlock, "SET LOCAL"))
	}
	if statement.Kind == pg_query.VariableSetKind_VAR_RESET || statement.Kind == pg_query.VariableSetKind_VAR_RESET_ALL {
		return "RESET", s.settings.Run(statement)
	}
	return "SET", s.settings.Run(statement)
}

// showResult returns what SHOW does, with its values row after row.
func (s *Session) showResult(name string) (fields []Field, values []string, err error) {
	if strings.EqualFold(name, "all") {
		return showAllFields, s.settings.ShowAll(), nil
	}
	declared, value, err := s.settings.Show(name)
	return textFields(declared), []string{value}, err
}

func (x *execution) show(name string) error {
	fields, values, err := x.showResult(name)
	if err != nil {
		return err
	}
	return x.sendText(fields, values)
}

func (x *execution) discard(target pg_query.DiscardMode) (tag string, err error) {
	tag = strings.ReplaceAll(target.String(), "_", " ")
	switch target {
	case pg_query.DiscardMode_DISCARD_ALL:
		err = x.alone(tag, func() error {
			x.deallocateAll()
			x.sequences.Discard()
			x.connection.UnlockAllAdvisory()
			if err := x.discardTemporary(); err != nil {
				return err
			}
			if err := x.settings.Reset("session_authorization", false); err != nil {
				return err
			}
			return x.settings.ResetAll()
		})
	case pg_query.DiscardMode_DISCARD_PLANS:
		for _, p := range x.prepared {
			if p.statement.query != nil {
				p.statement.query.plan = nil
			}
		}
	case pg_query.DiscardMode_DISCARD_SEQUENCES:
		x.sequences.Discard()
	default:
		err = x.discardTemporary()
	}
	return tag, err
}
