package engine

import (
	"pimento/catalog"
	"pimento/sql/extension"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// Type implements catalog.TypeResolver.
func (s functionSession) Type(name catalog.Name) (*types.Type, error) { return s.view().Type(name) }

// TypeByOID implements catalog.TypeResolver.
func (s functionSession) TypeByOID(oid uint32) *types.Type { return s.view().TypeByOID(oid) }

// Extensions implements catalog.ExtensionResolver.
func (s functionSession) Extensions(name catalog.Name) ([]*catalog.Extension, error) {
	return s.view().Extensions(name)
}

// Installed implements catalog.ExtensionResolver.
func (s functionSession) Installed(e *extension.Extension) *catalog.Extension {
	return s.view().Installed(e)
}

// typeByOID finds the type of a parameter as the next statement will see it, or returns nil.
func (s *Session) typeByOID(oid uint32) *types.Type {
	if catalog.OID(oid) < catalog.FirstOID {
		return types.ByOID(oid)
	}
	s.begin(now())
	s.takeSnapshot()
	return s.view().TypeByOID(oid)
}

// renewTypes replaces each user's type in a list, which may have gaps, by its present definition.
func (s *Session) renewTypes(list []*types.Type) error {
	for i, t := range list {
		if t == nil || !catalog.IsUserType(t) {
			continue
		}
		renewed := s.typeByOID(t.OID)
		if renewed == nil {
			return pgerror.New(pgerror.UndefinedObject, "type with OID %d does not exist", t.OID)
		}
		list[i] = renewed
	}
	return nil
}
