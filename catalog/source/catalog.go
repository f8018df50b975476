package source

import (
	"context"

	"pimento/catalog/spicepod"
)

// Catalog is a whole database of another system.
type Catalog interface {
	// Tables lists the tables and views that can be read.
	Tables(ctx context.Context) ([]Listed, error)
	Close()
}

// Listed is a table of a Catalog. From is what a dataset of it has.
type Listed struct {
	Schema, Name, From string
	// IsView is set for any relation whose changes the source does not log whole.
	IsView bool
}

// CatalogOpener is an Opener for a spicepod.RemoteCatalog's Template.
type CatalogOpener func(template *spicepod.Dataset, params *spicepod.ParamReader) (Catalog, error)

var catalogOpeners = map[string]CatalogOpener{}

// RegisterCatalog lets a connector provide catalogs. It is called only while packages initialize.
func RegisterCatalog(connector string, open CatalogOpener) { catalogOpeners[connector] = open }

// FindCatalog returns a connector's CatalogOpener, or nil.
func FindCatalog(connector string) CatalogOpener { return catalogOpeners[connector] }
