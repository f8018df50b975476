package client

import (
	"bufio"
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
)

// copyChunk is the size of the messages in which COPY data is sent.
const copyChunk = 256 << 10

// copyFile is the client's end of a \copy.
type copyFile struct {
	*os.File
	// buffer is set for a file that is written.
	buffer *bufio.Writer
	// size is that of a plain file that is read, or 0. moved counts the bytes so far.
	size  int64
	moved atomic.Int64
}

// isNamed reports whether there is a file, other than standard input.
func (f *copyFile) isNamed() bool { return f != nil && f.File != os.Stdin }

var (
	copyToken = regexp.MustCompile(`(?s)^\s*(?:[eE]'(?:\\.|''|[^'\\])*'|'(?:''|[^'])*'|"(?:""|[^"])*"|[()]|[^\s'"()]+)`)
	copyPath  = regexp.MustCompile(`(?s)^\s*(?:'((?:''|[^'])*)'|([^\s;'(]+))(.*)$`)
)

var errCopyForm = errors.New(`the form is \copy TABLE FROM 'FILE' [OPTIONS], or \copy {TABLE | (QUERY)} TO 'FILE' [OPTIONS]`)

// parseCopy turns the argument of \copy into a statement. path is empty if the data is in the script or goes to standard output, and - for standard input.
func parseCopy(argument string) (sql, path string, isLoad bool, _ error) {
	for rest, depth := argument, 0; ; {
		token := copyToken.FindString(rest)
		rest = rest[len(token):]
		switch word := strings.ToUpper(strings.TrimSpace(token)); {
		case token == "":
			return "", "", false, errCopyForm
		case word == "(":
			depth++
		case word == ")":
			depth--
		case depth == 0 && (word == "FROM" || word == "TO"):
			match := copyPath.FindStringSubmatch(rest)
			if match == nil || match[1]+match[2] == "" {
				return "", "", false, errCopyForm
			}
			switch strings.ToLower(match[2]) {
			case "program":
				return "", "", false, errors.New(`\copy does not run programs; pipe the data through standard input or output`)
			case "stdin", "stdout", "pstdout":
			case "pstdin":
				path = "-"
			default:
				path = strings.ReplaceAll(match[1], "''", "'") + match[2]
			}
			end := map[string]string{"FROM": " STDIN ", "TO": " STDOUT "}[word]
			return "COPY" + argument[:len(argument)-len(rest)] + end + match[3], path, word == "FROM", nil
		}
	}
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[2:])
	}
	return path
}

func (s *session) copyCommand(in *input, args []string) error {
	sql, path, isLoad, err := parseCopy(args[0])
	if err != nil {
		return err
	}
	var file *copyFile
	if path == "-" && isLoad && s.editor == nil {
		file = &copyFile{File: os.Stdin}
	} else if path != "" && path != "-" {
		if file, err = openCopyFile(expandHome(path), isLoad); err != nil {
			return err
		}
	}
	at := &place{in.name, in.Line}
	if err = s.execute(in, sql, file); file.isNamed() {
		err = cmp.Or(err, file.Close())
	}
	return s.report(err, at, sql) // a position in the error is one in the statement
}

// openCopyFile leaves a file's old contents until the server has taken the statement.
func openCopyFile(path string, isLoad bool) (*copyFile, error) {
	if !isLoad {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
		return &copyFile{File: file, buffer: bufio.NewWriterSize(file, copyChunk)}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &copyFile{File: file, size: plainSize(file)}, nil
}

func plainSize(file *os.File) int64 {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return info.Size()
	}
	return 0
}

func (x *exchange) beginCopyOut() {
	if x.isCopyingOut = true; !x.file.isNamed() {
		x.progress.end()
	} else if plainSize(x.file.File) > 0 {
		x.err = cmp.Or(x.err, x.file.Truncate(0))
	}
}

func (x *exchange) copyOut(data []byte) {
	if !x.file.isNamed() {
		_, _ = x.out.Write(data) // the error stays until it is flushed
	} else if x.err == nil {
		x.file.moved.Add(int64(len(data)))
		if _, x.err = x.file.buffer.Write(data); x.err != nil {
			x.cancel()
		}
	}
}

func (x *exchange) endCopyOut() {
	if x.file.isNamed() {
		x.err = cmp.Or(x.err, x.file.buffer.Flush())
	}
}
