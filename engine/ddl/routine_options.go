package ddl

import (
	"slices"
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/sql/function"
	"pimento/sql/pgerror"
)

var volatilities = map[string]function.Volatility{"immutable": function.Immutable, "stable": function.Stable, "volatile": function.Volatile}

// setRoutineOptions applies the options of CREATE or ALTER, apart from the language and the body.
func (c *Context) setRoutineOptions(r *catalog.Routine, options []*pg_query.Node) error {
	var seen []string
	for _, node := range options {
		option := node.GetDefElem()
		name := option.Defname
		if r.Kind == catalog.AggregateKind {
			return pgerror.New(pgerror.WrongObjectType, `"%s" is an aggregate function`, r.Name)
		} else if r.Kind == catalog.ProcedureKind && !slices.Contains([]string{"as", "language", "security", "set", "transform"}, name) {
			return invalidRoutine("invalid attribute in procedure definition").At(option.Location)
		} else if name != "set" && slices.Contains(seen, name) {
			return redundantOption(option)
		} else if err := c.setRoutineOption(r, option); err != nil {
			return err
		}
		seen = append(seen, name)
	}
	return nil
}

func (c *Context) setRoutineOption(r *catalog.Routine, option *pg_query.DefElem) error {
	text := OptionText(option)
	switch option.Defname {
	case "as", "language":
	case "volatility":
		r.Volatility = volatilities[text]
	case "strict":
		r.Strict = text == "true"
	case "security":
		r.SecurityDefiner = text == "true"
	case "leakproof":
		if r.Leakproof = text == "true"; r.Leakproof && !c.Scope.Actor.Superuser {
			return pgerror.New(pgerror.InsufficientPrivilege, "only superuser can define a leakproof function")
		}
	case "parallel":
		if !slices.Contains([]string{"safe", "restricted", "unsafe"}, text) {
			return pgerror.New(pgerror.SyntaxError, `parameter "parallel" must be SAFE, RESTRICTED, or UNSAFE`)
		}
		r.Parallel = text[:1]
	case "cost", "rows":
		number, err := strconv.ParseFloat(text, 32)
		if err != nil || number <= 0 {
			return pgerror.New(pgerror.InvalidParameterValue, "%s must be positive", strings.ToUpper(option.Defname))
		} else if option.Defname == "cost" {
			r.Cost = float32(number)
		} else if r.Rows = float32(number); !r.ReturnsSet {
			return pgerror.New(pgerror.InvalidParameterValue, "ROWS is not applicable when function does not return a set")
		}
	case "set":
		return c.setRoutineSetting(r, option.Arg.GetVariableSetStmt())
	default:
		return pgerror.Unsupported("a routine with %s", strings.ToUpper(option.Defname))
	}
	return nil
}

func (c *Context) setRoutineSetting(r *catalog.Routine, statement *pg_query.VariableSetStmt) error {
	name, value, isSet, err := c.Settings.ToStore(statement)
	if err != nil {
		return err
	}
	r.Settings = slices.Clone(r.Settings)
	isSame := func(pair string) bool { return name == "" || strings.HasPrefix(pair, name+"=") }
	if at := slices.IndexFunc(r.Settings, isSame); !isSet {
		r.Settings = slices.DeleteFunc(r.Settings, isSame)
	} else if at >= 0 {
		r.Settings[at] = name + "=" + value
	} else {
		r.Settings = append(r.Settings, name+"="+value)
	}
	return nil
}
