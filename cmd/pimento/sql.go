package main

import (
	"errors"

	"github.com/spf13/cobra"

	"pimento/cmd/pimento/client"
)

func sqlCommand() *cobra.Command {
	var options client.Options
	cmd := &cobra.Command{
		Use:   "sql [DATABASE | URL]",
		Short: "Run SQL on a server, at a prompt or from scripts",
		Long: `Run SQL on a server. Without -c or -f it reads standard input, with a prompt if that
is a terminal; \? lists its commands. PGHOST, PGPORT, PGUSER, PGPASSWORD, PGDATABASE,
PGSSLMODE and ~/.pgpass work as for psql.

A script stops at its first error. The exit status is then 1, or 2 if the connection
failed, or 130 after Ctrl-C.`,
		Example: `  pimento sql -c 'SELECT * FROM orders' --format csv > orders.csv
  pimento sql -c "\copy orders FROM 'orders.csv' CSV HEADER"
  pimento sql postgres://ann@db.example.com/shop -f schema.sql`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				options.Database = args[0]
			}
			if options.SingleTransaction && len(options.Inputs) == 0 {
				return errors.New("--single-transaction needs -c or -f; -f - reads standard input")
			}
			options.HasTimingFlag = cmd.Flags().Changed("timing")
			return client.Run(options)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	input := func(isFile bool) func(string) error {
		return func(text string) error {
			options.Inputs = append(options.Inputs, client.Input{Text: text, IsFile: isFile})
			return nil
		}
	}
	flags.FuncP("command", "c", "`SQL` or backslash command to run; may be repeated", input(false))
	flags.FuncP("file", "f", "`file` to run, or - for standard input; may be repeated", input(true))
	flags.StringVar(&options.Format, "format", "table", "`form` of results: table, csv or json")
	flags.BoolVar(&options.Timing, "timing", false, "show how long each statement takes (default at the prompt)")
	flags.BoolVarP(&options.Quiet, "quiet", "q", false, "leave out command tags and progress bars")
	flags.BoolVarP(&options.SingleTransaction, "single-transaction", "1", false, "run all of -c and -f in one transaction")
	flags.StringVarP(&options.Host, "host", "h", "", "`host` or socket directory (default $PGHOST or 127.0.0.1)")
	flags.Uint16VarP(&options.Port, "port", "p", 0, "`port` (default $PGPORT or 5432)")
	flags.StringVarP(&options.User, "username", "U", "", "`role` (default $PGUSER or postgres)")
	flags.StringVarP(&options.Database, "dbname", "d", "", "`database`, URL or connection string (default $PGDATABASE or postgres)")
	flags.BoolVarP(&options.NoPassword, "no-password", "w", false, "never ask for a password")
	flags.StringVar(&options.History, "history", "", "`file` of the prompt's history; /dev/null keeps none (default ~/.pimento_history)")
	flags.Bool("help", false, "help for sql") // -h is the host, as in psql
	return cmd
}
