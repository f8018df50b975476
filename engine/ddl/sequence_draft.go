package ddl

import (
	"slices"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/sql/types"
)

// sequenceDraft is a sequence's definition while a statement makes, edits or
// drops it. Like a table's draft, it is stored once the statement has all its locks.
type sequenceDraft struct {
	*Context
	catalog.Sequence
	// old is nil if the sequence is new.
	old     *catalog.Sequence
	dropped bool
}

// newSequence starts a sequence in the table's schema. It is complete once it has been configured.
func (t *draft) newSequence(oid catalog.OID, name string) *sequenceDraft {
	s := &sequenceDraft{Context: t.Context, Sequence: catalog.Sequence{OID: oid, Namespace: t.Namespace,
		Database: t.Database, Schema: t.Schema, Name: name, Type: types.Int8, Ownership: t.sequenceOwnership()}}
	s.Unlogged = t.Unlogged
	t.sequences = append(t.sequences, s)
	env := *t.Env
	env.NewRelation = t.newSequenceOID
	t.Env = &env
	return s
}

// newSequenceOID lets the statement that makes a sequence name it in a default.
func (c *Context) newSequenceOID(text string) uint32 {
	name, _ := catalog.ParseName(text) // it has been parsed once
	for _, s := range c.sequences {
		if s.old == nil && name.Object == s.Name && (name.Schema == "" || name.Schema == s.Schema) {
			return uint32(s.OID)
		}
	}
	return 0
}

// editSequence locks a sequence and returns the statement's draft of it.
func (c *Context) editSequence(old *catalog.Sequence, mode lock.Mode) (*sequenceDraft, error) {
	if err := c.lock(old.Database, txn.Object(old.OID, mode)); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(c.sequences, func(s *sequenceDraft) bool { return s.OID == old.OID }); i >= 0 {
		return c.sequences[i], nil
	}
	s := &sequenceDraft{Context: c, Sequence: *old, old: old}
	c.sequences = append(c.sequences, s)
	return s, nil
}

// editOwned calls edit with a draft of each stored sequence that one of a table's columns owns.
func (c *Context) editOwned(table *catalog.Table, wanted func(catalog.Owner) bool, edit func(*sequenceDraft) error) error {
	m, err := c.Scope.Open(table.Database)
	if err != nil {
		return err
	}
	for _, owned := range m.Catalog.Owned(table.OID) {
		if !wanted(owned.Owner) {
			continue
		}
		s, err := c.editSequence(owned, lock.AccessExclusive)
		if err == nil {
			err = edit(s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func anyOwner(catalog.Owner) bool { return true }

// position returns where the sequence stands.
func (s *sequenceDraft) position() catalog.Position {
	if s.old == nil || s.old.Counter != s.Counter {
		return s.Initial
	}
	latest, counter := s.Txn.Sequence(s.OID) // the lock keeps it from being dropped
	position, _ := counter.Read(latest)
	return position
}

// moveTo puts the sequence at a position, in a way that a rollback undoes.
func (s *sequenceDraft) moveTo(position catalog.Position) (err error) {
	s.Initial = position
	s.Counter, err = s.Txn.NewOID()
	return err
}

func (s *sequenceDraft) restart() error { return s.moveTo(catalog.Position{Last: s.Start}) }

func (s *sequenceDraft) describe() string {
	return "sequence " + s.Scope.Shorten(catalog.Name{Database: s.Database, Schema: s.Schema, Object: s.Name}).Quoted()
}

// holdsName reports whether one of the statement's sequences will have a name.
func (c *Context) holdsName(key catalog.Key) bool {
	return slices.ContainsFunc(c.sequences, func(s *sequenceDraft) bool { return !s.dropped && s.Namespace == key.Parent && s.Name == key.Name })
}

func (c *Context) dropsSequence(oid catalog.OID) bool {
	return slices.ContainsFunc(c.sequences, func(s *sequenceDraft) bool { return s.dropped && s.OID == oid })
}

func (c *Context) lockSequenceNames() error {
	for _, s := range c.sequences {
		if _, key := s.Identity(); s.old == nil || s.old.Namespace != s.Namespace || s.old.Name != s.Name {
			if err := c.lock(s.Database, txn.Name(key)...); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Context) storeSequences() (err error) {
	for _, s := range c.sequences {
		switch {
		case s.old == nil:
			err = c.Txn.Create(s.Database, &s.Sequence)
		case s.dropped:
			err = c.Txn.Drop(s.Database, s.old)
		default:
			err = c.Txn.AlterSequence(s.old, &s.Sequence)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
