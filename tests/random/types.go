package random

import (
	"slices"
	"strings"
)

// sqlType is a type, with its values and the expressions that give it.
type sqlType struct {
	name string
	// column is its column in every table, declared as stored if that is set.
	column, stored string
	// Types of one family can be compared with each other.
	family string
	// weight is how often it is chosen.
	weight int
	// blurred means that equal values can print differently.
	blurred       bool
	common, edges []string
	// A form is an expression with holes: {type} is any expression of that type,
	// {=type} a literal, {@type} a value that no grouping has blurred, {a|b} one
	// of the choices, and {1} the first hole again. A leading ! says that it can fail.
	forms []string
}

func list(values string) []string { return strings.Split(values, "|") }

var sqlTypes = []*sqlType{
	{name: "bool", column: "b", family: "bool", weight: 2, common: list("true|false"), edges: list("true"), forms: []string{
		"({text} {LIKE|NOT LIKE|ILIKE} {'a%'|'%b'|'%a%'|'_'|'a_c'|'%'|''|'%a%b%'|'a\\%'|'__%'|'%é%'|'a long%'})",
		"({varchar} LIKE {'a%'|'%b'|'_b%'})", "({bpchar} LIKE {'a%'|'a'|'a  '|'%b '})", "!({text} LIKE {text})",
		"({bool} IS {TRUE|NOT TRUE|FALSE|NOT FALSE|UNKNOWN|NOT UNKNOWN})", "{int4}::bool",
		"({jsonb} {@>|<@} {jsonb})", "({jsonb} ? {text})", "({jsonb} ?& ARRAY[{text}, 'a'])", "({text} IS JSON {VALUE|SCALAR|ARRAY})",
		"({jsonb} {@?|@@} {'$.a == 1'|'strict $.b[*] ? (@ == 1)'|'$[*] > 1'|'exists($.ab.a)'})",
		"({int4[]} {@>|<@|&&} {int4[]})", "({text[]} {@>|&&} {=text[]})", "({int4} {= ANY|<> ALL|< ANY|>= ALL} ({int4[]}))", "({text} {= ANY|<> ALL|> ALL} ({text[]}))",
		"({text} {LIKE ANY|NOT LIKE ALL} (ARRAY['a%', {'%b'|NULL}]))", "({text} {~|!~|~*} {'^a'|'b$'|'(a)\\1'|'[^a-c]'})", "({inet} {<<|<<=|>>|&&} {inet})",
	}},
	{name: "int2", column: "i2", family: "number", weight: 2, common: list("0|1|2|3|-1|7"), edges: list("32767|-32768|255|256"), forms: []string{
		"({int4} % 100)::int2", "!({int2} {+|-|*|/|%} {int2})", "!{int4}::int2", "!(- {int2})",
	}},
	{name: "int4", column: "i4", family: "number", weight: 10, common: list("0|1|2|3|4|5|-1|10"), edges: list("2147483647|-2147483648|65536|4096|1000"), forms: []string{
		"({int4} % {2|3|7|100})", "({int4} / {2|3|10})", "({int4} % 1000 {+|-|*} {int2})", "({int4} / 2 {+|-} 1)", "length({text})", "{bool}::int4",
		"({date} - DATE '2020-01-01')", "strpos({text}, {text})", "{int2}::int4", "(CASE WHEN {int4} > 0 THEN 100 / {1} END)",
		"cardinality({int4[]})", "({int4[]})[{int4}]", "array_position({text[]}, {text})", "masklen({inet})",
		"!({int4} {+|-|*|/|%} {int4})", "!{int8}::int4", "!{numeric}::int4", "!{float8}::int4", "!{text}::int4", "!abs({int4})", "!{jsonb}::int4", "!jsonb_array_length({jsonb})",
	}},
	{name: "int8", column: "i8", family: "number", weight: 4, common: list("0|1|2|3|5|-1|100"), edges: list("9223372036854775807|-9223372036854775808|4294967296|2147483648"), forms: []string{
		"({int4}::int8 {+|-|*} {int4})", "({int8} {%|/} {2|5|1000})", "{int4}::int8", "coalesce({int4}, {int8})", "!({int8} {+|-|*|/} {int8})",
	}},
	{name: "numeric", column: "n", family: "number", weight: 4, blurred: true, common: list("0|1|1.0|1.00|2|2.5|-1.5|0.001|3|10"),
		edges: list("NaN|123456789012345678901234567890.123456789|9223372036854775808|-0.000000000000000000001|99999999999999999999999999999999999999"), forms: []string{
			"({numeric} {+|-|*} {numeric})", "({numeric} {+|-|*} {int8})", "({decimal} {+|-|*} {decimal})", "({@numeric} / nullif({@decimal}, 0))", "(- {numeric})",
			"{round|trunc}({numeric}, {0|1|2|-1})", "{abs|floor|ceil}({numeric})", "{int8}::numeric", "coalesce({int4}, {numeric})",
			"extract({year|month|day|dow} FROM {date})", "extract({hour|second} FROM {timestamp})", "({numeric} % {2|0.3})", "!({@numeric} / {@numeric})",
		}},
	{name: "decimal", column: "m", stored: "numeric(12,2)", family: "number", weight: 3, blurred: true, common: list("0.00|1.00|2.00|2.50|-1.50|0.07|3.00"), edges: list("9999999999.99|-9999999999.99"), forms: []string{
		"({decimal} * (1 - {decimal}))", "{int4}::numeric(14,2)", "({decimal} + {int4})", "!{numeric}::numeric(5,1)",
	}},
	{name: "float4", column: "f4", family: "number", weight: 1, blurred: true, common: list("0|1|2|2.5|-1.5|0.1"), edges: list("NaN|Infinity|-Infinity|-0|1024"), forms: []string{
		"{int2}::float4", "(- {float4})", "({float4} {+|-} {float4})", "!{float8}::float4",
	}},
	{name: "float8", column: "f8", family: "number", weight: 2, blurred: true, common: list("0|1|2|2.5|-1.5|0.1|3"), edges: list("NaN|Infinity|-Infinity|-0|65536.5"), forms: []string{
		"({float8} {+|-|*} {float8})", "({float8} {+|*} {int4})", "{decimal}::float8", "{float4}::float8", "abs({float8})", "!({float8} / {float8})",
	}},
	{name: "text", column: "s", family: "string", weight: 6, common: list("a|b|ab|abc|A||a long string past the inline size|a long string past the inline room|1"),
		edges: list("é|a%|a | a|日本語|twelve bytes|thirteen byte|it's"), forms: []string{
			"({text} || {text})", "({text} || {int4})", "{upper|lower}({text})", "substr({text}, {1|2|0}, {0|1|3|14})", "{left|right}({text}, {1|2|-1})",
			"concat({text}, {int8}, {bool})", "{bpchar}::text", "{varchar}::text", "{int8}::text", "{@numeric}::text", "{@float8}::text", "{date}::text", "{uuid}::text",
			"({@jsonb} ->> {'a'|'b'|0})", "({@jsonb}::json ->> {'a'|'b'|0})", "jsonb_typeof({jsonb})", "{@jsonb}::text", "json_build_array({@jsonb}, {date})::text",
			"({text[]})[{int4}]", "ROW({int4}, {text}, {bool})::text", "format('%s %L', {int4}, {text})",
			"{mood}::text", "{host|abbrev}({inet})", "array_to_string({text[]}, ',')",
		}},
	{name: "varchar", column: "v", stored: "varchar(8)", family: "string", weight: 2, common: list("a|b|ab|abc|"), edges: list("a |ééééé|12345678"), forms: []string{
		"{text}::varchar(2)", "{text}::varchar",
	}},
	{name: "bpchar", column: "c", stored: "char(3)", family: "string", weight: 1, blurred: true, common: list("a  |b  |ab |abc"), edges: list("   |é  | a "), forms: []string{
		"{text}::char(3)",
	}},
	{name: "bytea", column: "y", family: "bytea", weight: 1, common: list(`\x|\x00|\x61|\x6162`), edges: list(`\xff|\x0000|\x000102030405060708090a0b0c0d0e`), forms: []string{
		"({bytea} || {bytea})",
	}},
	{name: "date", column: "d", family: "instant", weight: 3, common: list("2020-01-01|2020-01-02|2020-02-29|2021-12-31|1999-12-31"), edges: list("0001-01-01|9999-12-31|1970-01-01|0044-03-15 BC"), forms: []string{
		"({date} {+|-} {int4} % 400)", "{timestamp}::date",
	}},
	{name: "time", column: "t", family: "time", weight: 1, common: list("00:00:00|12:00:00|08:30:15.5"), edges: list("24:00:00|23:59:59.999999"), forms: []string{
		"({time} + {interval})", "{timestamp}::time",
	}},
	{name: "timestamp", column: "ts", family: "instant", weight: 2, common: list("2020-01-01 00:00:00|2020-01-01 12:00:00|2020-01-02 00:00:00|2020-02-29 23:59:59.999999"),
		edges: list("0001-01-01 00:00:00|1969-12-31 23:59:59.5|9999-12-31 00:00:00"), forms: []string{
			"({timestamp} {+|-} {=interval})", "({date} + {=interval})", "({date} + {time})", "date_trunc({'day'|'month'|'year'}, {timestamp})", "{date}::timestamp", "{timestamptz}::timestamp",
		}},
	{name: "timestamptz", column: "tz", family: "instant", weight: 1, common: list("2020-01-01 00:00:00+00|2020-01-01 14:00:00+02|2020-01-02 00:00:00+00"), edges: list("infinity|-infinity|1900-01-01 00:00:00+00"), forms: []string{
		"({timestamptz} + {=interval})", "{timestamp}::timestamptz",
	}},
	{name: "interval", column: "iv", family: "interval", weight: 1, blurred: true, common: list("0|1 day|24:00:00|1 mon|30 days|01:30:00"), edges: list("-1 day|1 year -1 day|00:00:00.000001"), forms: []string{
		"({interval} {+|-} {interval})", "(- {interval})", "({time} - {time})", "({@interval} * 2)",
	}},
	{name: "uuid", column: "u", family: "uuid", weight: 1, common: list("00000000-0000-0000-0000-000000000001|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|00000001-0000-0000-0000-000000000000"),
		edges: list("ffffffff-ffff-ffff-ffff-ffffffffffff|00000000-0000-0000-0000-000000000000")},
	// A table's columns must all be comparable, so json occurs only inside these forms.
	{name: "jsonb", column: "j", family: "jsonb", weight: 2, blurred: true,
		common: list(`{"a": 1}|{"a": 1.0, "b": [1, "a", null]}|{"ab": {"a": "b"}, "b": true}|[1, 2, [3]]|["a", {"a": 2}]|"a"|1|2.5|null`),
		edges:  list(`[]|{}|false|-0.0|1e30|"é\n"|{"": {"": [[]]}}|[1.00, "a long string past the inline size"]`), forms: []string{
			"({jsonb} -> {'a'|'b'|'ab'|0|-1|2})", "({jsonb} -> {text})", "({jsonb} #> ARRAY[{text}, {'a'|'0'|'-1'}])", "({jsonb})[{'a'|'b'|1|-1}]",
			"({@jsonb} || {@jsonb})", "to_jsonb({int8})", "to_jsonb({text})", "to_jsonb({timestamp})", "to_jsonb({@numeric})", "jsonb_strip_nulls({jsonb})",
			"jsonb_build_object('a', {jsonb}, 'b', {int4})", "jsonb_build_array({text}, {jsonb}, {bool})", "({jsonb}::json -> {'a'|'b'|0|-1})::jsonb",
			"json_build_object('b', {text}, 'a', {jsonb}::json)::jsonb", "JSON_ARRAY({int4}, {jsonb})",
			"jsonb_path_query_array({jsonb}, {'$.*'|'$[*]'|'$.**'|'$.a + 1'|'strict $.b[last]'|'$[*] ? (@ > 1)'|'$.size()'}, jsonb_build_object(), true)",
			"!({jsonb} - {'a'|0|-1})", "!({jsonb} #- ARRAY[{text}])", "!{jsonb_set|jsonb_insert}({jsonb}, ARRAY[{'a'|'b'|'0'|'-1'|'9'}], {jsonb})", "!{text}::jsonb",
		}},
	{name: "timetz", column: "tt", family: "timetz", weight: 1, common: list("00:00:00+00|12:00:00+00|14:00:00+02|08:30:15.5-08"), edges: list("24:00:00-15:59|00:00:00+15:59|23:59:59.999999+05:30"), forms: []string{
		"({timetz} {+|-} {=interval})", "{time}::timetz", "{timestamptz}::timetz", "({timetz} AT TIME ZONE {'UTC'|'UTC+3'})",
	}},
	{name: "inet", column: "ip", family: "inet", weight: 1, common: list("10.0.0.1|10.0.0.1/8|10.0.0.0/8|10.1.0.0/16|192.168.1.5/24|::1"), edges: list("0.0.0.0/0|255.255.255.255|2001:db8::1/32|::ffff:1.2.3.4"), forms: []string{
		"{broadcast|netmask|hostmask|~}({inet})", "network({inet})::inet", "set_masklen({inet}, {0|8|23})", "!({inet} + {int4})",
	}},
	{name: "mood", column: "e", family: "mood", weight: 2, common: list("sad|fine|happy|calm"), edges: list("grim|a label past the inline size"), forms: []string{
		"{enum_first|enum_last}({mood})", "{mood}::text::mood", "(enum_range(NULL::mood))[{int4}]",
	}},
	{name: "int4[]", column: "ia", family: "int4[]", weight: 2, common: list("{}|{1}|{1,2}|{2,1}|{1,2,3,4,5}|{1,NULL}"), edges: list("{NULL}|[0:1]={1,2}|{2147483647,-2147483648}"), forms: []string{
		"ARRAY[{int4}, {int4}]", "({int4[]} || {int4})", "({int4[]} || {int4[]})", "array_remove({int4[]}, {int4})", "array_replace({int4[]}, {int4}, {int4})",
		"({int4[]})[{1|2}:{1|3}]", "array_positions({int4[]}, {int4})",
	}},
	{name: "text[]", column: "sa", family: "text[]", weight: 1, common: list("{}|{a}|{a,b}|{ab}|{b,NULL,a long string past the inline size}"), edges: list("{NULL}|{é,日本語}"), forms: []string{
		"ARRAY[{text}]", "array_prepend({text}, {text[]})", "string_to_array({text}, {'a'|' '|NULL})", "{int4[]}::text[]", "enum_range({mood}, {mood})::text[]",
	}},
}

