package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// variableOf names the environment variable that stands in for a flag.
func variableOf(flag string) string {
	return "PIMENTO_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// execute runs the command line, with a variable for each flag of each command.
func execute(root *cobra.Command) error {
	variables := map[*pflag.Flag]string{}
	declareVariables(root, variables)
	taken := map[string]string{}
	cobra.EnableTraverseRunHooks = true // a command's own hook must not replace this one
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			variable := variables[flag]
			// Kubernetes gives the pods beside a service named pimento PIMENTO_PORT=tcp://….
			if value := os.Getenv(variable); err == nil && !flag.Changed && value != "" && (flag.Name != "port" || !strings.HasPrefix(value, "tcp://")) {
				if err = cmd.Flags().Set(flag.Name, value); err != nil {
					err = fmt.Errorf("%s: %w", variable, err)
				} else {
					taken["--"+flag.Name] = variable
				}
			}
		})
		return err
	}
	return nameVariables(root.Execute(), taken)
}

func declareVariables(cmd *cobra.Command, variables map[*pflag.Flag]string) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "help" {
			variables[flag] = variableOf(flag.Name)
			flag.Usage = "[$" + variables[flag] + "] " + flag.Usage
		}
	})
	for _, child := range cmd.Commands() {
		declareVariables(child, variables)
	}
}

var flagMention = regexp.MustCompile(`--[a-z][a-z0-9-]*`)

// nameVariables adds to an error the variables behind the flags that it speaks of.
func nameVariables(err error, taken map[string]string) error {
	if err == nil {
		return nil
	}
	for _, flag := range flagMention.FindAllString(err.Error(), -1) {
		if variable := taken[flag]; variable != "" {
			err = fmt.Errorf("%w (%s is set by %s)", err, flag, variable)
			delete(taken, flag)
		}
	}
	return err
}
