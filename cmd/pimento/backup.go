package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"pimento/catalog/spicepod"
	"pimento/cmd/pimento/client"
	"pimento/cmd/pimento/server"
	"pimento/engine"
	"pimento/engine/backup"
	"pimento/storage/cayenne"
)

const stoppedPodUsage = "`file` that says where the data directory's catalogs and datasets are kept (default ./spicepod.yaml or .yml, if there is one)"

// interruptible makes a command that gets to clean up after SIGTERM or Ctrl-C, and whose files are private.
func interruptible(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		server.KeepFilesPrivate()
		ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM, os.Interrupt)
		defer stop()
		context.AfterFunc(ctx, stop) // so that a second signal ends the process at once
		return run(ctx, args)
	}
}

func backupCommand() *cobra.Command {
	var url, dataDir, podFile string
	cmd := &cobra.Command{
		Use:   "backup DIRECTORY",
		Short: "Copy all of a server's databases to a new directory",
		Long: `Copy all of a server's databases, as of one moment, to a new directory. That includes
what its spicepod keeps outside the data directory. A running server goes on writing
meanwhile; it is reached as by "pimento sql", and the role must be a superuser.`,
		Example: `  pimento backup /backups/monday --url postgres://postgres@db.example.com
  pimento backup /backups/monday --data-dir /srv/pimento --spicepod spicepod.yaml`,
		Args: cobra.ExactArgs(1),
		RunE: interruptible(func(ctx context.Context, args []string) error {
			send := func(to io.Writer) error { return sendRunning(ctx, url, to) }
			if url == "" && dataDir != "" {
				send = func(to io.Writer) error { return sendStopped(ctx, dataDir, podFile, to) }
			}
			m, err := backup.Receive(args[0], send)
			if errors.Is(err, cayenne.ErrInUse) {
				return fmt.Errorf("%w; for a running server, give --url in place of --data-dir", err)
			} else if err != nil {
				return err
			}
			fmt.Printf("Backed up to %s (%v).\n", args[0], m.Totals)
			printReloaded(m)
			return nil
		}),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&url, "url", "", "`URL` or connection string of a running server (default the PG* variables, or postgres at 127.0.0.1:5432)")
	flags.StringVar(&dataDir, "data-dir", "", "`directory` of a stopped server, unless --url is given")
	flags.StringVar(&podFile, "spicepod", "", stoppedPodUsage)
	return cmd
}

func sendRunning(ctx context.Context, url string, to io.Writer) error {
	conn, err := client.Connect(url, "--url")
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }() // the backup does not depend on it
	if err := conn.Exec(ctx, "SET statement_timeout = 0").Close(); err != nil {
		return err
	}
	_, err = conn.CopyTo(ctx, to, engine.BackupStatement)
	return err
}

func sendStopped(ctx context.Context, dataDir, podFile string, to io.Writer) error {
	pod, err := server.LoadPod(podFile, zerolog.Nop())
	if err != nil {
		return err
	}
	contents, err := backup.OpenStopped(dataDir, pod)
	if err != nil {
		return err
	}
	return errors.Join(contents.Send(ctx, "", to), contents.Close())
}

func printReloaded(m *backup.Manifest) {
	if len(m.Reloaded) > 0 {
		fmt.Printf("Copies in memory, SQLite or DuckDB are not in the backup, and load from their sources: %s.\n", strings.Join(m.Reloaded, ", "))
	}
}

func restoreCommand() *cobra.Command {
	var target backup.Target
	var podFile string
	cmd := &cobra.Command{
		Use:   "restore BACKUP DATA_DIRECTORY",
		Short: "Make a new data directory from a backup",
		Long: `Make a new data directory from a backup. Everything goes into that directory, and its
server keeps it there whatever places its spicepod names, so it can run beside the
original. With --places-of, what a spicepod keeps elsewhere goes there instead.`,
		Example: `  pimento restore /backups/monday /srv/trial
  pimento restore /backups/monday /srv/pimento --places-of spicepod.yaml`,
		Args: cobra.ExactArgs(2),
		RunE: interruptible(func(ctx context.Context, args []string) (err error) {
			if choice := target.PendingWrites; choice != "" && choice != backup.SendWrites && choice != backup.DiscardWrites {
				return fmt.Errorf("--pending-writes: %q is not send or discard", choice)
			} else if target.DataDir = args[1]; target.DataDir == "" {
				return errors.New("the data directory's path is empty")
			} else if podFile != "" {
				if target.Pod, err = spicepod.Load(podFile); err != nil {
					return fmt.Errorf("cannot load the spicepod (--places-of):\n%w", err)
				}
			}
			m, err := backup.Restore(ctx, args[0], target)
			if errors.Is(err, cayenne.ErrOccupied) {
				return fmt.Errorf("%w; name another place in the spicepod, or leave out --places-of to have everything in the data directory", err)
			} else if err != nil {
				return err
			}
			fmt.Printf("Restored the backup of %s to %s (%v).\n", m.Created.Format("2006-01-02 15:04:05 MST"), target.DataDir, m.Totals)
			printReloaded(m)
			return nil
		}),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&podFile, "places-of", "", "spicepod `file` whose directories and buckets get the files; they must hold no server's data")
	flags.StringVar(&target.PendingWrites, "pending-writes", "", "`choice` for the writes of write_back datasets that were still on their way: send or discard")
	return cmd
}

func verifyCommand() *cobra.Command {
	var podFile string
	cmd := &cobra.Command{
		Use:   "verify DIRECTORY",
		Short: "Check every checksum and index of a backup or a stopped server's data",
		Long: `Check every checksum and index of a backup, or of a stopped server's data directory.
It changes nothing. It names each damaged file, and then exits with status 1.`,
		Args: cobra.ExactArgs(1),
		RunE: interruptible(func(ctx context.Context, args []string) error {
			faults := 0
			totals, err := backup.Verify(ctx, args[0], func() (*spicepod.Pod, error) { return server.LoadPod(podFile, zerolog.Nop()) }, func(fault error) {
				faults++
				fmt.Println(fault)
			})
			switch {
			case errors.Is(err, cayenne.ErrInUse):
				return fmt.Errorf("%w; stop it, or take a backup and verify that", err)
			case err != nil:
				return err
			case faults > 0:
				return fmt.Errorf("%s has failed verification (faults: %d)", args[0], faults)
			}
			fmt.Printf("%s is sound (%v).\n", args[0], totals)
			return nil
		}),
	}
	cmd.Flags().StringVar(&podFile, "spicepod", "", stoppedPodUsage)
	return cmd
}
