package keys

import (
	"context"
	"errors"
	"maps"
	"slices"

	"pimento/catalog"
	"pimento/sql/pgerror"
)

// Pending is a transaction's deferred checks and what SET CONSTRAINTS has said.
// The zero value is empty. It follows savepoints, and must be closed.
type Pending struct {
	// deferred is only ever appended to or replaced, so an old value can be restored.
	deferred []*event
	// modes is immutable, and says which constraints are deferred. allConstraints stands for those that it lacks.
	modes map[catalog.OID]bool
	// open has every event that holds memory or files.
	open map[*event]bool
	// changes counts the rows that watched writers have changed.
	changes int64
	// releases has what OnClose took.
	releases []func()
}

const allConstraints catalog.OID = 0

// Close frees the events.
func (p *Pending) Close() {
	for e := range p.open {
		p.release(e)
	}
	for _, release := range p.releases {
		release()
	}
}

// own keeps an event until it is released, at the latest by Close.
func (p *Pending) own(e *event) {
	if p.open == nil {
		p.open = map[*event]bool{}
	}
	p.open[e] = true
}

func (p *Pending) release(e *event) {
	if p.open[e] {
		delete(p.open, e)
		e.full.space.Close()
		e.full.account.Close()
		e.full = nil
	}
}

func (p *Pending) defers(e *event) bool {
	deferred, isSet := p.modes[e.constraint]
	if !isSet {
		deferred, isSet = p.modes[allConstraints]
	}
	return e.deferral.Deferrable && (deferred || !isSet && e.deferral.InitiallyDeferred)
}

// recentEvents is how far back a deferred event looks for one to join.
const recentEvents = 64

// add defers an event. Small ones are joined, so that many statements of one row cost no more than one of many.
func (p *Pending) add(c *Checker, e *event) {
	before := p.deferred
	for _, earlier := range slices.Backward(before[max(len(before)-recentEvents, 0):]) {
		if earlier.kind != e.kind || earlier.constraint != e.constraint || earlier.deferral != e.deferral {
			continue
		}
		if kept := earlier.kept; earlier.absorb(e) {
			c.Txn.OnUndo(func() { earlier.kept = kept })
			return
		}
		break
	}
	c.Txn.OnUndo(func() {
		p.deferred = before
		p.release(e)
	})
	if p.deferred = append(p.deferred, e); len(before) == 0 {
		c.Txn.BeforeCommit(func(ctx context.Context) error {
			env, last := *c.Env, *c
			env.Context, last.Env = ctx, &env
			return last.runDeferred(func(*event) bool { return true })
		})
	}
}

// runDeferred runs the deferred events that are due. They stay open, since ROLLBACK TO may bring them back.
func (c *Checker) runDeferred(isDue func(*event) bool) (err error) {
	p, before := c.Pending, c.Pending.deferred
	due := slices.DeleteFunc(slices.Clone(before), func(e *event) bool { return !isDue(e) })
	c.Txn.OnUndo(func() { p.deferred = before })
	p.deferred = slices.DeleteFunc(slices.Clone(before), isDue) // a trigger may add to it
	for len(due) > 0 && err == nil {
		if c.Env.Context.Err() != nil {
			return context.Cause(c.Env.Context)
		} else if due[0].kind == triggered {
			due, err = c.fireTriggers(due)
		} else {
			due, err = due[1:], c.earliest(c.run(due[0], false), due[1:])
		}
	}
	return err
}

// SetConstraints defers constraints, or checks them now and from now on. No names means all.
func (c *Checker) SetConstraints(scope *catalog.Scope, names []catalog.Name, deferred bool) error {
	p, before := c.Pending, c.Pending.modes
	modes := map[catalog.OID]bool{}
	if len(names) == 0 {
		modes[allConstraints] = deferred
	} else {
		maps.Copy(modes, before)
	}
	for _, name := range names {
		found, err := findConstraints(scope, name)
		if err != nil {
			return err
		}
		for oid, deferral := range found {
			if deferred && !deferral.Deferrable {
				return pgerror.New(pgerror.WrongObjectType, `constraint "%s" is not deferrable`, name.Object)
			}
			modes[oid] = deferred
		}
	}
	c.Txn.OnUndo(func() { p.modes = before })
	if p.modes = modes; deferred {
		return nil
	}
	return c.runDeferred(func(e *event) bool { return !p.defers(e) })
}

// findConstraints returns the constraints of a name in the first schema that has any.
func findConstraints(scope *catalog.Scope, name catalog.Name) (map[catalog.OID]catalog.Deferral, error) {
	mount, err := scope.Mount(name)
	if err != nil {
		return nil, err
	}
	schemas := scope.FullPath(mount)
	if name.Schema != "" {
		if schemas = []*catalog.Schema{mount.Schema(name.Schema)}; schemas[0] == nil {
			return nil, catalog.NoSuchSchema(name.Schema)
		}
	}
	found := map[catalog.OID]catalog.Deferral{}
	for _, schema := range schemas {
		for _, table := range mount.Catalog.WithConstraint(schema.OID, name.Object) {
			if key := table.ForeignKey(name.Object); key != nil {
				addForeignKey(found, mount.Catalog, table, key)
			} else if trigger := table.Trigger(name.Object); trigger != nil && trigger.Constraint != 0 {
				found[trigger.Constraint] = trigger.Deferral
			} else if check := table.Check(name.Object); check != nil {
				found[check.OID] = catalog.Deferral{}
			} else {
				addKey(found, mount.Catalog, table, table.Index(name.Object))
			}
		}
		if len(found) > 0 {
			return found, nil
		}
	}
	return nil, pgerror.New(pgerror.UndefinedObject, `constraint "%s" does not exist`, name.Object)
}

// addKey adds a key's constraint, and those of its parts in the table's partitions, which have other names.
func addKey(found map[catalog.OID]catalog.Deferral, c *catalog.Catalog, table *catalog.Table, index *catalog.Index) {
	found[index.Constraint] = index.Deferral
	for _, partition := range c.Partitions(table.OID) {
		for i := range partition.Indexes {
			if part := &partition.Indexes[i]; part.Parent == index.OID {
				addKey(found, c, partition, part)
			}
		}
	}
}

// addForeignKey is addKey for a foreign key and its copies.
func addForeignKey(found map[catalog.OID]catalog.Deferral, c *catalog.Catalog, table *catalog.Table, key *catalog.ForeignKey) {
	found[key.OID] = key.Deferral
	for _, partition := range c.Partitions(table.OID) {
		for i := range partition.ForeignKeys {
			if part := &partition.ForeignKeys[i]; part.Parent == key.OID {
				addForeignKey(found, c, partition, part)
			}
		}
	}
}

// Settle reports whether the writes to a table leave no check for later. It runs those
// of unique keys now, since PostgreSQL defers only the keys that have a duplicate.
func (c *Checker) Settle(table catalog.OID) (bool, error) {
	concerns := func(e *event) bool { return e.table == table }
	if !slices.ContainsFunc(c.Pending.deferred, concerns) {
		return true, nil
	}
	if slices.ContainsFunc(c.Pending.deferred, func(e *event) bool { return concerns(e) && e.kind != entered }) {
		return false, nil
	}
	err := c.runDeferred(concerns)
	if failure, ok := errors.AsType[*pgerror.Error](err); ok && failure.Code == pgerror.UniqueViolation {
		return false, nil
	}
	return err == nil, err
}
