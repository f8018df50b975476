package spicepod

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Storage is where and how Cayenne keeps a dataset's copy. A zero field leaves it to the server.
type Storage struct {
	CayenneStorage
	MetadataDir    string
	TargetFileSize int64 // in bytes
}

// ReadStorage reads the Storage from a reader of the acceleration's Params. A copy that is not Cayenne's, or not on disk, has none.
func (d *Dataset) ReadStorage(params *ParamReader) (s Storage) {
	const metadataDir, targetSize = "cayenne_metadata_dir", "cayenne_target_file_size_mb"
	if a := d.Acceleration; a.Engine != "cayenne" || a.Mode == "memory" {
		params.Unused("the copy is not in Cayenne's files", append([]string{metadataDir, targetSize}, storageKeys...)...)
		return s
	}
	s.CayenneStorage, s.MetadataDir = params.CayenneStorage(d.FullName()), params.Path(metadataDir)
	if params.Text(targetSize, "auto") != "auto" {
		s.TargetFileSize = params.Int(targetSize, 0, 1, maxTargetFileSizeMB) << 20
	}
	return s
}

// ReadEmbeddedFile reads the database that a copy in SQLite or DuckDB names, or returns "".
func (d *Dataset) ReadEmbeddedFile(params *ParamReader) string {
	if a := d.Acceleration; a.Engine == "sqlite" && a.Mode != "memory" {
		return params.Path("sqlite_file")
	} else if a.Engine == "duckdb" && a.Mode != "memory" {
		return params.Path("duckdb_file")
	}
	return ""
}

// storedDataset is a dataset with its Storage.
type storedDataset struct {
	*Dataset
	Storage
	params *ParamReader
}

// checkStorage refuses a pod whose datasets' directories do not go together.
func (d *decoder) checkStorage(pod *Pod) {
	var stored []storedDataset
	for _, dataset := range pod.Datasets {
		if a := dataset.Acceleration; a != nil {
			// A fault in the parameters stops only their dataset.
			params := a.Params.Reader()
			if s := dataset.ReadStorage(params); params.Err() == nil {
				stored = append(stored, storedDataset{dataset, s, params})
			}
		}
	}
	placed := slices.DeleteFunc(slices.Clone(stored), func(s storedDataset) bool { return s.Files() == "" || !s.params.Has("cayenne_file_path") })
	for _, s := range stored {
		if i := slices.IndexFunc(placed, func(p storedDataset) bool { return isInside(s.MetadataDir, p.Files()) }); i >= 0 {
			d.errors = append(d.errors, fmt.Errorf("%s: the cayenne_metadata_dir of dataset %q, %s, is inside the cayenne_file_path of %s; put it outside every data directory",
				s.Place, s.FullName(), s.params.Redact(s.MetadataDir), placed[i].withPath()))
		}
	}
	if slices.ContainsFunc(placed, func(s storedDataset) bool { return s.Files() != placed[0].Files() }) &&
		slices.ContainsFunc(placed, func(s storedDataset) bool { return s.MetadataDir == "" || s.MetadataDir != placed[0].MetadataDir }) {
		var each []string
		for _, s := range placed {
			each = append(each, s.withPath())
		}
		d.errors = append(d.errors, fmt.Errorf("%s: datasets have different cayenne_file_path values without a shared cayenne_metadata_dir: %s; set the same cayenne_metadata_dir on each",
			placed[0].Place, strings.Join(each, ", ")))
	}
}

func (s storedDataset) withPath() string {
	return fmt.Sprintf("%q (%s)", s.FullName(), s.params.Redact(s.Files()))
}

// isInside reports whether a path is a directory or lies under it.
func isInside(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return path != "" && err == nil && filepath.IsLocal(relative)
}
