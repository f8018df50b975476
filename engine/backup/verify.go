package backup

import (
	"cmp"
	"context"
	"fmt"

	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/storage/cayenne"
)

// Verify checks a backup, or else a data directory that no server has open, and passes report each fault.
// It calls pod only for a data directory, and fails only if it cannot go on.
func Verify(ctx context.Context, dir string, pod func() (*spicepod.Pod, error), report func(error)) (_ Totals, err error) {
	c, faults, err := openEither(ctx, dir, pod)
	if err != nil {
		return Totals{}, err
	}
	defer func() { err = cmp.Or(err, c.Close()) }()
	if err := context.Cause(ctx); err != nil {
		return Totals{}, err
	}
	for _, fault := range faults {
		report(fault)
	}
	for _, image := range c.images {
		if err := image.Verify(ctx, func(id cayenne.TableID, fault error) {
			if table, ok := catalogOf(image).Object(catalog.OID(id)).(*catalog.Table); ok {
				fault = fmt.Errorf("table %s: %w", nameOf(table), fault)
			}
			report(fault)
		}); err != nil {
			return Totals{}, err
		}
	}
	return c.totals(), nil
}

func openEither(ctx context.Context, dir string, loadPod func() (*spicepod.Pod, error)) (_ *Contents, faults []error, _ error) {
	if !IsBackup(dir) {
		pod, err := loadPod()
		if err != nil {
			return nil, nil, err
		}
		return openStopped(dir, pod)
	}
	m, err := readManifest(dir)
	if err != nil {
		return nil, nil, err
	}
	c, faults := openBackup(dir, m)
	return c, append(checkSums(ctx, dir), faults...), nil
}

func nameOf(table *catalog.Table) string {
	return catalog.Name{Database: table.Database, Schema: table.Schema, Object: table.Name}.Quoted()
}
