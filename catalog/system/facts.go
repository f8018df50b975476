package system

import (
	"embed"
	"iter"
	"slices"
	"strconv"
	"strings"

	"pimento/catalog"
	"pimento/sql/types"
)

// factFiles hold the OIDs and attributes that PostgreSQL 16 gives its built-in
// objects, on which clients rely. The first line of each names its fields.
//
//go:embed facts/*.txt
var factFiles embed.FS

// fact is one line of such a file.
type fact []string

// facts yields the lines of a file. The last of its fields may hold the separator.
func facts(file string) iter.Seq[fact] {
	data, err := factFiles.ReadFile("facts/" + file)
	if err != nil {
		panic(err)
	}
	header, lines, _ := strings.Cut(string(data), "\n")
	fields := strings.Count(header, "|") + 1
	return func(yield func(fact) bool) {
		for line := range strings.Lines(lines) {
			if !yield(strings.SplitN(strings.TrimSuffix(line, "\n"), "|", fields)) {
				return
			}
		}
	}
}

func (f fact) int(field int) int {
	n, _ := strconv.Atoi(f[field]) // tests compare the catalogs with PostgreSQL's
	return n
}

func (f fact) oid(field int) catalog.OID { return catalog.OID(f.int(field)) }

func (f fact) bool(field int) bool { return f[field] == "t" }

// oids reads a field that is a list.
func (f fact) oids(field int) []catalog.OID {
	words := fact(strings.Fields(f[field]))
	list := make([]catalog.OID, len(words))
	for i := range list {
		list[i] = words.oid(i)
	}
	return list
}

// PostgresHasFunction reports whether PostgreSQL has a function for just these types, though Pimento may not.
func PostgresHasFunction(name string, args []*types.Type) bool {
	for f := range facts("functions.txt") {
		if f[1] == name && slices.EqualFunc(f.oids(2), args, takes) {
			return true
		}
	}
	return false
}

// PostgresHasOperator is the same for a prefix or an infix operator.
func PostgresHasOperator(symbol string, args []*types.Type) bool {
	for f := range facts("operators.txt") {
		operands := []catalog.OID{f.oid(1), f.oid(2)}
		if operands[0] == 0 {
			operands = operands[1:]
		}
		if f[3] == symbol && slices.EqualFunc(operands, args, takes) {
			return true
		}
	}
	return false
}

func takes(declared catalog.OID, t *types.Type) bool {
	if t.IsRecord() {
		t = types.Record
	}
	return t == types.Unknown || declared == catalog.OID(t.OID)
}

// The OIDs of the catalogs that others name as the class of an object.
const (
	typeClass         catalog.OID = 1247
	functionClass     catalog.OID = 1255
	relationClass     catalog.OID = 1259
	roleClass         catalog.OID = 1260
	databaseClass     catalog.OID = 1262
	accessMethodClass catalog.OID = 2601
	defaultClass      catalog.OID = 2604
	constraintClass   catalog.OID = 2606
	languageClass     catalog.OID = 2612
	namespaceClass    catalog.OID = 2615
	extensionClass    catalog.OID = 3079
)

// The OIDs of other built-in objects.
const (
	heapMethod        catalog.OID = 2
	btreeMethod       catalog.OID = 403
	hashMethod        catalog.OID = 405
	gistMethod        catalog.OID = 783
	ginMethod         catalog.OID = 2742
	brinMethod        catalog.OID = 3580
	spgistMethod      catalog.OID = 4000
	defaultTablespace catalog.OID = 1663
	globalTablespace  catalog.OID = 1664
	internalLanguage  catalog.OID = 12
	sqlLanguage       catalog.OID = 14
	plpgsqlExtension  catalog.OID = 12756
	plpgsqlHandler    catalog.OID = 12757
	plpgsqlLanguage   catalog.OID = 12760
	defaultCollation  catalog.OID = 100
	cCollation        catalog.OID = 950
)
