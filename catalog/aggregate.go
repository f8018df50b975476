package catalog

import (
	"pimento/sql/function"
	"pimento/sql/pgerror"
)

// AggregateDefinition is what a routine of AggregateKind has in place of a body.
type AggregateDefinition struct {
	State OID `json:"state"`
	// Initial is the text of the first state, or nil for NULL.
	Initial *string      `json:"initial,omitempty"`
	Step    *FunctionUse `json:"step"`
	Final   *FunctionUse `json:"final,omitempty"`
	// FinalExtra passes Final a NULL for each of the aggregate's arguments.
	FinalExtra bool `json:"final_extra,omitempty"`
	// These are hints.
	Combine    *FunctionUse `json:"combine,omitempty"`
	StateBytes int          `json:"state_bytes,omitempty"`
}

// FunctionUse names a user's function by its OID, or else a built-in one by its name and types.
type FunctionUse struct {
	OID  OID    `json:"oid,omitempty"`
	Name string `json:"name,omitempty"`
	Args []OID  `json:"args,omitempty"`
}

// UseOf returns what names a function.
func UseOf(d *function.Def) *FunctionUse {
	if d.Routine != 0 {
		return &FunctionUse{OID: OID(d.Routine)}
	}
	use := &FunctionUse{Name: d.Name}
	for _, t := range d.Args {
		use.Args = append(use.Args, OID(t.OID))
	}
	return use
}

// Function returns the function that a use names.
func (s *Scope) Function(use *FunctionUse) (*function.Def, error) {
	if use.OID != 0 {
		signature, err := s.Signature(use.OID)
		if err != nil {
			return nil, err
		}
		return signature.Def, nil
	}
	for _, d := range function.Named(use.Name) {
		if takes(d, use.Args) {
			return d, nil
		}
	}
	return nil, pgerror.New(pgerror.UndefinedFunction, "function %s does not exist", use.Name)
}
