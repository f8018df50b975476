package searchfn

import (
	"strings"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/textsearch"
	"pimento/sql/types"
)

// conversion makes a stored form from a value of prose.
type conversion func(r *textsearch.Reader, env *types.Env, value []byte) ([]byte, error)

func init() {
	declareConversion("to_tsvector", types.Text, document, toDocument)
	declareConversion("to_tsquery", types.Text, query, toQuery((*textsearch.Reader).Query))
	declareConversion("plainto_tsquery", types.Text, query, toQuery((*textsearch.Reader).PlainQuery))
	declareConversion("phraseto_tsquery", types.Text, query, toQuery((*textsearch.Reader).PhraseQuery))
	declareConversion("websearch_to_tsquery", types.Text, query, toQuery((*textsearch.Reader).WebQuery))
	function.Register(
		function.Strict("get_current_ts_config", function.Stable, nil, types.Regconfig, function.PerRow(func(c *function.Call, _ int) (int64, error) {
			return defaultConfiguration(c.Env)
		})),
		function.Strict2("ts_match_tq", function.Stable, types.Text, query, types.Bool, textMatches).As("@@"),
		function.Strict2("ts_match_tt", function.Stable, types.Text, types.Text, types.Bool, func(env *types.Env, text, words []byte) (bool, error) {
			q, err := convertByDefault(env, toQuery((*textsearch.Reader).PlainQuery), words)
			if err != nil {
				return false, err
			}
			return textMatches(env, text, q)
		}).As("@@"))
}

// declareConversion declares a function with a configuration as its first argument, and one without.
func declareConversion(name string, from, to *types.Type, f conversion) {
	function.Register(
		function.Strict2(name, function.Immutable, types.Regconfig, from, to, func(env *types.Env, oid int64, value []byte) ([]byte, error) {
			return convert(env, oid, f, value)
		}),
		function.Strict1(name, function.Stable, from, to, func(env *types.Env, value []byte) ([]byte, error) { return convertByDefault(env, f, value) }))
}

func defaultConfiguration(env *types.Env) (int64, error) {
	const setting = "default_text_search_config"
	if env.Session == nil {
		return 0, pgerror.Unsupported("reading %s outside a session", setting)
	}
	name, err := env.Session.Setting(setting)
	if err != nil {
		return 0, err
	}
	for _, c := range textsearch.Configurations {
		if c.Name == strings.TrimPrefix(name, "pg_catalog.") {
			return int64(c.OID), nil
		}
	}
	oid, err := env.Session.ObjectID(types.SearchConfigurations, name)
	return int64(oid), err
}

func convertByDefault(env *types.Env, f conversion, value []byte) ([]byte, error) {
	oid, err := defaultConfiguration(env)
	if err != nil {
		return nil, err
	}
	return convert(env, oid, f, value)
}

func convert(env *types.Env, oid int64, f conversion, value []byte) ([]byte, error) {
	for _, c := range textsearch.Configurations {
		if int64(c.OID) == oid {
			r := textsearch.Reader{Configuration: c, Context: env.Context}
			data, err := f(&r, env, value)
			for range r.TooLong {
				notify(env, pgerror.Notice(pgerror.ProgramLimitExceeded, "word is too long to be indexed").
					WithDetail("Words longer than %d characters are ignored.", textsearch.MaxLexemeBytes+1))
			}
			return data, err
		}
	}
	return nil, pgerror.New(pgerror.UndefinedObject, "text search configuration with OID %d does not exist", oid)
}

func notify(env *types.Env, notice *pgerror.Error) {
	if env.Session != nil {
		env.Session.Notify(notice)
	}
}

func toDocument(r *textsearch.Reader, _ *types.Env, text []byte) ([]byte, error) {
	if err := r.Read(string(text)); err != nil {
		return nil, err
	}
	return r.Document().Encode()
}

func toQuery(parse func(*textsearch.Reader, string) (*textsearch.Query, error)) conversion {
	return func(r *textsearch.Reader, env *types.Env, text []byte) ([]byte, error) {
		q, err := parse(r, string(text))
		switch {
		case err != nil:
			return nil, err
		case len(text) == 0:
			notify(env, pgerror.Notice(pgerror.SuccessfulCompletion, `text-search query doesn't contain lexemes: ""`))
		case q == nil:
			notify(env, pgerror.Notice(pgerror.SuccessfulCompletion, "text-search query contains only stop words or doesn't contain lexemes, ignored"))
		}
		return q.Encode()
	}
}

func textMatches(env *types.Env, text, q []byte) (bool, error) {
	d, err := convertByDefault(env, toDocument, text)
	if err != nil {
		return false, err
	}
	return matches(d, q)
}
