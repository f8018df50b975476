package bulk

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"pimento/catalog/source/files"
	"pimento/sql/pgerror"
)

const copyFileBufferBytes = 256 << 10

const useClientCopy = `COPY %s instructs the Pimento server process to %s a file. You may want a client-side facility such as psql's \copy.`

// copyFiles are the server's files that one COPY reads.
type copyFiles struct {
	paths []string
	// named is the file, already open, unless the name is a pattern.
	named *os.File
	size  int64
}

// findCopyFiles takes a name as a pattern only if no file has it. A relative one is in the data directory.
func findCopyFiles(dataDir, name string) (found copyFiles, err error) {
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(dataDir, name)
	}
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return found, pgerror.New(pgerror.WrongObjectType, `"%s" is a directory`, name)
	} else if err == nil {
		found.size = info.Size()
	} else if matches, err := filepath.Glob(path); err == nil {
		for _, match := range matches {
			if info, err := os.Stat(match); err != nil || !info.IsDir() && !strings.HasPrefix(filepath.Base(match), ".") {
				if found.paths = append(found.paths, match); err == nil {
					found.size += info.Size()
				}
			}
		}
	}
	if found.paths == nil {
		found.named, err = openCopyFile(path, name)
		return found, err
	}
	return found, nil
}

func openCopyFile(path, name string) (*os.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fileError(err, `could not open file "`+name+`" for reading`).WithHint(useClientCopy, "FROM", "read")
	}
	return file, nil
}

func (f copyFiles) close() {
	if f.named != nil {
		_ = f.named.Close() // it was only read
	}
}

func (f copyFiles) each(read func(io.Reader) error) error {
	if f.named != nil {
		return readCopyFile(f.named.Name(), f.named, read)
	}
	for _, path := range f.paths {
		file, err := openCopyFile(path, path)
		if err != nil {
			return err
		}
		err = readCopyFile(path, file, read)
		_ = file.Close() // it was only read
		if err != nil {
			e := *pgerror.From(err)
			return e.Within(`file "` + path + `"`)
		}
	}
	return nil
}

// readCopyFile undoes gzip or zstd, if the file's name ends as theirs do.
func readCopyFile(name string, file io.Reader, read func(io.Reader) error) error {
	if !files.IsCompressed(name) {
		return read(file)
	}
	inflated, err := files.Decompress(io.NopCloser(file))
	if err != nil {
		return inflateError(err)
	}
	defer func() { _ = inflated.Close() }() // it was only read
	return read(inflatingReader{inflated})
}

type inflatingReader struct{ in io.Reader }

func (r inflatingReader) Read(p []byte) (int, error) {
	n, err := r.in.Read(p)
	return n, inflateError(err)
}

func inflateError(err error) error {
	if _, isKnown := errors.AsType[*pgerror.Error](err); isKnown || err == nil || err == io.EOF {
		return err
	}
	return pgerror.New(pgerror.BadCopyFileFormat, "could not decompress COPY file: %v", err)
}

func createCopyFile(path string) (*os.File, error) {
	if scheme, _, isURL := strings.Cut(path, "://"); isURL && files.FindStore(scheme) != nil {
		return nil, pgerror.Unsupported("COPY to a URL").WithHint("Write a file, and upload that.")
	} else if !filepath.IsAbs(path) {
		return nil, pgerror.New(pgerror.InvalidName, "relative path not allowed for COPY to file")
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, fileError(err, `could not open file "`+path+`" for writing`).WithHint(useClientCopy, "TO", "write")
	}
	return file, nil
}

type copyFileWriter struct {
	buffer *bufio.Writer
	file   *os.File
}

func (w copyFileWriter) Write(p []byte) (int, error) {
	n, err := w.buffer.Write(p)
	return n, copyWriteError(err)
}

func (w copyFileWriter) Close() error {
	return copyWriteError(errors.Join(w.buffer.Flush(), w.file.Close()))
}

func copyWriteError(err error) error {
	if err == nil {
		return nil
	}
	return fileError(err, "could not write to COPY file")
}

// fileError gives a failed system call PostgreSQL's code and wording.
func fileError(err error, what string) *pgerror.Error {
	code := pgerror.IOError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		code = pgerror.UndefinedFile
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		code = pgerror.InsufficientPrivilege
	case errors.Is(err, syscall.EISDIR), errors.Is(err, syscall.ENOTDIR):
		code = pgerror.WrongObjectType
	case errors.Is(err, syscall.ENOSPC):
		code = pgerror.DiskFull
	}
	reason := err.Error()
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		reason = strings.ToUpper(errno.Error()[:1]) + errno.Error()[1:]
	}
	return pgerror.New(code, "%s: %s", what, reason)
}
