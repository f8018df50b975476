package engine

import (
	"pimento/catalog"
	"pimento/engine/sequence"
	"pimento/sql/pgerror"
)

func (s functionSession) findSequence(oid uint32) (*catalog.Sequence, *sequence.Counter, error) {
	if found, counter := s.txn.Sequence(catalog.OID(oid)); found != nil {
		return found, counter, nil
	}
	if name, found := s.txn.RelationName(catalog.OID(oid)); found && s.view().Sequence(name) == nil {
		return nil, nil, catalog.NotSequence(name.Object)
	}
	return nil, nil, pgerror.New(pgerror.UndefinedTable, "could not open relation with OID %d", oid)
}

// sequenceToAdvance is findSequence for a function that moves the sequence.
func (s functionSession) sequenceToAdvance(call string, oid uint32, enough catalog.Privilege) (*catalog.Sequence, *sequence.Counter, error) {
	found, counter, err := s.findSequence(oid)
	// An identity column draws its values under the privileges on its table.
	if err == nil && (enough&catalog.Usage == 0 || !found.Owner.Identity || !s.isWriting(found.Owner.Table, 0)) {
		err = s.checkSequence(found, enough)
	}
	if err == nil {
		err = s.checkWritableObject(call, found)
	}
	if err == nil {
		err = s.txn.MayAdvance(found)
	}
	return found, counter, err
}

func (s functionSession) NextValues(oid uint32, out []int64) error {
	found, counter, err := s.sequenceToAdvance("nextval()", oid, catalog.Usage|catalog.Update)
	if err != nil {
		return err
	}
	return s.sequences.Next(found, counter, out)
}

func (s functionSession) SetValue(oid uint32, value int64, called bool) error {
	found, counter, err := s.sequenceToAdvance("setval()", oid, catalog.Update)
	if err != nil {
		return err
	}
	return s.sequences.Set(found, counter, catalog.Position{Last: value, Called: called})
}

func (s functionSession) CurrentValue(oid uint32) (int64, error) {
	found, _, err := s.findSequence(oid)
	if err == nil {
		err = s.checkSequence(found, catalog.Usage|catalog.Select)
	}
	if err != nil {
		return 0, err
	}
	return s.sequences.Current(found)
}

func (s functionSession) LastValue() (int64, error) {
	if found, _ := s.txn.Sequence(s.sequences.Last()); found != nil {
		return s.CurrentValue(uint32(found.OID))
	}
	return 0, pgerror.New(pgerror.ObjectNotInPrerequisiteState, "lastval is not yet defined in this session")
}

func (s functionSession) SerialSequence(tableName, columnName string) (string, error) {
	name, err := catalog.ParseName(tableName)
	if err != nil {
		return "", err
	}
	view := s.view()
	m, err := view.Mount(name)
	if err != nil {
		return "", err
	} else if name.Schema != "" && m.Schema(name.Schema) == nil {
		return "", catalog.NoSuchSchema(name.Schema)
	}
	table, err := view.Table(name)
	if err != nil {
		return "", err
	}
	column := table.Column(columnName)
	if column == nil {
		return "", pgerror.New(pgerror.UndefinedColumn, `column "%s" of relation "%s" does not exist`, columnName, table.Name)
	}
	for _, owned := range m.Catalog.Owned(table.OID) {
		if owned.Owner.Column == column.ID {
			return catalog.Name{Database: name.Database, Schema: owned.Schema, Object: owned.Name}.Quoted(), nil
		}
	}
	return "", nil
}
