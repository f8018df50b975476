package jsonfn

import (
	"bytes"

	"pimento/sql/function"
	"pimento/sql/json"
	"pimento/sql/jsonpath"
	"pimento/sql/jsonpath/pathexec"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	exists, match := deciding((*pathexec.Executor).Exists), deciding((*pathexec.Executor).Match)
	function.Register(
		define("jsonb_path_exists_opr", types.Bool, searching(exists, false), jsonb, types.JSONPath).As("@?"),
		define("jsonb_path_match_opr", types.Bool, searching(match, false), jsonb, types.JSONPath).As("@@"))
	for _, useZone := range []bool{false, true} {
		for _, d := range []*function.Def{
			{Name: "jsonb_path_exists", Result: types.Bool, Kernel: searching(exists, useZone)},
			{Name: "jsonb_path_match", Result: types.Bool, Kernel: searching(match, useZone)},
			{Name: "jsonb_path_query_array", Result: jsonb, Kernel: searching(pushAllFound, useZone)},
			{Name: "jsonb_path_query_first", Result: jsonb, Kernel: searching(pushFirstFound, useZone)},
			{Name: "jsonb_path_query", Result: jsonb, NewSeries: listing(useZone)},
		} {
			d.Args, d.ArgNames = function.Args(jsonb, types.JSONPath, jsonb, types.Bool), []string{"target", "path", "vars", "silent"}
			d.Strict, d.Defaults = true, []vector.Value{{Kind: vector.Bytes, Data: json.EmptyObject}, vector.BoolValue(false)}
			if useZone {
				d.Name, d.Volatility = d.Name+"_tz", function.Stable
			}
			function.Register(d)
		}
	}
}

// search is the state of a function that runs a path. It parses the path again only when that changes.
type search struct {
	pathexec.Executor
	source  []byte
	builder json.Builder
	// pending is what a series has yet to give.
	pending []json.Value
}

func (s *search) prepare(env *types.Env, path []byte, useZone bool) error {
	if s.Path != nil && bytes.Equal(path, s.source) {
		s.Env = env
		return nil
	}
	parsed, err := jsonpath.Parse(string(path))
	if err == nil {
		s.Executor, s.source = pathexec.Executor{Env: env, Path: parsed, UseZone: useZone, Silent: true}, append(s.source[:0], path...)
	}
	return err
}

// answer pushes a function's result for one document.
type answer func(s *search, target json.Value, out *vector.Vector) error

// searching makes a kernel. An operator has no variables, and is silent.
func searching(push answer, useZone bool) function.Kernel {
	return eachRow(func(s *search, c *function.Call, row int) error {
		if err := s.prepare(c.Env, c.Args[1].Bytes(row), useZone); err != nil {
			return err
		}
		if len(c.Args) > 2 {
			s.Variables, s.Silent = document(c, 2, row), function.Arg[bool](c, 3, row)
		}
		return push(s, document(c, 0, row), c.Out)
	})
}

func deciding(decide func(*pathexec.Executor, json.Value) (pathexec.Truth, error)) answer {
	return func(s *search, target json.Value, out *vector.Vector) error {
		truth, err := decide(&s.Executor, target)
		if truth == pathexec.Unknown {
			out.PushNull()
		} else {
			vector.Push(out, truth == pathexec.True)
		}
		return err
	}
}

func pushFirstFound(s *search, target json.Value, out *vector.Vector) error {
	found, err := s.Query(target)
	if len(found) == 0 {
		out.PushNull()
	} else {
		out.PushBytes(found[0])
	}
	return err
}

func pushAllFound(s *search, target json.Value, out *vector.Vector) error {
	found, err := s.Query(target)
	if err != nil {
		return err
	}
	s.builder.Reset()
	s.builder.Begin(json.Array)
	for _, value := range found {
		s.builder.Value(value)
	}
	s.builder.End()
	array, err := s.builder.Finish()
	out.PushBytes(array)
	return err
}

func listing(useZone bool) func(*function.Call, []vector.Value) (function.Series, error) {
	return func(c *function.Call, args []vector.Value) (function.Series, error) {
		s := function.State[search](c)
		err := s.prepare(c.Env, args[1].Data, useZone)
		if err == nil {
			s.Variables, s.Silent = args[2].Data, vector.As[bool](args[3])
			s.pending, err = s.Query(args[0].Data)
		}
		return s, err
	}
}

func (s *search) Next(out *vector.Vector, limit int) error {
	for ; limit > 0 && len(s.pending) > 0; limit-- {
		out.PushBytes(s.pending[0])
		s.pending = s.pending[1:]
	}
	return nil
}
