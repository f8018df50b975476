package iceberg

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	icetable "github.com/apache/iceberg-go/table"

	"pimento/sql/pgerror"
)

const hintName = "version-hint.text"

var (
	metadataSuffix = regexp.MustCompile(`\.metadata\.json(\.gz)?$`)
	// versionedName does not match a bare UUID, under which Hadoop drafts a commit.
	versionedName = regexp.MustCompile(`^(?:v?(\d+)|(\d+)-[[:xdigit:]]{8}-[[:xdigit:]-]+)(?:\.gz|\.zstd)?\.metadata\.json(?:\.gz)?$`)
)

// folderHome is a table without a catalog. If it has a numbered version hint, it follows the protocol
// of Hadoop's tables: the writer who creates the next vN.metadata.json has committed.
type folderHome struct {
	*connection
	place
}

func (h folderHome) metadata(name string) string { return h.folder + "/metadata/" + name }

func (h folderHome) load(ctx context.Context) (_ *table, err error) {
	defer catch(&err)
	found, s := metadataFile{path: h.file}, h.storageAt(h.folder, nil)
	if h.file != "" {
		s = h.storageAt(h.file, nil)
		found.data, err = s.get(ctx, h.file)
	} else {
		found, err = h.current(ctx, s)
	}
	if err != nil {
		return nil, err
	}
	metadata, err := icetable.ParseMetadataBytes(found.data)
	if errors.Is(err, icetable.ErrInvalidMetadataFormatVersion) {
		return nil, pgerror.Unsupported(`the Iceberg format version of "%s"`, found.path)
	} else if err != nil {
		return nil, corrupt(found.path, "%v", err)
	}
	t := newTable(metadata, found.path, s)
	if t.number = found.number; found.number == 0 {
		t.readOnly = pgerror.Unsupported("writing to an Iceberg table in a folder that has no numbered %s", hintName).
			WithDetail("Its catalog would not see the commit, and would drop it with the next.").WithHint("Name the table in its REST catalog.")
	}
	return t, nil
}

type metadataFile struct {
	path string
	data []byte
	// number is set if the version hint has led to it.
	number int64
}

func (h folderHome) current(ctx context.Context, s *storage) (found metadataFile, _ error) {
	data, err := s.get(ctx, h.metadata(hintName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return found, err
	}
	hint := strings.TrimSpace(string(data))
	if number, err := strconv.ParseInt(hint, 10, 32); err == nil {
		if found, err = h.follow(ctx, s, number); err != nil || found.path != "" {
			return found, err
		}
	} else if hint != "" && !strings.Contains(hint, "/") {
		if found.path = h.metadata(hint); !metadataSuffix.MatchString(hint) {
			found.path += ".metadata.json"
		}
	}
	if found.path == "" {
		if found.path, err = h.newest(ctx, s); err != nil {
			return found, err
		}
	}
	found.data, err = s.get(ctx, found.path)
	return found, err
}

// follow returns the last of the consecutive versions from a hinted one, which may be behind.
func (h folderHome) follow(ctx context.Context, s *storage, number int64) (found metadataFile, _ error) {
	for ; found.path == "" || found.number == number-1; number++ {
		for _, form := range []string{"v%d.metadata.json", "v%d.gz.metadata.json", "v%d.metadata.json.gz"} {
			path := h.metadata(fmt.Sprintf(form, number))
			if data, err := s.get(ctx, path); err == nil {
				found = metadataFile{path, data, number}
				break
			} else if !errors.Is(err, fs.ErrNotExist) {
				return found, err
			}
		}
		if found.path == "" {
			break
		}
	}
	return found, nil
}

// newest returns the metadata file that has the highest version in its name.
func (h folderHome) newest(ctx context.Context, s *storage) (string, error) {
	names, err := s.children(ctx, h.folder+"/metadata")
	var newest []string
	highest := int64(-1)
	for _, name := range names {
		if parts := versionedName.FindStringSubmatch(name); parts != nil {
			if number, _ := strconv.ParseInt(parts[1]+parts[2], 10, 64); number > highest {
				highest, newest = number, []string{name}
			} else if number == highest {
				newest = append(newest, name)
			}
		}
	}
	switch {
	case err != nil:
		return "", err
	case newest == nil:
		return "", pgerror.New(pgerror.UndefinedFile, `there is no Iceberg metadata file in "%s"`, h.metadata("")).WithHint("Write in from the folder that holds metadata/.")
	case len(newest) > 1:
		return "", pgerror.New(pgerror.ObjectNotInPrerequisiteState, `"%s" and "%s" have the same version, and only the table's catalog knows which was committed`, h.metadata(newest[0]), newest[1]).
			WithHint("Name the table in its REST catalog, or set metadata_path.")
	}
	return h.metadata(newest[0]), nil
}

func (h folderHome) commit(ctx context.Context, base *table, change icetable.TableCommit) error {
	if base.Properties().Get(icetable.MetadataCompressionKey, "none") != "none" { // its writers would commit the same version under another name
		return fmt.Errorf("%w: %w", errRefused, pgerror.Unsupported("writing to an Iceberg table in a folder whose metadata is compressed"))
	}
	var data []byte
	next, err := icetable.UpdateTableMetadata(base.Metadata, change.Updates, base.path)
	if err == nil {
		data, err = json.Marshal(next)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errRefused, err)
	}
	number := strconv.FormatInt(base.number+1, 10)
	if err := base.storage.put(ctx, h.metadata("v"+number+".metadata.json"), data, true); errors.Is(err, fs.ErrExist) {
		return icetable.ErrCommitFailed
	} else if err != nil {
		return err
	}
	_ = base.storage.put(ctx, h.metadata(hintName), []byte(number), false) // readers look past a hint that is behind
	return nil
}
