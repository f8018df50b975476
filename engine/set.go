package engine

import (
	"cmp"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/settings"
	"pimento/sql/charset"
	"pimento/sql/pgerror"
)

var showAllFields = textFields("name", "setting", "description")

// startSettings gives a new session the server's settings and those of its startup packet.
func (s *Session) startSettings(user *catalog.Actor, database catalog.OID, startup [][2]string) (err error) {
	s.settings = settings.New()
	s.settings.Seed = s.random.Seed
	s.settings.LogIn(user.Role, s.actorOf)
	bootstrap := user.As(catalog.BootstrapRole)
	for source, stored := range [...][][2]string{
		settings.FromAllRoles: bootstrap.SettingsIn(0, true), settings.FromDatabase: bootstrap.SettingsIn(database, true),
		settings.FromRole: user.SettingsIn(0, false), settings.FromDatabaseRole: user.SettingsIn(database, false),
	} {
		for _, pair := range stored {
			if err := s.settings.SetInitial(pair[0], pair[1], settings.Source(source)); err != nil { // it must not lock the role out
				s.notify(pgerror.Warning(pgerror.From(err).Code, "%s", pgerror.From(err).Message))
			}
		}
	}
	for name, value := range s.engine.facts.Range {
		err = cmp.Or(err, s.settings.SetInitial(name.(string), value.(string), settings.FromServer))
	}
	for i := 0; i < len(startup) && err == nil; i++ {
		err = s.settings.SetInitial(startup[i][0], startup[i][1], settings.FromClient)
	}
	return err
}

// ClientEncoding returns the encoding in which the client writes and reads text.
func (s *Session) ClientEncoding() *charset.Encoding { return s.settings.Values().ClientEncoding }

// importSnapshot runs SET TRANSACTION SNAPSHOT.
func (s *Session) importSnapshot(name string) error {
	if !s.settings.IsFresh() {
		return pgerror.New(pgerror.ActiveSQLTransaction, "SET TRANSACTION SNAPSHOT must be called before any query")
	}
	s.settings.FixMode()
	return s.txn.ImportSnapshot(name, s.settings.Mode().Isolation)
}

func (s *Session) set(statement *pg_query.VariableSetStmt) (tag string, err error) {
	if s.block == noBlock && strings.HasPrefix(statement.Name, "TRANSACTION") {
		s.notify(pgerror.Warning(pgerror.NoActiveSQLTransaction, needsBlock, "SET TRANSACTION"))
	} else if s.block == noBlock && statement.IsLocal {
		s.notify(pgerror.Warning(pgerror.NoActiveSQLTransaction, needsBlock, "SET LOCAL"))
	}
	if statement.Kind == pg_query.VariableSetKind_VAR_SET_MULTI && statement.Name == "TRANSACTION SNAPSHOT" {
		return "SET", s.importSnapshot(statement.Args[0].GetAConst().GetSval().GetSval())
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
			x.closePortals(func(*Portal) bool { return true })
			x.txn.Outbox.Unlisten("")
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
