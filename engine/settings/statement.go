package settings

import (
	"fmt"
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// Run executes SET or RESET, other than SET TRANSACTION SNAPSHOT.
func (s *Session) Run(statement *pg_query.VariableSetStmt) error {
	name, local := statement.Name, statement.IsLocal
	switch statement.Kind {
	case pg_query.VariableSetKind_VAR_SET_VALUE:
		value, err := flatten(name, statement.Args)
		if err != nil {
			return err
		}
		return s.Set(name, value, local)
	case pg_query.VariableSetKind_VAR_SET_CURRENT:
		_, value, err := s.Show(name)
		if err != nil {
			return err
		}
		return s.Set(name, value, local)
	case pg_query.VariableSetKind_VAR_SET_DEFAULT, pg_query.VariableSetKind_VAR_RESET:
		return s.Reset(name, local)
	case pg_query.VariableSetKind_VAR_RESET_ALL:
		return s.ResetAll()
	}
	switch name {
	case "TRANSACTION":
		return s.SetTransaction(statement.Args)
	case "SESSION CHARACTERISTICS":
		return s.setOptions("default_", statement.Args, local)
	}
	return pgerror.Unsupported("SET %s", name)
}

// SetTransaction applies the options of BEGIN or SET TRANSACTION.
func (s *Session) SetTransaction(options []*pg_query.Node) error {
	return s.setOptions("", options, true)
}

func (s *Session) setOptions(prefix string, options []*pg_query.Node, local bool) error {
	for _, node := range options {
		option := node.GetDefElem()
		if err := s.Set(prefix+option.Defname, constantText(option.Arg.GetAConst()), local); err != nil {
			return err
		}
	}
	return nil
}

// flatten joins the arguments of SET into one value.
func flatten(name string, args []*pg_query.Node) (string, error) {
	p := byName[strings.ToLower(name)]
	if len(args) > 1 && (p == nil || !p.list) {
		return "", pgerror.New(pgerror.InvalidParameterValue, "SET %s takes only one argument", name)
	}
	items := make([]string, len(args))
	for i, arg := range args {
		if cast := arg.GetTypeCast(); cast != nil {
			return zoneInterval(cast)
		}
		if arg.GetAConst() == nil {
			return "", pgerror.New(pgerror.SyntaxError, "SET %s takes only constants", name)
		}
		items[i] = constantText(arg.GetAConst())
		if p != nil && p.quote && arg.GetAConst().GetSval() != nil {
			items[i] = parse.QuoteIdentifier(items[i])
		}
	}
	return strings.Join(items, ", "), nil
}

func constantText(c *pg_query.A_Const) string {
	switch {
	case c.GetIval() != nil:
		return strconv.Itoa(int(c.GetIval().Ival))
	case c.GetFval() != nil:
		return c.GetFval().Fval
	}
	return c.GetSval().GetSval()
}

// zoneInterval returns the value that SET TIME ZONE INTERVAL '…' stands for.
func zoneInterval(cast *pg_query.TypeCast) (string, error) {
	mod := types.NoMod
	if len(cast.TypeName.Typmods) > 0 {
		var args []int32
		for _, arg := range cast.TypeName.Typmods {
			args = append(args, arg.GetAConst().GetIval().GetIval())
		}
		var err error
		if mod, err = types.Interval.ParseMod(args); err != nil {
			return "", err
		}
	}
	env := types.DefaultEnv()
	value, err := types.Interval.Parse(env, constantText(cast.Arg.GetAConst()), mod)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("INTERVAL '%s'", types.Interval.Text(env, value)), nil
}
