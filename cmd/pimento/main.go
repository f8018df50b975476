package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/spf13/cobra"

	"pimento/cmd/pimento/client"
	"pimento/cmd/pimento/server"
	"pimento/engine"
)

func main() {
	root := &cobra.Command{
		Use:               "pimento",
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	describe(root)
	root.AddCommand(demoCommand(), sqlCommand(), checkCommand())
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(server.Command(printPsqlLine), backupCommand(), restoreCommand(), verifyCommand())
	if err := execute(root); err != nil {
		if status, ok := errors.AsType[client.Status](err); ok { // it has said why
			os.Exit(int(status))
		}
		fmt.Fprintln(os.Stderr, "pimento:", err)
		os.Exit(1)
	}
}

func printPsqlLine(_ context.Context, _ *engine.Engine, pg *net.TCPAddr, _ net.Addr) {
	fmt.Printf("Connect with: psql -h %s -p %d -U postgres\n", pg.IP, pg.Port)
}