// enumSteps define mood. Labels are added and renamed, so that their order is not that of their creation.
var enumSteps = []Step{
	{SQL: "CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy')"},
	{SQL: "ALTER TYPE mood ADD VALUE 'calm' AFTER 'ok'"},
	{SQL: "ALTER TYPE mood ADD VALUE 'grim' BEFORE 'sad'"},
	{SQL: "ALTER TYPE mood ADD VALUE 'a label past the inline size' BEFORE 'calm'"},
	{SQL: "ALTER TYPE mood RENAME VALUE 'ok' TO 'fine'"},
}

// genericForms give any type, T. U is some other type, and V one that compares with U.
var genericForms = []string{
	"coalesce({T}, {T})", "coalesce({T}, {=T})", "nullif({T}, {T})", "{greatest|least}({T}, {T})",
	"(CASE WHEN {bool} THEN {T} END)", "(CASE WHEN {bool} THEN {T} ELSE {T} END)",
	"(CASE WHEN {bool} THEN {=T} WHEN {bool} THEN {T} ELSE {=T} END)", "(CASE {U} WHEN {V} THEN {T} WHEN {=U} THEN {T} END)",
}

const comparisons = "{=|=|=|<>|<|<=|>|>=}"

// testForms are conditions on values of any type.
var testForms = []string{
	"({U} " + comparisons + " {V})", "({U} " + comparisons + " {U})", "({U} " + comparisons + " {=U})", "({U} " + comparisons + " {=V})", "({=V} " + comparisons + " {U})",
	"({int4} " + comparisons + " {'1'|'2'|2.0|2.5|3000000000})", "({text} " + comparisons + " {'a'|'ab'|''})", "({date} " + comparisons + " {'2020-01-02'|'2020-02-29'})",
	"({U} IS {NULL|NOT NULL})", "({U} IS {DISTINCT|NOT DISTINCT} FROM {V})", "({U} {BETWEEN|NOT BETWEEN|BETWEEN SYMMETRIC} {=U} AND {V})",
	"({U} {IN|NOT IN} ({=U}, {=U}, {=V}))", "({U} {IN|NOT IN} ({U}, {=U}))", "({U} = {=U} OR {1} = {=U})",
	"(({U}, {int4}) " + comparisons + " ({V}, {int4}))", "(({U}, {int4}) {IN|NOT IN} (({=U}, {=int4}), ({=U}, {int4})))",
	"(ROW({U}, {int4}) IS {NULL|NOT NULL})", "(({U}, {text}) IS {DISTINCT|NOT DISTINCT} FROM ({V}, {text}))",
	"({int8} {= ANY|<> ALL|<= ALL} (ARRAY[{int4}, {=int8}]))",
}

