package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/engine/txn"
	"pimento/storage/cayenne"
	"pimento/storage/objstore"
)

// cacheBytes is small, since each file is read once.
const cacheBytes = 128 << 20

// Contents is the stores of a server or of a backup at one moment. It must be closed.
type Contents struct {
	// images starts with the default store's, and catalogs names the others.
	images   []*cayenne.Image
	catalogs []string
}

// Capture returns the contents of a running server.
func Capture(stores *txn.Manager) (*Contents, error) {
	images, catalogs, err := stores.Capture()
	if err != nil {
		return nil, err
	}
	return &Contents{images, catalogs}, nil
}

// Close lets the files go.
func (c *Contents) Close() error { return cayenne.CloseImages(c.images) }

func catalogOf(image *cayenne.Image) *catalog.Catalog {
	return image.Snapshot().Catalog().(*catalog.Catalog)
}

// withDefault returns the names of all stores.
func withDefault(catalogs []string) []string { return append([]string{""}, catalogs...) }

// openEach opens the stores that it can, and returns why it cannot open the others.
func openEach(catalogs []string, open func(number int, name string) (*cayenne.Image, error)) (c *Contents, faults []error) {
	c = &Contents{catalogs: catalogs}
	for number, name := range withDefault(catalogs) {
		image, err := open(number, name)
		if err == nil {
			c.images = append(c.images, image)
		} else if name == "" {
			faults = append(faults, err)
		} else {
			faults = append(faults, fmt.Errorf("catalog %q: %w", name, err))
		}
	}
	return c, faults
}

// whole fails unless every store has been opened.
func whole(c *Contents, faults []error) (*Contents, error) {
	if faults != nil {
		return nil, errors.Join(append(faults, c.Close())...)
	}
	return c, nil
}

func configOf(dataDir string, pod *spicepod.Pod) *txn.Config {
	return &txn.Config{DataDir: dataDir, Catalogs: pod.Catalogs, Cluster: pod.Runtime.Scheduler, CacheBytes: cacheBytes}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

// OpenStopped returns the contents of a data directory that no server has open. The pod says where the rest of them are.
func OpenStopped(dataDir string, pod *spicepod.Pod) (*Contents, error) {
	c, faults, err := openStopped(dataDir, pod)
	if err != nil {
		return nil, err
	}
	return whole(c, faults)
}

func openStopped(dataDir string, pod *spicepod.Pod) (_ *Contents, faults []error, _ error) {
	config := configOf(dataDir, pod)
	restored, err := txn.ReadRestored(dataDir)
	if err != nil {
		return nil, nil, err
	} else if !exists(filepath.Join(dataDir, metadataDir)) {
		return nil, nil, fmt.Errorf("%q is not a data directory: it has no metadata", dataDir)
	}
	catalogs, err := txn.ServedCatalogs(dataDir)
	if err != nil {
		return nil, nil, err
	}
	for _, declared := range pod.Catalogs {
		if !slices.Contains(catalogs, declared.Name) && !restored.IgnoresPlaces && declared.MetadataDir != "" && exists(declared.MetadataDir) {
			catalogs = append(catalogs, declared.Name)
		}
	}
	c, faults := openEach(catalogs, func(_ int, name string) (*cayenne.Image, error) {
		options, err := config.StoreOptions(name, restored)
		if err != nil {
			return nil, err
		} else if !exists(options.MetadataDir) {
			return nil, fmt.Errorf("%q is missing; give the --spicepod that says where the catalog is, or remove its directory under %q if it is gone",
				options.MetadataDir, filepath.Join(dataDir, "catalogs"))
		}
		return cayenne.OpenImage(options, remotesOf(pod))
	})
	if i := slices.IndexFunc(faults, func(err error) bool { return errors.Is(err, cayenne.ErrInUse) }); i >= 0 {
		return nil, nil, errors.Join(faults[i], c.Close())
	}
	return c, faults, nil
}

// storeDir returns the part of a backup that has one of its stores.
func storeDir(number int) string { return storesDir + "/" + strconv.Itoa(number) }

func openBackup(dir string, m *Manifest) (*Contents, []error) {
	config := configOf(dir, &spicepod.Pod{})
	return openEach(m.Catalogs, func(number int, name string) (*cayenne.Image, error) {
		options, err := config.StoreOptions(name, txn.Restored{})
		if err != nil {
			return nil, err
		}
		return cayenne.OpenExported(filepath.Join(dir, storeDir(number)), options)
	})
}

// declarations returns a pod's accelerated datasets, and those that its remote catalogs make theirs from.
func declarations(pod *spicepod.Pod) []*spicepod.Dataset {
	all := slices.Clone(pod.Datasets)
	for _, remote := range pod.RemoteCatalogs {
		all = append(all, &remote.Template)
	}
	return slices.DeleteFunc(all, func(d *spicepod.Dataset) bool { return d.Acceleration == nil })
}

// remotesOf reaches the object storage of a pod's datasets with their credentials.
func remotesOf(pod *spicepod.Pod) cayenne.OpenRemote {
	return func(url string) (objstore.Store, error) {
		for _, d := range declarations(pod) {
			params := d.Acceleration.Params.Reader()
			for _, remote := range d.ReadStorage(params).Remotes() {
				if remote.String() != url {
					continue
				} else if err := params.Err(); err != nil {
					return nil, errors.New(params.Redact(err.Error()))
				}
				return remote.Open("")
			}
		}
		return nil, fmt.Errorf("a dataset has files in %s; give the --spicepod that has the credentials", url)
	}
}
