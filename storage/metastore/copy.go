package metastore

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const walSuffix = "-wal"

// OpenCopy opens a temporary copy of a metastore that nobody has open, since even a reader changes SQLite's files.
// It checks more than Open does.
func OpenCopy(engine, path string) (_ *DB, err error) {
	dir, err := os.MkdirTemp("", "pimento-metastore-")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, os.RemoveAll(dir))
		}
	}()
	copied := filepath.Join(dir, filepath.Base(path))
	if err := copyFile(copied, path); err != nil {
		return nil, fmt.Errorf("could not read metastore %q: %w", path, err)
	}
	if err = copyFile(copied+walSuffix, path+walSuffix); err == nil {
		err = checkLogFile(copied + walSuffix)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("could not read %q: %w", path+walSuffix, err)
	}
	if err := copyFile(copied+markSuffix, path+markSuffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	db, err := open(engine, copied, path)
	if err != nil {
		return nil, err
	} else if err := db.check("integrity_check"); err != nil {
		return nil, errors.Join(fmt.Errorf("could not read metastore %q: %w", path, err), db.Close())
	}
	db.copyDir = dir
	return db, nil
}

func copyFile(to, from string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }() // nothing was written
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

func checkLogFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // nothing was written
	return checkLog(bufio.NewReader(file))
}

// checkLog finds damage in a WAL, also where there is no mark, as with Turso. A bad frame that no commit follows may be a write that a crash cut short.
// The layout is in section 4 of https://www.sqlite.org/fileformat2.html.
func checkLog(r io.Reader) error {
	const headerBytes, frameHeaderBytes, littleEndianMagic, maxPageBytes = 32, 24, 0x377f0682, 1 << 16
	be, header := binary.BigEndian, make([]byte, headerBytes)
	if _, err := io.ReadFull(r, header); err != nil {
		return unlessEnd(err)
	}
	var order binary.ByteOrder = be
	if be.Uint32(header) == littleEndianMagic {
		order = binary.LittleEndian
	}
	var a, b uint32
	add := func(data []byte) {
		for ; len(data) >= 8; data = data[8:] {
			a += order.Uint32(data) + b
			b += order.Uint32(data[4:]) + a
		}
	}
	matches := func(stored []byte) bool { return be.Uint32(stored) == a && be.Uint32(stored[4:]) == b }
	pageBytes, salt := be.Uint32(header[8:]), be.Uint64(header[16:])
	if add(header[:24]); !matches(header[24:]) || pageBytes > maxPageBytes {
		return fmt.Errorf("%w: the header of its WAL fails its checksum", ErrCorrupt)
	}
	frame, firstBad := make([]byte, frameHeaderBytes+pageBytes), 0
	for number := 1; ; number++ {
		if _, err := io.ReadFull(r, frame); err != nil {
			return unlessEnd(err)
		}
		isCurrent, isCommit := be.Uint64(frame[8:]) == salt, be.Uint32(frame[4:]) != 0
		if firstBad > 0 && isCurrent && isCommit {
			return fmt.Errorf("%w: frame %d of its WAL fails its checksum, so the commits from there on cannot be read", ErrCorrupt, firstBad)
		}
		add(frame[:8])
		if add(frame[frameHeaderBytes:]); firstBad == 0 && (!isCurrent || !matches(frame[16:])) {
			firstBad = number
		}
	}
}

func unlessEnd(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return err
}