var logicForms = []string{
	"({bool} AND {bool})", "({bool} OR {bool})", "({bool} OR {bool})", "(NOT {bool})", "(({bool} AND {bool}) OR ({1} AND {bool}))",
	"(({bool} AND {bool}) OR ({bool} AND {bool}))",
}

// aggregateForms lists calls by result type.
var aggregateForms = map[string][]string{
	"bool": {"{bool_and|bool_or}({bool})"},
	"int8": {"count(*)", "count(*)", "count({U})", "count(DISTINCT {U})", "sum({|DISTINCT }{int4})", "sum({int2})",
		"{rank|dense_rank}({=U}) WITHIN GROUP (ORDER BY {U}{| DESC| NULLS FIRST})", "{rank|dense_rank}({=U}, {=int4}) WITHIN GROUP (ORDER BY {U} DESC, {int4})"},
	"float8":   {"percentile_cont({0|0.25|0.5|0.9|1}) WITHIN GROUP (ORDER BY {int4}{| DESC})", "{percent_rank|cume_dist}({=U}) WITHIN GROUP (ORDER BY {U}{| DESC})"},
	"numeric":  {"sum({|DISTINCT }{numeric})", "sum({int8})", "avg({|DISTINCT }{int4})", "avg({int8})", "avg({@decimal})"},
	"decimal":  {"sum({|DISTINCT }{decimal})"},
	"interval": {"sum({interval})"},
	"jsonb":    {"{jsonb_agg|jsonb_agg_strict}({int2} ORDER BY {1})", "json_agg(DISTINCT {text} ORDER BY {1})::jsonb"},
	"int4[]":   {"(array_agg({|DISTINCT }{int4} ORDER BY {1} {ASC|DESC}))[:5]"},
	"text": {"string_agg(left({text}, 3), ',' ORDER BY {1} {ASC|DESC})", "string_agg(DISTINCT {text}, '' ORDER BY {1})",
		"string_agg(left({text}, 1), '' ORDER BY {U} {DESC|NULLS FIRST}, {1})"},
}

// orderedSetForms give any type.
var orderedSetForms = []string{"percentile_disc({0|0.3|0.5|1}) WITHIN GROUP (ORDER BY {T}{| DESC})", "mode() WITHIN GROUP (ORDER BY {T}{| DESC})"}

// roundedAggregates depend on the order of their input in the last digits, so nothing is computed from them.
var roundedAggregates = []string{"{sum|avg}({@float8})", "avg({@float4})"}

// withoutExtremes are the types that have no min and max.
var withoutExtremes = []string{"bool", "bytea", "uuid", "jsonb"}

func typeNamed(name string) *sqlType {
	return sqlTypes[slices.IndexFunc(sqlTypes, func(t *sqlType) bool { return t.name == name })]
}

var boolType, intType = typeNamed("bool"), typeNamed("int4")

func quoted(value string) string { return "'" + strings.ReplaceAll(value, "'", "''") + "'" }
