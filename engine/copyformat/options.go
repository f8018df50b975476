package copyformat

import (
	"slices"
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog/source/columnar"
	"pimento/sql/charset"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// Format is the layout of COPY data.
type Format uint8

// The formats.
const (
	Text Format = iota
	CSV
	Binary
)

type headerMode uint8

const (
	noHeader headerMode = iota
	withHeader
	matchHeader
)

// Column is a column of COPY data.
type Column struct {
	Name string
	Type *types.Type
	Mod  int32
	// HasDefault allows the DEFAULT option's marker in the column.
	HasDefault bool
}

// Options are a COPY statement's checked options.
type Options struct {
	Format Format
	// Columnar is set for Parquet and Vortex, which this package does not read or write. Format is then Binary.
	Columnar *columnar.Format
	// HasDefaultMarker is set by the DEFAULT option; see Parser.
	HasDefaultMarker bool

	header                   headerMode
	delimiter, quote, escape byte
	null, defaultMarker      string
	// charset is nil unless an encoding is given. Each extends ASCII, so records can be split before they are decoded.
	charset *charset.Encoding

	forceQuoteAll                       bool
	forceQuote, forceNotNull, forceNull []string
}

// optionReader collects options as they were written, before defaults apply.
type optionReader struct {
	Options
	from bool
	// texts holds the options that take a string.
	texts map[string]string
}

// ParseOptions checks the options of a COPY FROM or a COPY TO.
func ParseOptions(list []*pg_query.Node, from bool) (*Options, error) {
	r := optionReader{from: from, texts: map[string]string{}}
	seen := map[string]bool{}
	for _, node := range list {
		option := node.GetDefElem()
		if seen[option.Defname] {
			return nil, pgerror.New(pgerror.SyntaxError, "conflicting or redundant options").At(option.Location)
		}
		seen[option.Defname] = true
		if err := r.read(option); err != nil {
			return nil, err
		}
	}
	for _, node := range list {
		if option := node.GetDefElem(); r.Columnar != nil && option.Defname != "format" && option.Defname != "freeze" {
			return nil, pgerror.New(pgerror.SyntaxError, "cannot specify %s with a columnar format", strings.ToUpper(option.Defname)).At(option.Location)
		}
	}
	if err := r.finish(); err != nil {
		return nil, err
	}
	return &r.Options, nil
}

func (r *optionReader) read(option *pg_query.DefElem) (err error) {
	switch name := option.Defname; name {
	case "format", "encoding", "delimiter", "null", "default", "quote", "escape":
		if option.Arg == nil {
			return pgerror.New(pgerror.SyntaxError, "%s requires a parameter", name)
		}
		return r.readText(option, argumentText(option.Arg))
	case "freeze": // a hint: loaded rows need no later rewrite here
		if _, ok := booleanArgument(option.Arg); !ok {
			return pgerror.New(pgerror.SyntaxError, "freeze requires a Boolean value")
		}
	case "header":
		return r.readHeader(option.Arg)
	case "force_quote":
		if r.forceQuoteAll = option.Arg.GetAStar() != nil; !r.forceQuoteAll {
			r.forceQuote, err = columnsArgument(option)
		}
	case "force_not_null":
		r.forceNotNull, err = columnsArgument(option)
	case "force_null":
		r.forceNull, err = columnsArgument(option)
	default:
		return pgerror.New(pgerror.SyntaxError, `option "%s" not recognized`, name).At(option.Location)
	}
	return err
}

func (r *optionReader) readText(option *pg_query.DefElem, text string) (err error) {
	switch option.Defname {
	case "format":
		format := slices.Index([]string{Text: "text", CSV: "csv", Binary: "binary"}, text)
		if r.Columnar = columnar.Find(text); r.Columnar != nil {
			format = int(Binary)
		} else if format < 0 {
			return pgerror.New(pgerror.InvalidParameterValue, `COPY format "%s" not recognized`, text).At(option.Location)
		}
		r.Format = Format(format)
	case "encoding":
		if r.charset, err = charset.Find(text); err != nil {
			err = pgerror.Unsupported("COPY encoding %s", text).WithHint("Convert the data to UTF-8.")
		} else if r.charset == nil {
			err = pgerror.New(pgerror.InvalidParameterValue, `argument to option "encoding" must be a valid encoding name`)
		}
		if err != nil {
			return pgerror.From(err).At(option.Location)
		}
	default:
		r.texts[option.Defname] = text
	}
	return nil
}

func (r *optionReader) readHeader(arg *pg_query.Node) error {
	on, ok := booleanArgument(arg)
	switch {
	case on:
		r.header = withHeader
	case ok:
	case !strings.EqualFold(argumentText(arg), "match"):
		return pgerror.New(pgerror.SyntaxError, `header requires a Boolean value or "match"`)
	case !r.from:
		return pgerror.New(pgerror.FeatureNotSupported, `cannot use "%s" with HEADER in COPY TO`, argumentText(arg))
	default:
		r.header = matchHeader
	}
	return nil
}

func argumentText(arg *pg_query.Node) string {
	switch value := arg.Node.(type) {
	case *pg_query.Node_Integer:
		return strconv.Itoa(int(value.Integer.Ival))
	case *pg_query.Node_Float:
		return value.Float.Fval
	case *pg_query.Node_Boolean:
		return strconv.FormatBool(value.Boolean.Boolval)
	case *pg_query.Node_AStar:
		return "*"
	case *pg_query.Node_List:
		return strings.Join(parse.Names(value.List.Items), ".")
	}
	return arg.GetString_().GetSval()
}

func booleanArgument(arg *pg_query.Node) (value, ok bool) {
	if arg == nil {
		return true, true
	}
	if n := arg.GetInteger(); n != nil {
		return n.Ival == 1, n.Ival == 0 || n.Ival == 1
	}
	text := strings.ToLower(argumentText(arg))
	value = text == "true" || text == "on"
	return value, value || text == "false" || text == "off"
}

func columnsArgument(option *pg_query.DefElem) ([]string, error) {
	if list := option.Arg.GetList(); list != nil {
		return parse.Names(list.Items), nil
	}
	return nil, pgerror.New(pgerror.InvalidParameterValue,
		`argument to option "%s" must be a list of column names`, option.Defname).At(option.Location)
}

func (r *optionReader) has(name string) bool {
	_, ok := r.texts[name]
	return ok
}

func (r *optionReader) text(name, fallback string) string {
	if r.has(name) {
		return r.texts[name]
	}
	return fallback
}

// finish applies defaults and checks the options against each other, in PostgreSQL's order.
func (r *optionReader) finish() error {
	const (
		syntax      = pgerror.SyntaxError
		unsupported = pgerror.FeatureNotSupported
		invalid     = pgerror.InvalidParameterValue
	)
	csv, binary := r.Format == CSV, r.Format == Binary
	delimiter, null := r.text("delimiter", "\t"), r.text("null", `\N`)
	if csv {
		delimiter, null = r.text("delimiter", ","), r.text("null", "")
	}
	quote := r.text("quote", `"`)
	escape, marker := r.text("escape", quote), r.texts["default"]
	forceQuote := r.forceQuoteAll || r.forceQuote != nil
	for _, rule := range []struct {
		broken  bool
		code    pgerror.Code
		message string
	}{
		{binary && r.has("delimiter"), syntax, "cannot specify DELIMITER in BINARY mode"},
		{binary && r.has("null"), syntax, "cannot specify NULL in BINARY mode"},
		{binary && r.has("default"), syntax, "cannot specify DEFAULT in BINARY mode"},
		{len(delimiter) != 1, unsupported, "COPY delimiter must be a single one-byte character"},
		{strings.ContainsAny(delimiter, "\r\n"), invalid, "COPY delimiter cannot be newline or carriage return"},
		{strings.ContainsAny(null, "\r\n"), invalid, "COPY null representation cannot use newline or carriage return"},
		{strings.ContainsAny(marker, "\r\n"), invalid, "COPY default representation cannot use newline or carriage return"},
		{!csv && strings.Contains(`\.abcdefghijklmnopqrstuvwxyz0123456789`, delimiter), invalid, `COPY delimiter cannot be "` + delimiter + `"`},
		{binary && r.header != noHeader, unsupported, "cannot specify HEADER in BINARY mode"},
		{!csv && r.has("quote"), unsupported, "COPY quote available only in CSV mode"},
		{len(quote) != 1, unsupported, "COPY quote must be a single one-byte character"},
		{csv && delimiter == quote, invalid, "COPY delimiter and quote must be different"},
		{!csv && r.has("escape"), unsupported, "COPY escape available only in CSV mode"},
		{len(escape) != 1, unsupported, "COPY escape must be a single one-byte character"},
		{!csv && forceQuote, unsupported, "COPY force quote available only in CSV mode"},
		{r.from && forceQuote, unsupported, "COPY force quote only available using COPY TO"},
		{!csv && r.forceNotNull != nil, unsupported, "COPY force not null available only in CSV mode"},
		{!r.from && r.forceNotNull != nil, unsupported, "COPY force not null only available using COPY FROM"},
		{!csv && r.forceNull != nil, unsupported, "COPY force null available only in CSV mode"},
		{!r.from && r.forceNull != nil, unsupported, "COPY force null only available using COPY FROM"},
		{strings.Contains(null, delimiter), unsupported, "COPY delimiter must not appear in the NULL specification"},
		{csv && strings.Contains(null, quote), unsupported, "CSV quote character must not appear in the NULL specification"},
		{!r.from && r.has("default"), unsupported, "COPY DEFAULT only available using COPY FROM"},
		{strings.Contains(marker, delimiter), unsupported, "COPY delimiter must not appear in the DEFAULT specification"},
		{csv && strings.Contains(marker, quote), unsupported, "CSV quote character must not appear in the DEFAULT specification"},
		{r.has("default") && marker == null, unsupported, "NULL specification and DEFAULT specification cannot be the same"},
	} {
		if rule.broken {
			return pgerror.New(rule.code, "%s", rule.message)
		}
	}
	r.delimiter, r.quote, r.escape = delimiter[0], quote[0], escape[0]
	r.null, r.defaultMarker, r.HasDefaultMarker = null, marker, r.has("default")
	return nil
}

// CheckColumns checks the columns that the FORCE options name. exist must fail
// unless the table or query has each of the names, and none is given twice.
func (o *Options) CheckColumns(copied []Column, exist func(names []string) error) error {
	for _, option := range []struct {
		name    string
		columns []string
	}{{"FORCE_QUOTE", o.forceQuote}, {"FORCE_NOT_NULL", o.forceNotNull}, {"FORCE_NULL", o.forceNull}} {
		if err := exist(option.columns); err != nil {
			return err
		}
		for _, name := range option.columns {
			if !slices.ContainsFunc(copied, func(c Column) bool { return c.Name == name }) {
				return pgerror.New(pgerror.InvalidColumnReference, `%s column "%s" not referenced by COPY`, option.name, name)
			}
		}
	}
	return nil
}

// AssumeEncoding gives the data an encoding, unless the options name one.
func (o *Options) AssumeEncoding(e *charset.Encoding) error {
	if o.Format == Binary && o.Columnar == nil && e.Converts() {
		return pgerror.Unsupported("binary COPY under client_encoding %s", e.Name)
	} else if o.charset == nil {
		o.charset = e
	}
	return nil
}
