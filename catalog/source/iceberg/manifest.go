package iceberg

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"
	"golang.org/x/sync/errgroup"

	"pimento/sql/pgerror"
)

const (
	// parallelRequests is how many small files are read or written at once.
	parallelRequests = 8
	// These estimate the memory of a parsed entry of a manifest, and of each column's statistics in it.
	entryBytes, statisticsBytes = 1000, 500
)

// file is a data file or a delete file of a snapshot. It is immutable.
type file struct {
	iceberg.DataFile
	sequence int64
	// partition has its values by the ID of a partition field. partitionKey is equal within a partition, and empty if its spec has none.
	partition    map[int]raw
	partitionKey string
	// These are by field ID. DataFile would copy them at each call.
	nulls, nans  map[int]int64
	lower, upper map[int][]byte
}

func (t *table) specOf(id int32, path string) (*iceberg.PartitionSpec, error) {
	if spec := t.PartitionSpecByID(int(id)); spec != nil {
		return spec, nil
	}
	return nil, corrupt(path, "the table has no partition spec %d", id)
}

func newFile(described iceberg.DataFile, spec *iceberg.PartitionSpec, sequence int64) (*file, error) {
	f := &file{DataFile: described, sequence: sequence, partition: map[int]raw{},
		nulls: described.NullValueCounts(), nans: described.NaNValueCounts(), lower: described.LowerBoundValues(), upper: described.UpperBoundValues()}
	values := described.Partition()
	for _, field := range spec.Fields() {
		if _, isVoid := field.Transform.(iceberg.VoidTransform); isVoid {
			continue
		}
		value, isGiven := values[field.FieldID]
		r, isKnown := rawOf(value)
		if !isGiven || !isKnown {
			return nil, corrupt(f.FilePath(), `its manifest has no valid value for the partition field "%s"`, field.Name)
		}
		f.partition[field.FieldID] = r
		f.partitionKey += fmt.Sprintf("%d=%v ", spec.ID(), r)
	}
	if sequence < 0 || f.Count() < 0 {
		return nil, corrupt(f.FilePath(), "its manifest has no valid sequence number or count of rows")
	}
	return f, nil
}

// listing has the files of a snapshot that some filters leave, with the data files from the oldest on.
type listing struct {
	data, deletes []*file
	skipped       int
}

func (t *table) list(ctx context.Context, filters []filter) (*listing, error) {
	manifests, err := t.manifests(ctx)
	if err != nil {
		return nil, err
	}
	pruners, parts := map[int32]*pruner{}, make([]listing, len(manifests))
	for _, manifest := range manifests {
		if id := manifest.PartitionSpecID(); pruners[id] == nil {
			spec, err := t.specOf(id, manifest.FilePath())
			if err != nil {
				return nil, err
			}
			pruners[id] = newPruner(spec, filters)
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	for i, manifest := range manifests {
		group.Go(func() error { return t.listManifest(ctx, manifest, pruners[manifest.PartitionSpecID()], &parts[i]) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	all := &listing{}
	for _, part := range slices.Backward(parts) { // writers put new manifests first
		all.data, all.deletes, all.skipped = append(all.data, part.data...), append(all.deletes, part.deletes...), all.skipped+part.skipped
	}
	slices.SortStableFunc(all.data, func(a, b *file) int { return cmp.Compare(a.sequence, b.sequence) })
	return all, nil
}

func (t *table) manifests(ctx context.Context) ([]iceberg.ManifestFile, error) {
	if t.snapshot == nil {
		return nil, nil
	}
	path := t.snapshot.ManifestList
	if path == "" {
		return nil, pgerror.Unsupported("an Iceberg snapshot without a manifest list")
	}
	return cached(t, "list "+path, func() ([]iceberg.ManifestFile, int, error) {
		data, err := t.storage.get(ctx, path)
		if err != nil {
			return nil, 0, err
		}
		manifests, err := iceberg.ReadManifestList(bytes.NewReader(data))
		if err != nil {
			return nil, 0, corrupt(path, "%v", err)
		}
		return manifests, len(manifests) * entryBytes, nil
	})
}

// liveFiles returns how many files the manifest list says that a manifest has. One of version 1 need not say.
func liveFiles(manifest iceberg.ManifestFile) int {
	return int(max(manifest.AddedDataFiles(), 0)) + int(max(manifest.ExistingDataFiles(), 0))
}

func (t *table) listManifest(ctx context.Context, manifest iceberg.ManifestFile, p *pruner, out *listing) (err error) {
	defer catch(&err)
	isData := manifest.ManifestContent() == iceberg.ManifestContentData
	if p.skipsManifest(manifest) {
		if isData {
			out.skipped = liveFiles(manifest)
		}
		return nil
	}
	// Entries inherit the sequence number, which a retried commit may have changed.
	name := fmt.Sprint("manifest ", manifest.SequenceNum(), manifest.FilePath())
	files, err := cached(t, name, func() ([]*file, int, error) { return t.readManifest(ctx, manifest, p.spec) })
	for _, f := range files {
		switch isSkipped := p.skipsPartition(f); {
		case isData && (isSkipped || p.skipsRows(f)):
			out.skipped++
		case isData:
			out.data = append(out.data, f)
		case !isSkipped:
			out.deletes = append(out.deletes, f)
		}
	}
	return err
}

func (t *table) readManifest(ctx context.Context, manifest iceberg.ManifestFile, spec *iceberg.PartitionSpec) (files []*file, size int, _ error) {
	data, err := t.storage.get(ctx, manifest.FilePath())
	if err != nil {
		return nil, 0, err
	}
	entries, err := iceberg.ReadManifest(manifest, bytes.NewReader(data), true)
	if err != nil {
		return nil, 0, corrupt(manifest.FilePath(), "%v", err)
	} else if len(entries) < liveFiles(manifest) {
		return nil, 0, corrupt(manifest.FilePath(), "it has %d of its %d files", len(entries), liveFiles(manifest))
	}
	for _, entry := range entries {
		f, err := newFile(entry.DataFile(), spec, entry.SequenceNum())
		if err != nil {
			return nil, 0, err
		}
		files, size = append(files, f), size+entryBytes+statisticsBytes*len(f.nulls)
	}
	return files, size, nil
}
