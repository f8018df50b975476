package plan

import "pimento/catalog"

// Operation returns the bit of the triggers that fire on an action.
func (a Action) Operation() catalog.TriggerType {
	return [...]catalog.TriggerType{Insert: catalog.OnInsert, Update: catalog.OnUpdate, Delete: catalog.OnDelete}[a]
}

// Operations returns all that the statement says it may do to a row.
func (n *Write) Operations() catalog.TriggerType {
	if len(n.Assigned) > 0 {
		return n.Action.Operation() | n.Arms | catalog.OnUpdate
	}
	return n.Action.Operation() | n.Arms
}
