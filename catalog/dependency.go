package catalog

import (
	"slices"

	"pimento/sql/expr"
)

// Reference is an object, or a column, without which another object cannot exist.
type Reference struct {
	Class ReferenceClass `json:"class"`
	OID   OID            `json:"oid"`
	// Column is 0 for the object as a whole.
	Column expr.ColumnID `json:"column,omitempty"`
}

// ReferenceClass is the system catalog that lists an object.
type ReferenceClass string

// The classes.
const (
	RelationClass   ReferenceClass = "pg_class"
	TypeClass       ReferenceClass = "pg_type"
	ConstraintClass ReferenceClass = "pg_constraint"
)

// Dependent is an object that goes, as a whole, with whatever it refers to.
type Dependent interface {
	Object
	References() []Reference
}

// References implements Dependent. Only a view has any: a table loses a part of itself instead.
func (t *Table) References() []Reference {
	if t.View != nil {
		return t.View.Needs
	}
	return nil
}

const (
	neededLink = "needed" // from an object to its dependents
	ruleLink   = "rule"   // from a rule to its view
)

func dependencyLinks(object Object) (links []link) {
	if dependent, ok := object.(Dependent); ok {
		own, _ := object.Identity()
		for _, reference := range dependent.References() {
			links = append(links, link{Key{reference.OID, neededLink}, own})
		}
	}
	if r, ok := object.(*Routine); ok {
		links = append(links, link{Key{Name: r.Name}, r.OID})
	}
	if view, ok := object.(*Table); ok && view.View != nil {
		links = append(links, link{Key{view.View.Rule, ruleLink}, view.OID})
	}
	return links
}

// Dependents returns the objects that refer to a column or, if that is 0, to any part of an object, oldest first.
func (c *Catalog) Dependents(oid OID, column expr.ColumnID) []Dependent {
	return slices.DeleteFunc(linked[Dependent](c, Key{oid, neededLink}), func(d Dependent) bool {
		return column != 0 && !slices.Contains(d.References(), Reference{RelationClass, oid, column})
	})
}
