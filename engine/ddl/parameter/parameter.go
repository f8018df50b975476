// Package parameter checks the storage parameters of tables and indexes.
// They are hints: the catalogs show them, and nothing else reads them.
package parameter

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// Option is an entry of WITH, SET or RESET.
type Option struct{ Namespace, Name, Value string }

func (o Option) key() string {
	if o.Namespace == "" {
		return o.Name
	}
	return o.Namespace + "." + o.Name
}

// Kind is a set of the kinds of relation that take a parameter.
type Kind uint16

// An index's kind is its access method.
const (
	Table Kind = 1 << iota
	BTree
	Hash
	GIN
	GiST
	SPGiST
	BRIN
	// These are kinds of operator class.
	Signature
	Bloom
	MinMaxMulti
	// Column has the options of ALTER COLUMN ... SET.
	Column
	// MaterializedView has the one parameter that is not a hint.
	MaterializedView
	toast
)

type definition struct {
	kinds Kind
	check func(Option) error
}

var definitions = map[string]definition{
	"fillfactor":                            {Table | BTree | Hash | GiST | SPGiST, integer(10, 100)},
	"incremental":                           {MaterializedView, boolean},
	"fastupdate":                            {GIN, boolean},
	"gin_pending_list_limit":                {GIN, integer(64, math.MaxInt32)},
	"buffering":                             {GiST, booleanOrAuto},
	"pages_per_range":                       {BRIN, integer(1, 131_072)},
	"autosummarize":                         {BRIN, boolean},
	"siglen":                                {Signature, integer(1, 2024)},
	"n_distinct_per_range":                  {Bloom, between(-1, math.MaxInt32)},
	"false_positive_rate":                   {Bloom, between(0.0001, 0.25)},
	"values_per_range":                      {MinMaxMulti, integer(8, 256)},
	"n_distinct":                            {Column, between(-1, math.MaxFloat64)},
	"n_distinct_inherited":                  {Column, between(-1, math.MaxFloat64)},
	"deduplicate_items":                     {BTree, boolean},
	"vacuum_cleanup_index_scale_factor":     {BTree, fraction(1e10)},
	"parallel_workers":                      {Table, integer(0, 1024)},
	"toast_tuple_target":                    {Table, integer(128, 8160)},
	"user_catalog_table":                    {Table, boolean},
	"autovacuum_analyze_threshold":          {Table, integer(0, math.MaxInt32)},
	"autovacuum_analyze_scale_factor":       {Table, fraction(100)},
	"autovacuum_enabled":                    {Table | toast, boolean},
	"autovacuum_vacuum_threshold":           {Table | toast, integer(0, math.MaxInt32)},
	"autovacuum_vacuum_scale_factor":        {Table | toast, fraction(100)},
	"autovacuum_vacuum_insert_threshold":    {Table | toast, integer(-1, math.MaxInt32)},
	"autovacuum_vacuum_insert_scale_factor": {Table | toast, fraction(100)},
	"autovacuum_vacuum_cost_delay":          {Table | toast, fraction(100)},
	"autovacuum_vacuum_cost_limit":          {Table | toast, integer(1, 10_000)},
	"autovacuum_freeze_min_age":             {Table | toast, integer(0, 1e9)},
	"autovacuum_freeze_max_age":             {Table | toast, integer(100_000, 2e9)},
	"autovacuum_freeze_table_age":           {Table | toast, integer(0, 2e9)},
	"autovacuum_multixact_freeze_min_age":   {Table | toast, integer(0, 1e9)},
	"autovacuum_multixact_freeze_max_age":   {Table | toast, integer(10_000, 2e9)},
	"autovacuum_multixact_freeze_table_age": {Table | toast, integer(0, 2e9)},
	"log_autovacuum_min_duration":           {Table | toast, integer(-1, math.MaxInt32)},
	"vacuum_index_cleanup":                  {Table | toast, booleanOrAuto},
	"vacuum_truncate":                       {Table | toast, boolean},
}

// Set returns a list of name=value pairs with the options added at its end.
func Set(held []string, kind Kind, options []Option) ([]string, error) {
	held = Reset(held, options)
	for i, option := range options {
		if kind == Table && option.key() == "oids" {
			if with, ok := types.ParseBool(option.Value); with || !ok {
				return nil, pgerror.New(pgerror.FeatureNotSupported, "tables declared WITH OIDS are not supported")
			}
			continue
		}
		owner, known := kind, definitions[option.Name]
		if kind == Table && option.Namespace == "toast" {
			owner = toast
		} else if option.Namespace != "" {
			return nil, invalid(`unrecognized parameter namespace "%s"`, option.Namespace)
		}
		if known.kinds&owner == 0 {
			return nil, invalid(`unrecognized parameter "%s"`, option.Name)
		} else if slices.ContainsFunc(options[:i], func(earlier Option) bool { return earlier.key() == option.key() }) {
			return nil, invalid(`parameter "%s" specified more than once`, option.Name)
		} else if err := known.check(option); err != nil {
			return nil, err
		}
		held = append(held, option.key()+"="+option.Value)
	}
	return held, nil
}

// Reset returns a list of name=value pairs without the options.
func Reset(held []string, options []Option) []string {
	return slices.DeleteFunc(slices.Clone(held), func(pair string) bool {
		return slices.ContainsFunc(options, func(option Option) bool { return strings.HasPrefix(pair, option.key()+"=") })
	})
}

func invalid(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.InvalidParameterValue, format, args...)
}

func (o Option) malformed(kind string) *pgerror.Error {
	return invalid(`invalid value for %s option "%s": %s`, kind, o.Name, o.Value)
}

func (o Option) outOfBounds() *pgerror.Error {
	return invalid(`value %s out of bounds for option "%s"`, o.Value, o.Name)
}

func boolean(o Option) error {
	if _, ok := types.ParseBool(o.Value); !ok {
		return o.malformed("boolean")
	}
	return nil
}

func booleanOrAuto(o Option) error {
	if !slices.Contains([]string{"auto", "on", "off", "true", "false", "yes", "no", "1", "0"}, strings.ToLower(o.Value)) {
		return o.malformed("enum").WithDetail(`Valid values are "on", "off", and "auto".`)
	}
	return nil
}

func integer(least, most float64) func(Option) error {
	return func(o Option) error {
		n, err := strconv.ParseFloat(strings.TrimSpace(o.Value), 64)
		if n = math.RoundToEven(n); err != nil || !(n >= math.MinInt32 && n <= math.MaxInt32) {
			return o.malformed("integer")
		} else if n < least || n > most {
			return o.outOfBounds().WithDetail(`Valid values are between "%.0f" and "%.0f".`, least, most)
		}
		return nil
	}
}

func fraction(most float64) func(Option) error { return between(0, most) }

func between(least, most float64) func(Option) error {
	return func(o Option) error {
		if n, err := strconv.ParseFloat(strings.TrimSpace(o.Value), 64); err != nil || math.IsNaN(n) {
			return o.malformed("floating point")
		} else if n < least || n > most {
			return o.outOfBounds().WithDetail(`Valid values are between "%f" and "%f".`, least, most)
		}
		return nil
	}
}
