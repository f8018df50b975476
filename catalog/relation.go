package catalog

import (
	"strings"

	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// NameOf returns the name that one to three parts give.
func NameOf(parts []string) (Name, error) {
	var full [3]string
	if len(parts) > len(full) {
		return Name{}, pgerror.New(pgerror.SyntaxError, "improper relation name (too many dotted names): %s", strings.Join(parts, "."))
	}
	copy(full[len(full)-len(parts):], parts)
	return Name{Database: full[0], Schema: full[1], Object: full[2]}, nil
}

// ParseName reads a relation's name from a string, which spells it as SQL does.
func ParseName(text string) (Name, error) {
	parts, ok := parse.SplitIdentifiers(text, '.')
	if !ok || len(parts) == 0 {
		return Name{}, pgerror.New(pgerror.InvalidName, "invalid name syntax")
	}
	return NameOf(parts)
}

// Quoted returns the parts that are given, as SQL spells them.
func (n Name) Quoted() string {
	for _, part := range []*string{&n.Database, &n.Schema, &n.Object} {
		if *part != "" {
			*part = parse.QuoteIdentifier(*part)
		}
	}
	return n.String()
}

// RelationName returns the full name of a table, an index, a sequence or a composite type.
func (c *Catalog) RelationName(oid OID) (_ Name, found bool) {
	if table := SystemRelation(oid); table != nil {
		return Name{Schema: table.Schema, Object: table.Name}, true
	}
	switch relation := c.Object(oid).(type) {
	case *Table:
		return Name{relation.Database, relation.Schema, relation.Name}, true
	case *Sequence:
		return Name{relation.Database, relation.Schema, relation.Name}, true
	}
	if table, index := c.IndexByOID(oid); table != nil {
		return Name{table.Database, table.Schema, index.Name}, true
	} else if t := c.TypeWithMember(oid); t != nil && t.Kind == CompositeKind {
		return Name{t.Database, t.Schema, t.Name}, true
	}
	return Name{}, false
}

// RelationOID resolves the name of a table, an index, a sequence or a composite type.
func (s *Scope) RelationOID(name Name) (OID, error) {
	holder, err := s.Holder(name)
	if err != nil {
		return 0, err
	} else if holder == nil {
		return s.compositeRelation(name)
	} else if table, ok := holder.(*Table); ok && table.Name != name.Object {
		return table.Index(name.Object).OID, nil
	}
	oid, _ := holder.Identity()
	return oid, nil
}

func (s *Scope) compositeRelation(name Name) (OID, error) {
	_, holder, isArray, _ := s.TypeHolder(name) // a name that cannot be resolved is no type's
	if t, ok := holder.(*Type); ok && !isArray && t.Kind == CompositeKind {
		return t.Relation, nil
	}
	return 0, NoSuchRelation(name)
}

// Shorten returns a relation's full name without the parts that the scope implies.
func (s *Scope) Shorten(full Name) Name {
	if full.Database != s.Database && full.Database != "" {
		return full
	}
	found, _ := s.RelationOID(Name{Object: full.Object})
	if meant, _ := s.RelationOID(full); found != 0 && found == meant {
		return Name{Object: full.Object}
	}
	return Name{Schema: full.Schema, Object: full.Object}
}

// Sequence returns the sequence of a name, or nil.
func (s *Scope) Sequence(name Name) *Sequence {
	holder, _ := s.Holder(name) // a name that cannot be resolved is no sequence's
	sequence, _ := holder.(*Sequence)
	return sequence
}

// NoSuchRelation is the error for a table, an index or a sequence that does not exist.
func NoSuchRelation(name Name) *pgerror.Error {
	return pgerror.New(pgerror.UndefinedTable, `relation "%s" does not exist`, name)
}

// NotSequence is the error for another relation in the place of a sequence.
func NotSequence(name string) *pgerror.Error {
	return pgerror.New(pgerror.WrongObjectType, `"%s" is not a sequence`, name)
}
