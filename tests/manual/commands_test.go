package manual

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"pimento/tests/server"
)

// TestCommandsExist covers the commands that are not run, and those inside sentences.
func TestCommandsExist(t *testing.T) {
	for _, p := range pages() {
		scripts := slices.Clone(p.spans)
		for _, b := range p.blocks {
			if b.language == "sh" || b.language == "" {
				scripts = append(scripts, b.text)
			}
		}
		for _, script := range scripts {
			if err := checkCommands(script, p.isInManual()); err != nil {
				t.Errorf("%s: %v", p.path, err)
			}
		}
	}
}

var (
	shellToken = regexp.MustCompile(`#.*|\\\n|[|;&\n()]|(?:'[^']*'|"(?:\\.|[^"\\])*"|[^\s'"|;&()])+`)
	assignment = regexp.MustCompile(`^\w+=`)
	commandRow = regexp.MustCompile(`(?m)^  ([a-z]+)  `)
	flagRow    = regexp.MustCompile(`(?m)^  (?:(-.), |    )(--\S+)`)
	variable   = regexp.MustCompile(`\bPIMENTO_[A-Z_]+`)
	lowerWord  = regexp.MustCompile(`^[a-z][a-z-]*$`)
)

// commandsOf splits a script into commands, each of which starts with its program's name.
func commandsOf(script string) (commands [][]string) {
	var words []string
	for _, token := range shellToken.FindAllString(script+"\n", -1) {
		switch {
		case token[0] == '#' || token == "\\\n":
		case !strings.Contains("|;&\n()", token):
			if words != nil {
				words = append(words, token)
			} else if token != "$" && !assignment.MatchString(token) {
				words = []string{path.Base(token)}
			}
		case words != nil:
			commands, words = append(commands, words), nil
		}
	}
	return commands
}

// helps has the help of each command, and under "" that of the program.
var helps = sync.OnceValue(func() map[string]string {
	help := func(args ...string) string {
		return string(must(exec.Command(must(server.Binary()), args...).Output()))
	}
	all := map[string]string{"": help("--help")}
	_, list, _ := strings.Cut(all[""], "Available Commands:")
	for _, row := range commandRow.FindAllStringSubmatch(list, -1) {
		all[row[1]] = help(row[1], "--help")
	}
	return all
})

// checkCommands looks up Pimento's commands and flags, make's targets and, if asked, Pimento's variables.
func checkCommands(script string, withVariables bool) (err error) {
	for _, words := range commandsOf(script) {
		if words[0] == "pimento" && len(words) > 1 {
			err = errors.Join(err, checkFlags(words[1:]))
		} else if words[0] == "make" && len(words) > 1 && lowerWord.MatchString(words[1]) {
			if !strings.Contains(string(must(os.ReadFile(filepath.Join(root, "Makefile")))), "\n"+words[1]+":") {
				err = errors.Join(err, fmt.Errorf("make has no target %s", words[1]))
			}
		}
	}
	for _, name := range variable.FindAllString(script, -1) {
		isKnown := !withVariables
		for _, help := range helps() {
			isKnown = isKnown || slices.Contains(variable.FindAllString(help, -1), name)
		}
		if !isKnown {
			err = errors.Join(err, fmt.Errorf("no command reads %s", name))
		}
	}
	return err
}

func checkFlags(args []string) error {
	command := ""
	if lowerWord.MatchString(args[0]) {
		command = args[0]
	}
	help, ok := helps()[command]
	if !ok {
		return fmt.Errorf("pimento has no command %s", command)
	}
	known := slices.Concat(flagRow.FindAllStringSubmatch(help, -1)...)
	for _, arg := range args {
		if flag, _, _ := strings.Cut(arg, "="); len(flag) > 1 && flag[0] == '-' && !slices.Contains(known, flag) {
			return fmt.Errorf("pimento %s has no flag %s", command, flag)
		}
	}
	return nil
}
