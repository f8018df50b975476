package engine

import (
	"pimento/catalog"
	"pimento/catalog/system"
)

var _ system.Session = functionSession{}

func (s functionSession) Scope() *catalog.Scope { return &s.view().Scope }
