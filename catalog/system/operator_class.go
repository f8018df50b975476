package system

import (
	"cmp"
	"slices"
	"sync"

	"pimento/catalog"
	"pimento/sql/extension"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

type operatorClass struct {
	oid, method, input, family catalog.OID
	name, familyName           string
	isDefault                  bool
	// extension is nil for a class of pg_catalog.
	extension *extension.Extension
}

var operatorClasses = sync.OnceValue(func() (list []operatorClass) {
	for f := range facts("operator_classes.txt") {
		list = append(list, operatorClass{oid: f.oid(0), method: f.oid(1), name: f[2], input: f.oid(3), isDefault: f.bool(4), family: f.oid(5), familyName: f[6]})
	}
	return append(list, extensionOperatorClasses()...)
})

// operatorFamilies returns one class of each family.
func operatorFamilies(c *Context) []operatorClass {
	seen := map[catalog.OID]bool{}
	return where(c.operatorClasses(), func(o operatorClass) (isFirst bool) {
		isFirst, seen[o.family] = !seen[o.family], true
		return isFirst
	})
}

// findOperatorClass returns the class of a name, or a type's default class if the name is empty. Its OID is 0 if there is none.
func findOperatorClass(method catalog.OID, name string, t *types.Type) operatorClass {
	input := classInput(t)
	for _, o := range operatorClasses() {
		if o.method == method && (o.name == name || name == "" && o.isDefault && o.input == input) {
			return o
		}
	}
	return operatorClass{}
}

const anyRangeType catalog.OID = 3831

// classInput returns the type for which the operator classes of t are declared.
func classInput(t *types.Type) catalog.OID {
	return choose(t.Category == types.CategoryRange, anyRangeType, catalog.OID(comparedAs(t).OID))
}

// accepts reports whether the class suits a type, perhaps through a cast that keeps the bytes.
func (o operatorClass) accepts(t *types.Type) bool {
	input := classInput(t)
	return o.input == input || input == extension.CitextOID && o.input == typeOID(types.Text) ||
		o.input == catalog.OID(types.Bpchar.OID) && input == catalog.OID(types.Text.OID)
}

func methodNamed(name string) catalog.OID {
	name = cmp.Or(name, "btree")
	if i := slices.IndexFunc(accessMethods, func(m method) bool { return m.name == name }); i >= 0 {
		return accessMethods[i].oid
	}
	return 0
}

// OperatorClass checks that an index of a method can hold a type under a class, or
// under its default class if the name is empty. It returns the name unless it is the default's.
func OperatorClass(method, name string, t *types.Type) (string, error) {
	oid := methodNamed(method)
	class, usual := findOperatorClass(oid, name, t), findOperatorClass(oid, "", t)
	switch isBuilt := oid == btreeMethod || oid == hashMethod; {
	case name != "" && class.oid == 0:
		return "", pgerror.New(pgerror.UndefinedObject, `operator class "%s" does not exist for access method "%s"`, name, method)
	case name != "" && !class.accepts(t):
		return "", pgerror.New(pgerror.DatatypeMismatch, `operator class "%s" does not accept data type %s`, name, t)
	case isBuilt && t.Unordered || !isBuilt && class.oid == 0:
		return "", pgerror.New(pgerror.UndefinedObject, `data type %s has no default operator class for access method "%s"`, t, method).
			WithHint("You must specify an operator class for the index or define a default operator class for the data type.")
	}
	return choose(class == usual, "", name), nil
}

// SameOperatorFamily reports whether two btree classes for a type, of which an empty name is the default, compare alike.
func SameOperatorFamily(a, b string, t *types.Type) bool {
	x, y := findOperatorClass(btreeMethod, a, t), findOperatorClass(btreeMethod, b, t)
	return x.family == y.family && x.input == y.input
}
