package keys

import (
	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/sql/types"
)

// Triggers fires the triggers of one statement, and of the actions that follow from it.
type Triggers interface {
	// Open fires the BEFORE STATEMENT triggers. The writer's Finish gives the checker the AFTER events.
	Open(target exec.Target) (exec.Triggered, error)
	// Truncating fires the TRUNCATE triggers that come before, or else after.
	Truncating(table *catalog.Table, before bool) error
	// Close follows the statement's last event.
	Close()
}

// TriggerHost is a session that can run triggers.
type TriggerHost interface {
	NewTriggers(*Checker) Triggers
}

// Triggers returns the statement's.
func (c *Checker) Triggers() Triggers {
	if c.triggers == nil {
		c.triggers = c.Host.NewTriggers(c)
	}
	return c.triggers
}

func (c *Checker) closeTriggers() {
	if c.triggers != nil {
		c.triggers.Close()
		c.triggers = nil
	}
}

// Occasion is something that a write did, after which triggers fire.
type Occasion interface {
	// Fire runs some of its triggers, which are listed in order.
	Fire(env *types.Env, triggers []*catalog.Trigger) error
}

// Queue gives an AFTER trigger of a table its turn among the checks, or defers it. The checker must be held or running.
func (c *Checker) Queue(table *catalog.Table, trigger *catalog.Trigger, occasion Occasion) {
	c.enqueue(&event{kind: triggered, table: table.OID, constraint: trigger.Constraint, deferral: trigger.Deferral, trigger: trigger, occasion: occasion})
}

// fireTriggers runs the leading events that have one occasion, so that their triggers take turns row by row. It returns the rest.
func (c *Checker) fireTriggers(events []*event) ([]*event, error) {
	var triggers []*catalog.Trigger
	occasion := events[0].occasion
	for ; len(events) > 0 && events[0].occasion == occasion; events = events[1:] {
		triggers = append(triggers, events[0].trigger)
	}
	return events, occasion.Fire(c.Env, triggers)
}

// OnClose has release called when the transaction ends.
func (p *Pending) OnClose(release func()) { p.releases = append(p.releases, release) }

// enforces reports whether a table does one of its duties for a constraint in this session.
func (c *Checker) enforces(table *catalog.Table, duty catalog.KeyDuty, constraint catalog.OID) bool {
	return table.KeyFiring[duty.Of(constraint)].In(c.IsReplica)
}
