package catalog

import "slices"

// ViewDefinition is what makes a Table a view. A view has no storage, indexes or constraints.
type ViewDefinition struct {
	// Source is the statement that made the view, and At the place of the view's name in it.
	Source string `json:"source"`
	At     int32  `json:"at"`
	// Options are the name=value pairs of pg_class.reloptions, in their order.
	Options []string `json:"options,omitempty"`
}

// IsView reports whether t is a view.
func (t *Table) IsView() bool { return t.View != nil }

// Kind returns what messages call t.
func (t *Table) Kind() string {
	if t.IsView() {
		return "view"
	}
	return "table"
}

// SecurityInvoker reports whether the view reads with its caller's privileges rather than its owner's.
func (v *ViewDefinition) SecurityInvoker() bool {
	return slices.Contains(v.Options, "security_invoker=true")
}
