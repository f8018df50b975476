package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// Insecure is the flag of nodes without TLS.
const Insecure = "--allow-insecure-connections"

// Cluster is a scheduler and its executors, on loopback. The scheduler keeps its node address across restarts.
type Cluster struct {
	Scheduler *Server
	Executors []*Server
	// Dir has the nodes' directories and the spicepod, and is where relative paths in that start.
	Dir       string
	nodeFlags []string
}

// SharedDirectory is a spicepod whose cluster keeps its files beside it.
const SharedDirectory = "runtime: {scheduler: {state_location: 'file://state'}}\n"

// LaunchCluster starts a scheduler with a spicepod. Every node gets the flags.
func LaunchCluster(dir, pod string, nodeFlags ...string) (*Cluster, error) {
	c, path := &Cluster{Dir: dir, nodeFlags: append([]string{"--node-bind-address", "127.0.0.1:0"}, nodeFlags...)}, filepath.Join(dir, "spicepod.yaml")
	err := os.WriteFile(path, []byte(pod), 0o600)
	if err == nil {
		c.Scheduler, err = Launch(filepath.Join(dir, "scheduler"), slices.Concat(c.nodeFlags, []string{"--role", "scheduler", "--spicepod", path})...)
	}
	if err != nil {
		return nil, err
	}
	c.Scheduler.flags = append(c.Scheduler.flags, "--node-bind-address", c.Scheduler.NodeAddr)
	return c, nil
}

// AddExecutor starts one, and does not wait for it to join. Its flags win over the cluster's.
func (c *Cluster) AddExecutor(flags ...string) (*Server, error) {
	executor, err := Launch(filepath.Join(c.Dir, fmt.Sprint("executor", len(c.Executors))),
		slices.Concat(c.nodeFlags, []string{"--scheduler-address", c.Scheduler.NodeAddr, "--node-advertise-address", "127.0.0.1"}, flags)...)
	if err == nil {
		c.Executors = append(c.Executors, executor)
	}
	return executor, err
}

// AwaitExecutors returns once so many are up.
func (c *Cluster) AwaitExecutors(ctx context.Context, count int) error {
	conn, err := pgconn.Connect(ctx, c.Scheduler.URL("postgres"))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	waitErr := c.Scheduler.Await(func() bool {
		result := conn.ExecParams(ctx, "SELECT count(*) FROM pimento_executors WHERE state = 'up'", nil, nil, nil, nil).Read()
		err = result.Err
		return err != nil || string(result.Rows[0][0]) == strconv.Itoa(count)
	})
	return errors.Join(waitErr, err)
}

// Kill ends every node.
func (c *Cluster) Kill() {
	for _, node := range append(slices.Clone(c.Executors), c.Scheduler) {
		node.Kill()
	}
}

// StartCluster runs a scheduler and some executors until the test ends.
func StartCluster(t testing.TB, pod string, executors int, nodeFlags ...string) *Cluster {
	t.Helper()
	c, err := LaunchCluster(t.TempDir(), pod, nodeFlags...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if c.Kill(); t.Failed() {
			for _, node := range append(c.Executors, c.Scheduler) {
				t.Logf("output of %s:\n%s", filepath.Base(node.DataDir), node.Output())
			}
		}
	})
	for i := 0; i < executors && err == nil; i++ {
		_, err = c.AddExecutor()
	}
	if err == nil {
		err = c.AwaitExecutors(t.Context(), executors)
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}
