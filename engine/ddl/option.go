package ddl

import (
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/engine/ddl/parameter"
	"pimento/sql/parse"
)

// OptionText returns the value of an option in a statement, which is "true" if none is given.
func OptionText(option *pg_query.DefElem) string {
	switch arg := option.Arg.GetNode().(type) {
	case nil:
		return "true"
	case *pg_query.Node_Integer:
		return strconv.Itoa(int(arg.Integer.Ival))
	case *pg_query.Node_Float:
		return arg.Float.Fval
	case *pg_query.Node_Boolean:
		return strconv.FormatBool(arg.Boolean.Boolval)
	case *pg_query.Node_TypeName:
		return strings.Join(parse.Names(arg.TypeName.Names), ".")
	}
	return option.Arg.GetString_().GetSval()
}

// ReadOptions returns a statement's options by name, and refuses one that is given twice.
func ReadOptions(nodes []*pg_query.Node) (map[string]*pg_query.DefElem, error) {
	options := map[string]*pg_query.DefElem{}
	for _, node := range nodes {
		option := node.GetDefElem()
		if options[option.Defname] != nil {
			return nil, redundantOption(option)
		}
		options[option.Defname] = option
	}
	return options, nil
}

// OptionTexts is ReadOptions with the OptionText of each.
func OptionTexts(nodes []*pg_query.Node) (map[string]string, error) {
	options, err := ReadOptions(nodes)
	texts := make(map[string]string, len(options))
	for name, option := range options {
		texts[name] = OptionText(option)
	}
	return texts, err
}

func parametersOf(nodes []*pg_query.Node) []parameter.Option {
	options := make([]parameter.Option, len(nodes))
	for i, node := range nodes {
		option := node.GetDefElem()
		options[i] = parameter.Option{Namespace: option.Defnamespace, Name: option.Defname, Value: OptionText(option)}
	}
	return options
}

// optionName returns the type or the function that an option names, which may be written as a string.
func optionName(option *pg_query.DefElem) *pg_query.TypeName {
	if name := option.Arg.GetTypeName(); name != nil {
		return name
	}
	return &pg_query.TypeName{Names: []*pg_query.Node{pg_query.MakeStrNode(OptionText(option))}, Location: -1}
}
