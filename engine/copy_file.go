package engine

import (
	"bufio"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"pimento/sql/pgerror"
)

const copyFileBufferBytes = 256 << 10

const useClientCopy = `COPY %s instructs the Pimento server process to %s a file. You may want a client-side facility such as psql's \copy.`

// openCopyFile opens a file on the server. A relative name is in the data directory.
func (e *Engine) openCopyFile(name string) (*os.File, error) {
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(e.dataDir, name)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, pgerror.New(pgerror.WrongObjectType, `"%s" is a directory`, name)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fileError(err, `could not open file "`+name+`" for reading`).WithHint(useClientCopy, "FROM", "read")
	}
	return file, nil
}

func createCopyFile(path string) (*os.File, error) {
	if !filepath.IsAbs(path) {
		return nil, pgerror.New(pgerror.InvalidName, "relative path not allowed for COPY to file")
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644)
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
