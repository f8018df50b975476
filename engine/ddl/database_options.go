package ddl

import (
	"cmp"
	"regexp"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"
	"golang.org/x/text/language"

	"pimento/catalog"
	"pimento/engine/settings"
	"pimento/sql/charset"
	"pimento/sql/pgerror"
)

// databaseOptions has the options of CREATE DATABASE that ALTER DATABASE cannot change, by name.
type databaseOptions map[string]*pg_query.DefElem

// text returns an option's value, which is empty if it is absent or DEFAULT.
func (o databaseOptions) text(name string) string {
	if o[name].GetArg() == nil {
		return ""
	}
	return OptionText(o[name])
}

// utf8Number is PostgreSQL's number for the encoding UTF8.
const utf8Number = "6"

// checkDatabaseOption refuses an option that is unknown, or that asks for what no database can have.
func checkDatabaseOption(option *pg_query.DefElem) error {
	value, holds := OptionText(option), true
	switch name := option.Defname; {
	case !strings.Contains(" template owner encoding locale lc_collate lc_ctype icu_locale icu_rules builtin_locale locale_provider "+
		"collation_version strategy tablespace location oid ", " "+name+" "):
		return pgerror.New(pgerror.SyntaxError, `option "%s" not recognized`, name).At(option.Location)
	case option.Arg == nil: // DEFAULT
	case name == "encoding" && option.Arg.GetInteger() != nil:
		holds = value == utf8Number
	case name == "encoding":
		encoding, err := charset.Find(value)
		if encoding == nil && err == nil {
			return pgerror.New(pgerror.UndefinedObject, "%s is not a valid encoding name", value).At(option.Location)
		}
		holds = encoding == charset.UTF8
	case name == "strategy" && !strings.EqualFold(value, "wal_log") && !strings.EqualFold(value, "file_copy"):
		return pgerror.New(pgerror.InvalidParameterValue, `invalid create database strategy "%s"`, value).
			WithHint(`Valid strategies are "wal_log" and "file_copy".`)
	case name == "tablespace":
		holds = value == "pg_default"
	case name == "oid", name == "location":
		holds = false
	}
	if !holds {
		return pgerror.Unsupported("CREATE DATABASE with %s %s", strings.ToUpper(option.Defname), value).At(option.Location)
	}
	return nil
}

// locale returns the template's locale with the changes that the options ask for.
func (o databaseOptions) locale(template catalog.Locale) (catalog.Locale, error) {
	l := template
	l.Collate, l.CType = cmp.Or(o.text("lc_collate"), o.text("locale"), l.Collate), cmp.Or(o.text("lc_ctype"), o.text("locale"), l.CType)
	usesICU := l.ICU != ""
	switch provider := strings.ToLower(o.text("locale_provider")); provider {
	case "":
	case "libc", "icu", "builtin": // the last, of later versions, has only the C locales
		usesICU = provider == "icu"
	default:
		return l, pgerror.New(pgerror.InvalidObjectDefinition, "unrecognized locale provider: %s", o.text("locale_provider"))
	}
	if err := cmp.Or(checkLocaleName("LC_COLLATE", l.Collate), checkLocaleName("LC_CTYPE", l.CType)); err != nil {
		return l, err
	}
	l.ICU, l.ICURules = cmp.Or(o.text("icu_locale"), o.text("locale"), l.ICU), cmp.Or(o.text("icu_rules"), l.ICURules)
	switch {
	case usesICU && l.ICU == "":
		return l, pgerror.New(pgerror.InvalidParameterValue, "LOCALE or ICU_LOCALE must be specified")
	case usesICU:
	case o.text("icu_locale") != "":
		return l, pgerror.New(pgerror.InvalidObjectDefinition, "ICU locale cannot be specified unless locale provider is ICU")
	case o.text("icu_rules") != "":
		return l, pgerror.New(pgerror.InvalidObjectDefinition, "ICU rules cannot be specified unless locale provider is ICU")
	default:
		l.ICU, l.ICURules = "", ""
	}
	return l, nil
}

var (
	// posixLocale matches names such as en_US.UTF-8, and gives the language and the encoding.
	posixLocale = regexp.MustCompile(`^([a-z]{2,3})(?:[_-][A-Za-z0-9]{2,4})*(?:\.([\w-]+))?(?:@\w+)?$`)
	// windowsLocale matches names such as English_United States.1252, which go with any encoding.
	windowsLocale = regexp.MustCompile(`^\pL[\pL ()]+_\pL[\pL .]+\.(\d+|utf8|UTF-8)$`)
)

func checkLocaleName(category, name string) error {
	if settings.IsCLocale(name) || windowsLocale.MatchString(name) {
		return nil
	}
	invalid := pgerror.New(pgerror.WrongObjectType, `invalid %s locale name: "%s"`, category, name).
		WithHint("If the locale name is specific to ICU, use ICU_LOCALE.")
	parts := posixLocale.FindStringSubmatch(name)
	if parts == nil {
		return invalid
	} else if _, err := language.ParseBase(parts[1]); err != nil {
		return invalid
	} else if encoding, _ := charset.Find(cmp.Or(parts[2], "UTF8")); encoding != charset.UTF8 {
		return pgerror.New(pgerror.InvalidParameterValue, `encoding "UTF8" does not match locale "%s"`, name)
	}
	return nil
}

// noteOrder tells the client if a locale asks for another order of text than every database has.
func (c *Context) noteOrder(l catalog.Locale) {
	if name := cmp.Or(l.ICU, l.Collate); !settings.IsCLocale(name) {
		c.notify(pgerror.Notice(pgerror.SuccessfulCompletion, `locale "%s" is recorded, but text is ordered by code point`, name).
			WithHint("Use COLLATE on a column or an expression to order text as a language does."))
	}
}
