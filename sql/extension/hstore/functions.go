package hstore

import (
	"cmp"
	"slices"

	"pimento/sql/extension"
	"pimento/sql/function"
	"pimento/sql/json"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Subscript is h[key], and Assign is h with its third argument as h[key].
var (
	Subscript = function.Internal(declare("hstore subscript", types.Text, (*work).fetch, Type, types.Text))
	Assign    = function.Internal(takingNulls(declare("hstore assignment", Type, (*work).assign, Type, types.Text, types.Text)))
)

func init() {
	text, list := types.Text, types.Text.Array
	exist := function.Pure2("exist", Type, text, types.Bool, func(data, key []byte) (bool, error) {
		_, found := lookUp(data, key)
		return found, nil
	})
	defined := function.Pure2("defined", Type, text, types.Bool, func(data, key []byte) (bool, error) {
		p, _ := lookUp(data, key)
		return !p.isNull, nil
	})
	single := takingNulls(declare("hstore", Type, (*work).fromPair, text, text))
	fromArray := declare("hstore", Type, (*work).fromArray, list)
	asJSON, asJSONB := toJSON("hstore_to_json", types.JSON, false), toJSON("hstore_to_jsonb", types.JSONB, false)
	member := types.RecordOf([]types.Field{{Name: "key", Type: text, Mod: types.NoMod}, {Name: "value", Type: text, Mod: types.NoMod}})
	defs := []*function.Def{
		Subscript.Alias("fetchval").As("->"),
		declare("slice_array", list, (*work).fetchAll, Type, list).As("->"),
		declare("slice", Type, filterKeys(true), Type, list),
		exist.Alias("isexists"), exist.As("?"), defined.Alias("isdefined"), defined,
		declare("exists_any", types.Bool, testKeys(true), Type, list).As("?|"),
		declare("exists_all", types.Bool, testKeys(false), Type, list).As("?&"),
		declare("delete", Type, (*work).deleteKey, Type, text).As("-"),
		declare("delete", Type, filterKeys(false), Type, list).As("-"),
		declare("delete", Type, (*work).deletePairs, Type, Type).As("-"),
		declare("hs_concat", Type, (*work).concatenate, Type, Type).As("||"),
		declare("hs_contains", types.Bool, containing(0, 1), Type, Type).As("@>"),
		declare("hs_contained", types.Bool, containing(1, 0), Type, Type).As("<@"),
		single.Alias("tconvert"), single, fromArray,
		takingNulls(declare("hstore", Type, (*work).fromArrays, list, list)),
		takingNulls(declare("hstore", Type, (*work).fromRecord, types.Record)),
		takingNulls(declare("populate_record", types.AnyElement, (*work).populate, types.AnyElement, Type)).As("#="),
		asJSON, asJSONB, toJSON("hstore_to_json_loose", types.JSON, true), toJSON("hstore_to_jsonb_loose", types.JSONB, true),
		asArray("hstore_to_array", pushBoth, false).As("%%"), asArray("hstore_to_matrix", pushBoth, true).As("%#"),
		asArray("akeys", pushKey, false), asArray("avals", pair.pushValue, false),
		asSet("skeys", text, pushKey), asSet("svals", text, pair.pushValue), asSet("each", member, nil).WithArgNames("hs"),
		function.Pure2("hstore_cmp", Type, Type, types.Int4, func(a, b []byte) (int32, error) {
			return int32(slices.Compare(appendSortForm(nil, a), appendSortForm(nil, b))), nil
		}),
	}
	for _, c := range function.ComparisonSuffixes {
		symbol := c.Comparison.String()
		if c.Comparison != function.Equal && c.Comparison != function.NotEqual {
			symbol = "#" + symbol + "#"
		}
		defs = append(defs, extension.Comparison("hstore_"+c.Suffix, symbol, Type, c.Comparison))
	}
	e := &extension.Extension{Name: "hstore", Versions: []string{"1.4", "1.5", "1.6", "1.7", "1.8"},
		Comment: "data type for storing sets of (key, value) pairs", Type: Type, Functions: defs,
		OperatorClasses: []extension.OperatorClass{
			{Name: "btree_hstore_ops", Method: "btree", Input: Type, Default: true},
			{Name: "hash_hstore_ops", Method: "hash", Input: Type, Default: true},
			{Name: "gist_hstore_ops", Method: "gist", Input: Type, Default: true},
			{Name: "gin_hstore_ops", Method: "gin", Input: Type, Default: true},
		},
		Unbuilt: []string{"hstore_hash", "hstore_hash_extended", "hstore_version_diag", "hstore_in", "hstore_out", "hstore_recv", "hstore_send",
			"hstore_subscript_handler", "gin_consistent_hstore", "gin_extract_hstore", "gin_extract_hstore_query", "ghstore_compress",
			"ghstore_consistent", "ghstore_decompress", "ghstore_in", "ghstore_options", "ghstore_out", "ghstore_penalty",
			"ghstore_picksplit", "ghstore_same", "ghstore_union"}}
	for _, def := range []*function.Def{fromArray, asJSON, asJSONB} {
		e.Casts = append(e.Casts, function.Cast{From: def.Args[0], To: def.Result, Context: function.Explicit, Func: def})
	}
	extension.Register(e)
}

// work is one row of a call, with memory that all its rows share.
type work struct {
	*function.Call
	row int
	// result starts each row empty.
	result, other pairList
	arrays        [2]types.ArrayValue
	strings       vector.Vector
	fields        []*vector.Vector
	text          []byte
	builder       json.Builder
}

func (w *work) arg(i int) []byte { return w.Args[i].Bytes(w.row) }

func (w *work) isNull(i int) bool { return w.Args[i].IsNull(w.row) }

func (w *work) array(i int) *types.ArrayValue {
	w.arrays[i].Decode(types.Text.Array, w.arg(i))
	return &w.arrays[i]
}

func (w *work) pushNull() error {
	w.Out.PushNull()
	return nil
}

func declare(name string, result *types.Type, push func(*work) error, args ...*types.Type) *function.Def {
	return function.Strict(name, function.Immutable, args, result, function.EachRow(func(c *function.Call, row int) error {
		w := function.State[work](c)
		w.Call, w.row, w.result.pairs = c, row, w.result.pairs[:0]
		return cmp.Or(push(w), c.CheckCancelled(row))
	}))
}

func takingNulls(def *function.Def) *function.Def {
	def.Strict = false
	return def
}

func (w *work) fetch() error {
	p, _ := lookUp(w.arg(0), w.arg(1))
	p.pushValue(w.Out)
	return nil
}

func (w *work) fetchAll() error {
	pairs, keys := w.other.load(w.arg(0)), w.array(1)
	w.strings.Reset(vector.Bytes)
	for i := range keys.Elements.Len() {
		p := pair{isNull: true}
		if !keys.Elements.IsNull(i) {
			p, _ = pairs.search(keys.Elements.Bytes(i))
		}
		p.pushValue(&w.strings)
	}
	return w.pushStrings(keys.Dims...)
}

func (w *work) pushStrings(dims ...types.Dimension) error {
	w.text = types.AppendArray(w.text[:0], dims, &w.strings, 0, w.strings.Len())
	w.Out.PushBytes(w.text)
	return nil
}

func (w *work) assign() error {
	if w.isNull(1) {
		return pgerror.New(pgerror.NullValueNotAllowed, "hstore subscript in assignment must not be null")
	}
	if w.result.add(pairAt(w.arg(1), w.Args[2], w.row)); w.isNull(0) {
		return w.result.push(w.Out)
	}
	return w.keep(func(pair) bool { return true })
}

// keep adds some pairs of the first argument to the result, and pushes it.
func (w *work) keep(wanted func(pair) bool) error {
	for p := range pairsOf(w.arg(0)) {
		if wanted(p) {
			w.result.add(p)
		}
	}
	return w.result.push(w.Out)
}

func (w *work) concatenate() error {
	w.result.load(w.arg(1))
	return w.keep(func(pair) bool { return true })
}

func (w *work) deleteKey() error {
	return w.keep(func(p pair) bool { return compareKeys(p.key, w.arg(1)) != 0 })
}

func (w *work) deletePairs() error {
	w.other.load(w.arg(1))
	return w.keep(func(p pair) bool { return !w.other.has(p) })
}

func (l *pairList) has(p pair) bool {
	q, found := l.search(p.key)
	return found && p.equals(q)
}

// listedKeys returns the elements of the second argument that are not NULL.
func (w *work) listedKeys() *pairList {
	keys := &w.array(1).Elements
	w.other.pairs = w.other.pairs[:0]
	for i := range keys.Len() {
		if !keys.IsNull(i) {
			w.other.add(pair{key: keys.Bytes(i)})
		}
	}
	w.other.sort()
	return &w.other
}

func filterKeys(keepsListed bool) func(*work) error {
	return func(w *work) error {
		keys := w.listedKeys()
		return w.keep(func(p pair) bool {
			_, listed := keys.search(p.key)
			return listed == keepsListed
		})
	}
}

func testKeys(anyWillDo bool) func(*work) error {
	return func(w *work) error {
		w.result.load(w.arg(0))
		decided := slices.ContainsFunc(w.listedKeys().pairs, func(p pair) bool {
			_, found := w.result.search(p.key)
			return found == anyWillDo
		})
		vector.Push(w.Out, decided == anyWillDo)
		return nil
	}
}

func containing(whole, part int) func(*work) error {
	return func(w *work) error {
		w.other.load(w.arg(whole))
		vector.Push(w.Out, !slices.ContainsFunc(w.result.load(w.arg(part)).pairs, func(p pair) bool { return !w.other.has(p) }))
		return nil
	}
}

func toJSON(name string, format *types.Type, loose bool) *function.Def {
	return declare(name, format, func(w *work) (err error) {
		w.text = AppendJSON(w.text[:0], w.arg(0), loose)
		value := w.text
		if format == types.JSONB {
			value, err = w.builder.FromText(value)
		}
		if err == nil {
			w.Out.PushBytes(value)
		}
		return err
	}, Type)
}

func pushKey(p pair, out *vector.Vector) { out.PushBytes(p.key) }

func pushBoth(p pair, out *vector.Vector) {
	out.PushBytes(p.key)
	p.pushValue(out)
}

func asArray(name string, push func(pair, *vector.Vector), isMatrix bool) *function.Def {
	return declare(name, types.Text.Array, func(w *work) error {
		w.strings.Reset(vector.Bytes)
		for p := range pairsOf(w.arg(0)) {
			push(p, &w.strings)
		}
		length := int32(w.strings.Len())
		if isMatrix {
			return w.pushStrings(types.Dimension{Length: length / 2, Lower: 1}, types.Dimension{Length: 2, Lower: 1})
		}
		return w.pushStrings(types.Dimension{Length: length, Lower: 1})
	}, Type)
}

// asSet lists the pairs by the string that push picks or, if it is nil, as records of both.
func asSet(name string, result *types.Type, push func(pair, *vector.Vector)) *function.Def {
	type state struct {
		function.Rows
		fields [2]vector.Vector
		record []byte
	}
	return &function.Def{Name: name, Args: function.Args(Type), Result: result, Strict: true,
		NewSeries: func(c *function.Call, args []vector.Value) (function.Series, error) {
			s := function.State[state](c)
			out, key, value := s.Restart(vector.Bytes), &s.fields[0], &s.fields[1]
			for p := range pairsOf(args[0].Data) {
				if push != nil {
					push(p, out)
					continue
				}
				key.Reset(vector.Bytes)
				value.Reset(vector.Bytes)
				pushKey(p, key)
				p.pushValue(value)
				s.record = types.AppendRecord(s.record[:0], []*vector.Vector{key, value}, 0)
				out.PushBytes(s.record)
			}
			return s, nil
		}}
}
