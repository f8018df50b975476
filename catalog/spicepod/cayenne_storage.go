package spicepod

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"pimento/storage/objstore"
)

const (
	defaultColdFileSizeMB    = 512
	coldFilesInWarmTier      = 16
	defaultPromotionInterval = time.Minute
)

// CayenneStorage says where a catalog or an accelerated dataset keeps its files.
type CayenneStorage struct {
	// At most one of Dir and Remote is set. With neither, the place is left to the server.
	Dir    string
	Remote *objstore.Remote
	// Datalake is nil without a cold tier.
	Datalake *Datalake
	// Metastore names the engine, or is "" for SQLite.
	Metastore string
}

// Remotes returns the places that are in object storage.
func (s CayenneStorage) Remotes() (remotes []*objstore.Remote) {
	if s.Remote != nil {
		remotes = append(remotes, s.Remote)
	}
	if s.Datalake != nil {
		remotes = append(remotes, &s.Datalake.Remote)
	}
	return remotes
}

// Files returns the directory or the URL of the files, or "".
func (s CayenneStorage) Files() string {
	if s.Remote != nil {
		return s.Remote.String()
	}
	return s.Dir
}

// Datalake is a cold tier. A table's files move there once they take more than WarmMaxBytes.
type Datalake struct {
	Remote                       objstore.Remote
	WarmMaxBytes, TargetFileSize int64
	PromotionInterval            time.Duration
}

var datalakeTuningKeys = []string{"cayenne_datalake_warm_max_bytes", "cayenne_datalake_target_file_size_mb", "cayenne_datalake_promotion_interval_ms"}

// storageKeys are all that CayenneStorage reads.
var storageKeys = slices.Concat([]string{"cayenne_file_path", "cayenne_s3_zone_ids", "cayenne_datalake_location", "cayenne_metastore"},
	datalakeTuningKeys, s3Keys(warmS3), s3Keys(coldS3))

// CayenneStorage reads cayenne_file_path, cayenne_metastore, cayenne_s3_* and cayenne_datalake_*, without I/O.
// name is the catalog's or the dataset's, for the buckets of cayenne_s3_zone_ids.
func (r *ParamReader) CayenneStorage(name string) (s CayenneStorage) {
	s.Metastore = strings.TrimPrefix(r.OneOf("cayenne_metastore", "sqlite", "turso"), "sqlite")
	path, zones := r.Text("cayenne_file_path", ""), r.Text("cayenne_s3_zone_ids", "")
	switch {
	case strings.Contains(path, "://") && !strings.HasPrefix(path, "file://"):
		s.Remote = r.s3Access(warmS3, r.s3URL("cayenne_file_path"))
	case path != "":
		s.Dir = r.Path("cayenne_file_path")
	case zones != "":
		s.Remote = r.s3Access(warmS3, r.zoneURLs(zones, name)...)
		s.Remote.CreatesBuckets = true
	}
	if path != "" {
		r.Unused("cayenne_file_path names the place", "cayenne_s3_zone_ids")
	}
	// The cold tier has its own credentials and endpoint, or else shares all: a key must not go to another's server.
	access := warmS3
	if slices.ContainsFunc(s3Keys(coldS3), r.Has) {
		access = coldS3
	}
	if r.Text("cayenne_datalake_location", "") != "" {
		s.Datalake = r.datalake(access)
	} else {
		r.Unused("there is no cayenne_datalake_location", slices.Concat(datalakeTuningKeys, s3Keys(coldS3))...)
	}
	if s.Remote == nil && (s.Datalake == nil || access == coldS3) {
		r.Unused("cayenne_file_path is not on S3", s3Keys(warmS3)...)
	}
	return s
}

func (r *ParamReader) datalake(access string) *Datalake {
	number := func(key string, otherwise, least, most int64) int64 {
		if r.Text(key, "") == "auto" {
			return otherwise
		}
		return r.Int(key, otherwise, least, most)
	}
	lake := &Datalake{Remote: *r.s3Access(access, r.s3URL("cayenne_datalake_location"))}
	lake.TargetFileSize = number("cayenne_datalake_target_file_size_mb", defaultColdFileSizeMB, 1, maxTargetFileSizeMB) << 20
	lake.WarmMaxBytes = number("cayenne_datalake_warm_max_bytes", coldFilesInWarmTier*lake.TargetFileSize, 0, math.MaxInt64)
	lake.PromotionInterval = time.Millisecond *
		time.Duration(number("cayenne_datalake_promotion_interval_ms", defaultPromotionInterval.Milliseconds(), 1, math.MaxInt32))
	return lake
}

// Unused warns of each of some keys that is given.
func (r *ParamReader) Unused(reason string, keys ...string) {
	for _, key := range keys {
		if v, found := r.find(key); found {
			r.decoder.warn(v, "it has no effect, since "+reason)
		}
	}
}

// withStorage lets a section have the keys that catalogStorage reads.
func withStorage(readers fields) fields {
	for _, key := range storageKeys {
		readers[key] = readElsewhere
	}
	return readers
}

func (d *decoder) catalogStorage(catalog value, c *Catalog) {
	params, ok := catalog.find("params")
	if !ok || params.kind != mapping {
		return
	}
	r := d.params(params).Reader()
	storage := r.CayenneStorage(c.Name)
	if c.DataDir != "" && (storage.Dir != "" || storage.Remote != nil) {
		r.Unused("the files have another place", "cayenne_data_dir")
	}
	c.DataDir, c.Remote, c.Datalake = cmp.Or(storage.Dir, c.DataDir), storage.Remote, storage.Datalake
	c.Metastore = storage.Metastore
	for _, err := range r.decoder.errors {
		d.errors = append(d.errors, errors.New(r.Redact(err.Error())))
	}
	d.warnings = append(d.warnings, r.decoder.warnings...)
}
