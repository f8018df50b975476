package txn

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/storage/cayenne"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/objstore"
)

// catalogsDir has a directory for each catalog that the data directory has served. It is empty if the catalog is kept elsewhere.
const catalogsDir = "catalogs"

// dirOf returns the part of the data directory that is a catalog's, or "" for the default store's name, which is "".
func dirOf(name string) string {
	if name == "" {
		return ""
	}
	return path.Join(catalogsDir, strings.ReplaceAll(url.PathEscape(name), ".", "%2E"))
}

// ServedCatalogs returns the names of the catalogs that a data directory has served.
func ServedCatalogs(dataDir string) (names []string, _ error) {
	entries, err := os.ReadDir(filepath.Join(dataDir, catalogsDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if name, err := url.PathUnescape(entry.Name()); err == nil && path.Base(dirOf(name)) == entry.Name() && !entry.Type().IsRegular() {
			names = append(names, name)
		}
	}
	return names, nil
}

// NoteCatalog makes a catalog one of ServedCatalogs, so that a backup of the stopped server cannot leave it out unnoticed.
func (c *Config) NoteCatalog(name string) error {
	return objstore.MakeDir(filepath.Join(c.DataDir, dirOf(name)))
}

// StoreOptions returns those of a catalog, which need not be declared, or for "" of the default store. It changes no file.
func (c *Config) StoreOptions(name string, restored Restored) (cayenne.Options, error) {
	return c.placedOptions(name, restored, *c.sharedCaches())
}

func (c *Config) placedOptions(name string, restored Restored, caches datafile.Caches) (cayenne.Options, error) {
	declared, shared := spicepod.Catalog{Name: name}, c.sharedPlace(dirOf(name))
	if i := slices.IndexFunc(c.Catalogs, func(d spicepod.Catalog) bool { return d.Name == name }); i >= 0 {
		declared = c.Catalogs[i]
	}
	if restored.IgnoresPlaces {
		declared, shared = spicepod.Catalog{Name: name, TargetFileSize: declared.TargetFileSize, Tuning: declared.Tuning}, objstore.Address{}
	}
	options := c.storeOptions(filepath.Join(c.DataDir, dirOf(name)), declared, caches)
	err := openRemotes(&options, &declared, shared)
	return options, err
}

// SiteOf returns where a dataset's rows are to be kept.
func SiteOf(s spicepod.Storage) (site catalog.DatasetSite, tier catalog.DatasetTier) {
	site = catalog.DatasetSite{Files: s.Files(), MetadataDir: s.MetadataDir, Metastore: s.Metastore}
	if lake := s.Datalake; lake != nil {
		site.Cold = lake.Remote.String()
		tier = catalog.DatasetTier{WarmMaxBytes: lake.WarmMaxBytes, Interval: lake.PromotionInterval, FileBytes: lake.TargetFileSize}
	}
	return site, tier
}

// Capture returns an image of each store, all of one moment, and the names of the catalogs, whose images follow the default store's.
func (m *Manager) Capture() (images []*cayenne.Image, catalogs []string, err error) {
	stores := make([]*cayenne.Store, len(m.stores))
	for i, s := range m.stores {
		stores[i] = s.Store
	}
	images, err = cayenne.Capture(stores...)
	return images, m.names[1:], err
}
