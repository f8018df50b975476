package live

import (
	"context"
	"errors"
	"time"

	"pimento/catalog"
	"pimento/catalog/system"
	"pimento/sql/datetime"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Pod is the datasets of the server's spicepod, as one session may see them.
type Pod interface {
	// These return the rows of pimento_datasets and pimento_replication.
	Datasets() []system.Row
	Streams() []system.Row
	// AwaitPosition returns once a dataset's copy has its source's changes up to a position.
	AwaitPosition(ctx context.Context, dataset catalog.Name, position string) error
}

const defaultPositionWait = 30 * time.Second

var errWaitIsOver = errors.New("the time to wait is over")

func init() {
	system.DefineRows("pimento_datasets", func(c *system.Context) []system.Row { return sessionOf(c).Datasets() })
	system.DefineRows("pimento_replication", func(c *system.Context) []system.Row { return sessionOf(c).Streams() })
	declareVolatile("pimento_wait_for", types.Bool, waitForPosition, types.Text, types.Text, types.Interval).WithArgNames("dataset", "source_position", "timeout").
		Defaults = []vector.Value{vector.ValueOf(types.Interval.Kind, datetime.Interval{Micros: defaultPositionWait.Microseconds()})}
}

func waitForPosition(c *system.Context, a system.Args) any {
	name, err := catalog.ParseName(a.Text(0))
	if err != nil {
		return err
	}
	span := function.Arg[datetime.Interval](a.Call, 2, a.Row)
	seconds := float64(span.Micros)/1e6 + (float64(span.Days)+30*float64(span.Months))*24*60*60
	if seconds < 0 {
		return pgerror.New(pgerror.NumericValueOutOfRange, `"timeout" must not be negative`)
	}
	ctx, cancel := context.WithTimeoutCause(c.Env.Context, time.Duration(min(seconds, longestSignalWait.Seconds())*float64(time.Second)), errWaitIsOver)
	defer cancel()
	if err = sessionOf(c).AwaitPosition(ctx, name, a.Text(1)); err != nil && !errors.Is(err, errWaitIsOver) {
		return err
	}
	return err == nil
}
