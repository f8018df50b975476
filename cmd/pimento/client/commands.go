package client

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/cmd/pimento/script"
)

// command is a backslash command. One without help is left out of \? and completion.
type command struct {
	name, arguments, help string
	least, most           int
	run                   func(s *session, in *input, args []string) error
}

const unlimited = 1 << 30

var longNames = map[string]string{`\connect`: `\c`, `\quit`: `\q`, `\include`: `\i`, `\list`: `\l`, `\d+`: `\d`, `\dt+`: `\dt`, `\h`: `\?`, `\help`: `\?`}

func commands() []command {
	return []command{
		{`\d`, "[NAME]", "Describe a table or a view, or list them all", 0, 1, (*session).describeRelation},
		{`\dt`, "[PATTERN]", "List tables; * and ? are wildcards", 0, 1, listing(relationsQuery("r,p,f"))},
		{`\dv`, "[PATTERN]", "List views", 0, 1, listing(relationsQuery("v,m"))},
		{`\di`, "[PATTERN]", "List indexes", 0, 1, listing(relationsQuery("i,I"))},
		{`\dn`, "", "List schemas", 0, 0, listing(schemasQuery)},
		{`\du`, "", "List roles", 0, 0, listing(rolesQuery)},
		{`\l`, "", "List databases", 0, 0, listing(databasesQuery)},
		{`\c`, "[DATABASE [ROLE]]", "Connect anew", 0, 2, (*session).reconnect},
		{`\conninfo`, "", "Show the connection", 0, 0, (*session).showConnection},
		{`\copy`, "TABLE FROM|TO 'FILE' ...", "COPY with a file of this machine", 1, 1, (*session).copyCommand},
		{`\i`, "FILE", "Run a script", 1, 1, func(s *session, _ *input, args []string) error { return s.runFile(expandHome(args[0])) }},
		{`\format`, "table|csv|json", "Choose the form of results", 1, 1, (*session).setFormat},
		{`\timing`, "[on|off]", "Show how long statements take", 0, 1, (*session).setTiming},
		{`\set`, "NAME VALUE", `Set a variable for :NAME, :'NAME' and :"NAME"`, 1, unlimited, (*session).setVariable},
		{`\echo`, "TEXT", "Print a line", 0, unlimited, func(s *session, _ *input, args []string) error { s.print(strings.Join(args, " ") + "\n"); return nil }},
		{`\?`, "", "Show this list", 0, 0, (*session).help},
		{`\q`, "", "Quit; so does Ctrl-D", 0, 0, func(*session, *input, []string) error { return errQuit }},
		{`\restrict`, "KEY", "", 1, 1, func(s *session, _ *input, args []string) error { s.restriction = args[0]; return nil }},
		{`\unrestrict`, "KEY", "", 1, 1, func(s *session, _ *input, _ []string) error { s.restriction = ""; return nil }},
	}
}

func (s *session) command(in *input, item script.Item) error {
	name, args := strings.TrimSuffix(item.Text, ";"), item.Args
	if last := len(args) - 1; last >= 0 && name != `\set` && name != `\echo` { // from habit
		if args[last] = strings.TrimSuffix(args[last], ";"); args[last] == "" {
			args = args[:last]
		}
	}
	if short := longNames[name]; short != "" {
		name = short
	} else if strings.EqualFold(name, `\copy`) {
		name = `\copy`
	}
	all := commands()
	at := slices.IndexFunc(all, func(c command) bool { return c.name == name })
	switch {
	case s.restriction != "" && (name != `\unrestrict` || !slices.Equal(args, []string{s.restriction})):
		return errors.New(`backslash commands are off until \unrestrict gives the key of \restrict`)
	case at < 0:
		return fmt.Errorf(`there is no command %s; \? lists them`, name)
	case len(args) < all[at].least || len(args) > all[at].most:
		return fmt.Errorf("the form is %s", strings.TrimSpace(name+" "+all[at].arguments))
	}
	return all[at].run(s, in, args)
}

func (s *session) help(*input, []string) error {
	for _, c := range commands() {
		if c.help != "" {
			s.print(fmt.Sprintf("  %-32s%s\n", c.name+" "+c.arguments, c.help))
		}
	}
	s.print("\nEnd a statement with a semicolon. Tab completes, Ctrl-R searches the history, and Ctrl-C cancels.\n")
	return nil
}

func (s *session) setFormat(_ *input, args []string) error {
	err := checkFormat(args[0])
	if err == nil {
		s.Format = args[0]
	}
	return err
}

func (s *session) setTiming(_ *input, args []string) error {
	if len(args) == 0 {
		s.Timing = !s.Timing
	} else if args[0] == "on" || args[0] == "off" {
		s.Timing = args[0] == "on"
	} else {
		return fmt.Errorf("%q is not on or off", args[0])
	}
	if !s.Quiet {
		s.say("Timing is %s.\n", map[bool]string{true: "on", false: "off"}[s.Timing])
	}
	return nil
}

func (s *session) setVariable(_ *input, args []string) error {
	s.variables[args[0]] = strings.Join(args[1:], "")
	return nil
}

// reconnect keeps the old connection if there is no new one.
func (s *session) reconnect(_ *input, args []string) error {
	if s.SingleTransaction {
		return errors.New(`\c would end the transaction of --single-transaction`)
	}
	t, password := s.reached, s.config.Password
	if len(args) > 0 && args[0] != "-" {
		if t = t.at(unquoted(args[0])); isTarget(unquoted(args[0])) {
			password = "" // it may be another server
		}
	}
	if len(args) > 1 && unquoted(args[1]) != s.config.User {
		t, password = t.with("user", unquoted(args[1])), ""
	}
	next, err := s.dial(t, password)
	if err != nil {
		return err
	}
	if s.conn.TxStatus() != idle && !s.conn.IsClosed() {
		s.say("WARNING:  the open transaction is rolled back\n")
	}
	s.close()
	if s.link = next; !s.Quiet {
		s.say("%s", s.connection())
	}
	return nil
}

func unquoted(name string) string {
	if len(name) > 2 && name[0] == '"' && name[len(name)-1] == '"' {
		return strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
	}
	return name
}

func (l *link) connection() string {
	_, address := pgconn.NetworkAddress(l.config.Host, l.config.Port)
	return fmt.Sprintf("Connected to database %q as %q at %s.\n", l.config.Database, l.config.User, address)
}

func (s *session) showConnection(*input, []string) error {
	s.print(s.connection())
	return nil
}
