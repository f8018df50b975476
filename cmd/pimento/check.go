package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"pimento/catalog/spicepod"
	"pimento/cmd/pimento/server"
	"pimento/engine"
	"pimento/engine/refresh"
)

type checkOptions struct {
	spicepod, dataDir string
	timeout           time.Duration
}

func checkCommand() *cobra.Command {
	var options checkOptions
	cmd := &cobra.Command{
		Use:   "check [SPICEPOD]",
		Short: "Validate a spicepod and its connections, without serving",
		Long: `Validate a spicepod, reach each of its sources, and print a line for each catalog,
dataset and view. Nothing is copied or changed. The exit status is 1 if any fails.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				options.spicepod = args[0]
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM, os.Interrupt)
			defer stop()
			return check(ctx, options, cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.spicepod, "spicepod", "", "spicepod `file` (default ./spicepod.yaml or .yml)")
	flags.StringVar(&options.dataDir, "data-dir", "pimento-data", "`directory` that the server would use; it is not opened")
	flags.DurationVar(&options.timeout, "timeout", 30*time.Second, "`time` that a source has for each answer")
	return cmd
}

func check(ctx context.Context, options checkOptions, out io.Writer) error {
	if options.timeout <= 0 {
		return errors.New("--timeout: the time must be positive")
	}
	log := zerolog.New(zerolog.ConsoleWriter{Out: os.Stderr, NoColor: true, PartsExclude: []string{zerolog.TimestampFieldName}}).Level(zerolog.WarnLevel)
	pod, err := server.LoadPod(options.spicepod, log)
	if err != nil {
		return err
	} else if pod.Files == nil {
		return errors.New("the working directory has no spicepod.yaml; name one with --spicepod")
	} else if err := refresh.CheckDir(pod.Runtime.TempDirectory); err != nil {
		return fmt.Errorf("cannot use the spicepod's temp_directory: %w", err)
	}
	verdicts, err := checkSources(ctx, pod, options.timeout, log)
	if err != nil {
		return err
	}
	verdicts = append(checkCayenne(ctx, pod, options.timeout), verdicts...)
	if ctx.Err() != nil {
		return errors.New("the check was interrupted")
	}
	hasOwnTables := exists(options.dataDir) || slices.ContainsFunc(pod.Catalogs, func(c spicepod.Catalog) bool { return exists(c.MetadataDir) })
	lines, failures := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), 0
	for _, v := range verdicts {
		outcome := "ok"
		if v.LacksObject && hasOwnTables {
			outcome, v.Text = "unchecked", v.Text+"; the server's own data may have what is missing"
		} else if v.HasFailed {
			outcome, failures = "FAILED", failures+1
		}
		_, _ = fmt.Fprintf(lines, "%s\t%s\t%s\t%s\n", outcome, v.Kind, v.Name, v.Text) // Flush writes them
	}
	if err := lines.Flush(); err != nil {
		return err
	} else if failures > 0 {
		return fmt.Errorf("%s: %d of %d failed", pod.Files[0], failures, len(verdicts))
	}
	_, err = fmt.Fprintf(out, "%s is valid\n", pod.Files[0])
	return err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// checkSources defines the pod's tables in an engine that it then throws away.
func checkSources(ctx context.Context, pod *spicepod.Pod, limit time.Duration, log zerolog.Logger) ([]refresh.Verdict, error) {
	dir, err := os.MkdirTemp("", "pimento-check-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	scratch, err := engine.Open(engine.Config{DataDir: dir, Log: log})
	if err != nil {
		return nil, err
	}
	verdicts := refresh.Check(ctx, scratch, pod, limit, log)
	return verdicts, scratch.Close()
}

// checkCayenne opens no catalog, since a server may have it open.
func checkCayenne(ctx context.Context, pod *spicepod.Pod, limit time.Duration) (verdicts []refresh.Verdict) {
	for _, c := range pod.Catalogs {
		v := refresh.Verdict{Kind: "catalog", Name: c.Name, Text: "its storage can be reached"}
		storage := spicepod.Storage{CayenneStorage: spicepod.CayenneStorage{Dir: c.DataDir, Remote: c.Remote, Datalake: c.Datalake}, MetadataDir: c.MetadataDir}
		if err := refresh.CheckStorage(ctx, limit, storage, ""); err != nil {
			v.Text, v.HasFailed = strings.ReplaceAll(err.Error(), "\n", "; "), true
		}
		verdicts = append(verdicts, v)
	}
	return verdicts
}
