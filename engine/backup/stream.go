package backup

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"pimento/storage/objstore"
)

// messageBytes is the size of the pieces in which a backup is sent.
const messageBytes = 256 << 10

// Send writes a backup as a tar stream. It keeps a temporary file in scratchDir.
func (c *Contents) Send(ctx context.Context, scratchDir string, to io.Writer) error {
	m, buffered := c.manifest(), bufio.NewWriterSize(to, messageBytes)
	archive := tar.NewWriter(buffered)
	var sent sums
	put := func(name string, size int64, contents io.Reader) error {
		if err := archive.WriteHeader(&tar.Header{Name: name, Size: size, Mode: 0o600, ModTime: m.Created}); err != nil {
			return err
		}
		return sent.copy(name, archive, contents)
	}
	for number, image := range c.images {
		if err := image.Export(ctx, scratchDir, func(name string, size int64, contents io.Reader) error {
			return put(storeDir(number)+"/"+name, size, contents)
		}); err != nil {
			return err
		}
	}
	text, err := json.MarshalIndent(m, "", "  ")
	if text = append(text, '\n'); err != nil {
		return err
	} else if err := put(manifestName, int64(len(text)), bytes.NewReader(text)); err != nil {
		return err
	} else if err := put(sumsName, int64(sent.Len()), strings.NewReader(sent.String())); err != nil {
		return err
	}
	return errors.Join(archive.Close(), buffered.Flush())
}

func (c *Contents) manifest() *Manifest {
	m := &Manifest{Format: Format, Created: time.Now().UTC().Truncate(time.Second), Catalogs: append([]string{}, c.catalogs...), Reloaded: []string{}, Totals: c.totals()}
	for _, table := range catalogOf(c.images[0]).Datasets() {
		if d := table.Dataset; d.InMemory || d.Embedded.Engine != "" {
			m.Reloaded = append(m.Reloaded, nameOf(table))
		}
	}
	return m
}

// Receive makes a backup, in a directory that is missing or empty, of what send writes as Send does. If it fails, it leaves the directory empty.
func Receive(dir string, send func(io.Writer) error) (*Manifest, error) {
	_, err := os.Lstat(dir)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err := checkEmpty(dir); err != nil {
		return nil, err
	} else if err := makePrivateDir(dir); err != nil {
		return nil, err
	}
	to := objstore.NewLocal(dir)
	// Only one of two backups into the same directory gets past this, and may clean up.
	if err := os.Mkdir(to.Path(storesDir), 0o700); err != nil {
		return nil, err
	}
	r, w := io.Pipe()
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		_ = w.CloseWithError(send(w)) // it cannot fail
	}()
	list, err := unpack(r, to)
	if err == nil {
		err = to.Replace(sumsName, list)
	}
	_ = r.Close() // likewise
	if <-sent; err != nil {
		for _, name := range []string{sumsName, manifestName, storesDir} {
			err = errors.Join(err, os.RemoveAll(to.Path(name)))
		}
		if isNew {
			err = errors.Join(err, os.Remove(dir))
		}
		return nil, err
	}
	return readManifest(dir)
}

func checkEmpty(dir string) error {
	entries, err := os.ReadDir(dir)
	if len(entries) > 1 || len(entries) == 1 && entries[0].Name() != "lost+found" {
		return fmt.Errorf("%q is not empty; name a new directory", dir)
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// makePrivateDir takes a directory that is missing or empty.
func makePrivateDir(dir string) error {
	err := objstore.MakeDir(dir)
	if err == nil {
		_ = os.Chmod(dir, 0o700) // a mount may be another's, and all that goes into it is private anyway
	}
	return err
}

var errCutShort = errors.New("the backup was cut short, or damaged on its way")

// unpack stores every file but sumsName, whose text it returns.
func unpack(from io.Reader, to objstore.Store) ([]byte, error) {
	archive, dirs := tar.NewReader(from), map[string]bool{}
	var received sums
	for {
		header, err := archive.Next()
		if err == io.EOF { // a failed send may wrap it
			return nil, errCutShort
		} else if err != nil {
			return nil, err
		} else if header.Name == sumsName {
			break
		} else if !fs.ValidPath(header.Name) || header.Name != manifestName && !strings.HasPrefix(header.Name, storesDir+"/") {
			return nil, fmt.Errorf("the server has sent %q, which is no part of a backup of format %d", header.Name, Format)
		}
		w, err := to.Create(header.Name)
		if err != nil {
			return nil, err
		} else if err := received.copy(header.Name, w, archive); err != nil {
			return nil, errors.Join(err, w.Close())
		} else if err := objstore.Seal(w); err != nil {
			return nil, err
		}
		dirs[path.Dir(header.Name)] = true
	}
	claimed, err := io.ReadAll(io.LimitReader(archive, int64(received.Len())+1))
	if err != nil {
		return nil, err
	} else if _, ok := listedNames(received.String()); !ok || string(claimed) != received.String() {
		return nil, errCutShort
	} else if _, err := io.Copy(io.Discard, from); err != nil {
		return nil, err
	}
	for dir := range dirs {
		if err := to.SyncNames(dir); err != nil {
			return nil, err
		}
	}
	return claimed, nil
}
