package backup

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Format numbers the layout of a backup. Its stores have the numbers of their metastores.
const Format = 1

const (
	manifestName = "backup.json"
	// sumsName has a line for each other file, as sha256sum writes them. The manifest's is the last.
	sumsName  = "SHA256SUMS"
	storesDir = "stores"
	// metadataDir is what every data directory has.
	metadataDir = "metadata"
)

// Manifest describes a backup.
type Manifest struct {
	Format  int       `json:"format"`
	Created time.Time `json:"created"`
	// Catalogs names the stores that follow the default one.
	Catalogs []string `json:"catalogs"`
	// Reloaded names the datasets whose copies are not in it, because they are in memory, SQLite or DuckDB.
	Reloaded []string `json:"reloaded"`
	Totals
}

// Totals counts what some stores hold.
type Totals struct {
	Tables int `json:"tables"`
	Rows   int `json:"rows"`
	Files  int `json:"files"`
}

func (t Totals) String() string {
	return fmt.Sprintf("tables: %d, rows: %d, data files: %d", t.Tables, t.Rows, t.Files)
}

func (c *Contents) totals() (t Totals) {
	for _, image := range c.images {
		tables, size := image.Size()
		t = Totals{t.Tables + tables, t.Rows + size.Rows, t.Files + size.Files}
	}
	return t
}

// IsBackup reports whether a directory has any part of one, and is not a data directory.
func IsBackup(dir string) bool {
	has := func(name string) bool { return exists(filepath.Join(dir, name)) }
	return (has(manifestName) || has(storeDir(0))) && !has(metadataDir)
}

func readManifest(dir string) (*Manifest, error) {
	path, m := filepath.Join(dir, manifestName), &Manifest{}
	if !IsBackup(dir) {
		return nil, fmt.Errorf("%q is not a backup: it has no %s", dir, manifestName)
	} else if !exists(filepath.Join(dir, sumsName)) {
		return nil, fmt.Errorf("the backup in %q was not finished: it has no %s", dir, sumsName)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	} else if err := json.Unmarshal(text, m); m.Format > Format {
		return nil, fmt.Errorf("%q has format %d, and this release reads up to %d", path, m.Format, Format)
	} else if err != nil || m.Format < 1 {
		return nil, fmt.Errorf("%q is damaged", path)
	}
	return m, nil
}

// sums builds the text of sumsName.
type sums struct{ strings.Builder }

// copy copies a file, and adds its line.
func (s *sums) copy(name string, to io.Writer, from io.Reader) error {
	hash := sha256.New()
	_, err := io.Copy(io.MultiWriter(to, hash), from)
	s.WriteString(hex.EncodeToString(hash.Sum(nil)) + "  " + name + "\n")
	return err
}

// listedNames returns the file of each line of sumsName, or false if that has not been written by sums.
func listedNames(text string) (names []string, ok bool) {
	for line := range strings.Lines(text) {
		sum, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "  ")
		if len(sum) != 2*sha256.Size || !fs.ValidPath(name) {
			return nil, false
		}
		names = append(names, name)
	}
	return names, strings.HasSuffix(text, "  "+manifestName+"\n")
}

// checkSums returns an error for each file of a backup that is not as it was written.
func checkSums(ctx context.Context, dir string) (faults []error) {
	path := filepath.Join(dir, sumsName)
	text, err := os.ReadFile(path)
	if err != nil {
		return []error{err}
	}
	names, ok := listedNames(string(text))
	if !ok {
		return []error{fmt.Errorf("%q is damaged", path)}
	}
	for i, line := range strings.SplitAfter(string(text), "\n")[:len(names)] {
		if err := context.Cause(ctx); err != nil {
			return []error{err}
		}
		var found sums
		file, err := os.Open(filepath.Join(dir, names[i]))
		if err == nil {
			err = errors.Join(found.copy(names[i], io.Discard, file), file.Close())
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("could not read a file that %s lists: %w", sumsName, err))
		} else if found.String() != line {
			faults = append(faults, fmt.Errorf("%q does not match its checksum in %s", file.Name(), sumsName))
		}
	}
	return faults
}
