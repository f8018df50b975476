package function

import (
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// RoutineRunner runs the functions that users define. The Session of a connection's types.Env is one.
// Unlike the rest of a Session, it serves one call at a time.
type RoutineRunner interface {
	// CallRoutine is the Kernel of a routine as it is now defined. NULL arguments reach it.
	CallRoutine(oid uint32, call *Call) error
	// CheckRoutine fails unless the user may call a routine.
	CheckRoutine(oid uint32) error
	// StartRoutine is the NewSeries of one that returns a set.
	StartRoutine(oid uint32, call *Call, args []vector.Value) (Series, error)
}

// AsRoutine returns d after making it call the routine that has an OID.
func (d *Def) AsRoutine(oid uint32, returnsSet bool) *Def {
	d.Routine, d.InRowOrder = oid, d.Volatility == Volatile
	if returnsSet {
		d.NewSeries = func(call *Call, args []vector.Value) (Series, error) {
			runner, err := d.runner(call)
			if err != nil {
				return nil, err
			}
			return runner.StartRoutine(oid, call, args)
		}
		return d
	}
	d.Kernel = func(call *Call) error {
		runner, err := d.runner(call)
		if err != nil {
			return err
		}
		return runner.CallRoutine(oid, call)
	}
	return d
}

// CheckRoutine fails unless the user may call the routine that d stands for.
func (d *Def) CheckRoutine(call *Call) error {
	runner, err := d.runner(call)
	if err != nil {
		return err
	}
	return runner.CheckRoutine(d.Routine)
}

func (d *Def) runner(call *Call) (RoutineRunner, error) {
	if runner, ok := call.Env.Session.(RoutineRunner); ok {
		return runner, nil
	}
	return nil, pgerror.Unsupported("calling function %s outside a session", d.Name)
}
