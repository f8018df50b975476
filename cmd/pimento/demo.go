package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"pimento/catalog"
	"pimento/cmd/pimento/server"
	"pimento/engine"
)

var (
	//go:embed demo_data.sql
	demoData string
	//go:embed demo_tour.sql
	demoTour string
)

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run a server on sample data, and suggest queries to try",
		Long: `Run a server on a million generated orders, and suggest queries to try. The data
is in a temporary directory, which Ctrl-C removes.`,
		Args: cobra.NoArgs,
		RunE: runDemo,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.String("pg", "127.0.0.1:5432", "`address` for PostgreSQL clients; a default that is taken gives way to a free port")
	flags.String("http", "127.0.0.1:8090", "`address` of the HTTP API")
	flags.String("flight", "127.0.0.1:50051", "`address` of Arrow Flight SQL")
	return cmd
}

func runDemo(cmd *cobra.Command, _ []string) error {
	// The directory must also go when the terminal is closed.
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP, syscall.SIGTERM, os.Interrupt)
	defer stop()
	dir, err := os.MkdirTemp("", "pimento-demo-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	pod := filepath.Join(dir, "spicepod.yaml") // in place of any in the working directory
	if err := os.WriteFile(pod, []byte("name: demo\n"), 0o600); err != nil {
		return err
	}
	args := []string{"--data-dir", filepath.Join(dir, "data"), "--spicepod", pod, "--log-level", "warn", "--shutdown-timeout", "0"}
	for _, name := range []string{"pg", "http", "flight"} {
		flag := cmd.Flag(name)
		address := flag.Value.String()
		if !flag.Changed && !isFree(address) {
			address = "127.0.0.1:0"
		}
		args = append(args, "--"+name, address)
	}
	var failure error
	serve := server.Command(func(ctx context.Context, db *engine.Engine, pg *net.TCPAddr, http net.Addr) {
		fmt.Println("Generating 1,000,000 orders in", dir)
		if err := loadDemo(ctx, db); err == nil {
			fmt.Printf("\nConnect from another terminal, with one of:\n\n  %s sql -h %s -p %d\n  psql -h %[2]s -p %[3]d -U postgres\n", os.Args[0], pg.IP, pg.Port)
			fmt.Printf("  curl http://%s/v1/sql -d 'SELECT count(*) FROM orders'\n\n%s\nCtrl-C stops the demo and removes its data.\n", http, demoTour)
		} else if ctx.Err() == nil {
			failure = fmt.Errorf("could not generate the sample data: %w", err)
			stop()
		}
	})
	serve.SilenceErrors, serve.SilenceUsage = true, true
	serve.SetArgs(args)
	err = serve.ExecuteContext(ctx)
	return errors.Join(failure, err)
}

func isFree(address string) bool {
	listener, err := net.Listen("tcp", address)
	return err == nil && listener.Close() == nil
}

func loadDemo(ctx context.Context, db *engine.Engine) error {
	session, err := db.ConnectAsServer(catalog.DefaultDatabase)
	if err != nil {
		return err
	}
	defer session.Close()
	if err := session.Query(ctx, demoData, &engine.BatchResults{}); err != nil {
		return err
	}
	return session.Query(ctx, "CHECKPOINT", &engine.BatchResults{})
}
