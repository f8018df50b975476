package plpgsql

import (
	"fmt"

	"pimento/engine/routine"
	"pimento/planner/bind"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func init() { routine.Register("plpgsql", language{}) }

type language struct{}

func (language) Validate(h routine.Host, f *routine.Function) error {
	_, err := compile(h, f, true)
	return err
}

func (language) Compile(h routine.Host, f *routine.Function) (routine.Program, error) {
	// A DO block is not validated, and none of it may run if any has a syntax error.
	fn, err := compile(h, f, f.OID == 0)
	if err != nil {
		return nil, err
	}
	return &program{fn}, nil
}

// program is the function as it was last compiled.
type program struct{ fn *function }

func (p *program) Run(h routine.Host, call *routine.Call) error {
	if p.fn.declared.changed(h) {
		fn, err := compile(h, p.fn.Function, false)
		if err != nil {
			return err
		}
		p.fn = fn
	}
	return p.fn.run(h, call)
}

var conflicts = map[string]bind.Conflict{"error": bind.ConflictFails, "use_variable": bind.UseVariable, "use_column": bind.UseColumn}

func compile(h routine.Host, f *routine.Function, checkSQL bool) (*function, error) {
	fn := &function{Function: f, conflict: conflicts[setting(h, "variable_conflict")], printStrictParams: isOn(h, "print_strict_params", false)}
	p := parser{fn: fn, types: &hostTypes{h, &fn.declared}, text: f.Body, checkSQL: checkSQL}
	err := p.parseBody()
	if err == nil {
		return fn, nil
	}
	e := pgerror.From(err)
	if e.Offset > 0 {
		if e.Query = f.Body; checkSQL {
			return nil, e
		}
	}
	return nil, e.Within(fmt.Sprintf(`compilation of PL/pgSQL function "%s" near line %d`, f.Name, p.line(p.tokens[max(p.at-1, 0)])))
}

// setting returns one of the language's settings, or nothing if it has not been set.
func setting(h routine.Host, name string) string {
	value, err := h.Env().Session.Setting("plpgsql." + name)
	if err != nil {
		return ""
	}
	return value
}

func isOn(h routine.Host, name string, byDefault bool) bool {
	if on, ok := types.ParseBool(setting(h, name)); ok {
		return on
	}
	return byDefault
}

// declaredTypes has the types in a body that DDL can change.
type declaredTypes struct{ lookups []typeLookup }

type typeLookup struct {
	find  func(routine.Host) (dataType, error)
	found dataType
}

// changed reports whether a name now stands for another type. One that stands for none keeps its meaning, as the search path may have changed.
func (d *declaredTypes) changed(h routine.Host) bool {
	for _, l := range d.lookups {
		if t, err := l.find(h); err == nil && t != l.found {
			return true
		}
	}
	return false
}

// hostTypes is a typeCatalog that notes its answers.
type hostTypes struct {
	host     routine.Host
	declared *declaredTypes
}

func (c *hostTypes) lookUp(borrowed bool, find func(routine.Host) (dataType, error)) (dataType, error) {
	t, err := find(c.host)
	if err == nil && (borrowed || types.ByOID(t.typ.OID) == nil) {
		c.declared.lookups = append(c.declared.lookups, typeLookup{find, t})
	}
	return t, err
}

func (c *hostTypes) named(text string) (dataType, error) {
	return c.lookUp(false, func(h routine.Host) (t dataType, err error) {
		t.typ, t.mod, err = h.Type(text)
		return t, err
	})
}

func (c *hostTypes) ofColumn(name []string) (dataType, error) {
	return c.lookUp(true, func(h routine.Host) (t dataType, err error) {
		t.typ, t.mod, err = h.ColumnType(name)
		return t, err
	})
}

func (c *hostTypes) ofRow(name []string) (dataType, error) {
	return c.lookUp(true, func(h routine.Host) (dataType, error) {
		t, err := h.RowType(name)
		return plain(t), err
	})
}
