package peers

import (
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"pimento/tests/process"
)

//go:embed moto-requirements.txt
var motoRequirements []byte

// Moto is a running stand-in for AWS's S3, SQS, SNS, DynamoDB and DynamoDB Streams, all on one port.
// It tells them apart by a request's signature, which it does not verify.
type Moto struct {
	Port                int
	Region, Key, Secret string
	*process.Process
}

// StartMoto serves an empty account on a free loopback port, until the test ends.
func StartMoto(t testing.TB) *Moto {
	t.Helper()
	dir := t.TempDir()
	requirements := filepath.Join(dir, "requirements.txt")
	if err := os.WriteFile(requirements, motoRequirements, 0o644); err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(Venv(t, "moto", requirements), "moto_server")
	port, err := freePort()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(program, "--host", "127.0.0.1", "--port", strconv.Itoa(port))
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "TMPDIR=" + dir, "AWS_EC2_METADATA_DISABLED=true"}
	running, err := process.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(running.Kill)
	if err := running.Await(func() bool { return strings.Contains(running.Output(), "Running on http://") }); err != nil {
		t.Fatal(err)
	}
	return &Moto{Port: port, Region: "us-east-1", Key: "test-access-key", Secret: "test-secret-key", Process: running}
}

// Endpoint returns the server's URL.
func (m *Moto) Endpoint() string { return "http://127.0.0.1:" + strconv.Itoa(m.Port) }
