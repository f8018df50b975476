package live

import (
	"context"
	"net"
	"strconv"
	"time"

	"pimento/catalog/system"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Activity is the state of a session and of the others on its server.
type Activity interface {
	// These return the rows of pg_settings, pg_stat_activity, pg_locks, pg_cursors and pg_prepared_statements.
	Settings() []system.Row
	Activity() []system.Row
	Locks() []system.Row
	Cursors() []system.Row
	PreparedStatements() []system.Row

	// Signal cancels another session's statement or ends the session, and reports whether there is one.
	// The channel is closed once it has ended.
	Signal(processID int32, terminate bool) (ended <-chan struct{}, err error)
	Blockers(processID int32) []int32
	// Addresses returns the ends of the session's socket, or nil.
	Addresses() (client, server net.Addr)
	Query() string
	// TransactionID returns 0 if the transaction has not needed an ID, unless it is to be assigned one.
	TransactionID(assign bool) uint64
	ExportSnapshot() (string, error)

	SendNotification(channel, payload string) error
	Channels() []string
	QueueUsage() float64
}

func init() {
	for name, list := range map[string]func(Activity) []system.Row{"pg_settings": Activity.Settings, "pg_stat_activity": Activity.Activity, "pg_stat_ssl": Activity.Activity,
		"pg_locks": Activity.Locks, "pg_cursors": Activity.Cursors, "pg_prepared_statements": Activity.PreparedStatements} {
		system.DefineRows(name, func(c *system.Context) []system.Row { return list(sessionOf(c)) })
	}
	declareSignals()
	declareState()
	declareNotifications()
}

func declareSignals() {
	declareVolatile("pg_cancel_backend", types.Bool, func(c *system.Context, a system.Args) any { return signal(c, int32(a.Int(0)), false, 0) }, types.Int4)
	declareVolatile("pg_terminate_backend", types.Bool, func(c *system.Context, a system.Args) any {
		if a.Int(1) < 0 {
			return pgerror.New(pgerror.NumericValueOutOfRange, `"timeout" must not be negative`)
		}
		return signal(c, int32(a.Int(0)), true, min(a.Int(1), int64(longestSignalWait/time.Millisecond)))
	}, types.Int4, types.Int8).WithArgNames("pid", "timeout").Defaults = []vector.Value{vector.ValueOf(vector.Int64, int64(0))}
	declareVolatile("pg_blocking_pids", types.Int4.Array, func(c *system.Context, a system.Args) any {
		return append([]int32{}, sessionOf(c).Blockers(int32(a.Int(0)))...)
	}, types.Int4)
}

// longestSignalWait keeps a timeout within what a Duration holds.
const longestSignalWait = 365 * 24 * time.Hour

func signal(c *system.Context, processID int32, terminate bool, waitMillis int64) any {
	ended, err := sessionOf(c).Signal(processID, terminate)
	switch {
	case err != nil:
		return err
	case ended == nil:
		c.Session.Notify(pgerror.Warning(pgerror.WarningCode, "PID %d is not a PostgreSQL backend process", processID))
		return false
	case c.Env.Context.Err() != nil: // the session has signalled itself
		return context.Cause(c.Env.Context)
	case waitMillis == 0:
		return true
	}
	select {
	case <-ended:
		return true
	case <-c.Env.Context.Done():
		return context.Cause(c.Env.Context)
	case <-time.After(time.Duration(waitMillis) * time.Millisecond):
		c.Session.Notify(pgerror.Warning(pgerror.WarningCode, "backend with PID %d did not terminate within %d milliseconds", processID, waitMillis))
		return false
	}
}

func declareState() {
	declareVolatile("pg_is_in_recovery", types.Bool, func(*system.Context, system.Args) any { return false })
	declareVolatile("current_query", types.Text, func(c *system.Context, _ system.Args) any { return sessionOf(c).Query() })
	declareVolatile("pg_export_snapshot", types.Text, func(c *system.Context, _ system.Args) any {
		name, err := sessionOf(c).ExportSnapshot()
		if err != nil {
			return err
		}
		return name
	})
	// Each statement reads pg_stat_activity afresh, so there is no snapshot to clear.
	declareVolatile("pg_stat_clear_snapshot", types.Void, func(*system.Context, system.Args) any { return void })
	for name, result := range map[string]*types.Type{"txid_current": types.Int8, "pg_current_xact_id": types.XID8} {
		for suffix, assign := range map[string]bool{"": true, "_if_assigned": false} {
			system.Declare(name+suffix, result, func(c *system.Context, _ system.Args) any {
				if id := sessionOf(c).TransactionID(assign); id != 0 {
					return strconv.FormatUint(id, 10)
				}
				return nil
			})
		}
	}
	for i, end := range []string{"client", "server"} {
		address := func(c *system.Context) (host, port any) {
			client, server := sessionOf(c).Addresses()
			return SplitAddress([]net.Addr{client, server}[i])
		}
		system.Declare("inet_"+end+"_addr", types.Inet, func(c *system.Context, _ system.Args) any {
			host, _ := address(c)
			return host
		})
		system.Declare("inet_"+end+"_port", types.Int4, func(c *system.Context, _ system.Args) any {
			_, port := address(c)
			return port
		})
	}
}

// SplitAddress returns the values of an inet and a port, which are NULL unless the address is one of TCP.
func SplitAddress(address net.Addr) (host, port any) {
	if tcp, ok := address.(*net.TCPAddr); ok {
		return tcp.IP.String(), tcp.Port
	}
	return nil, nil
}

func declareNotifications() {
	declareVolatile("pg_notify", types.Void, func(c *system.Context, a system.Args) any {
		var texts [2]string
		for i := range texts {
			if !a.IsNull(i) {
				texts[i] = a.Text(i)
			}
		}
		if err := sessionOf(c).SendNotification(texts[0], texts[1]); err != nil {
			return err
		}
		return void
	}, types.Text, types.Text).Strict = false
	declareVolatile("pg_notification_queue_usage", types.Float8, func(c *system.Context, _ system.Args) any { return sessionOf(c).QueueUsage() })
	function.Register(&function.Def{Name: "pg_listening_channels", Result: types.Text, Volatility: function.Stable, Strict: true,
		NewSeries: func(call *function.Call, _ []vector.Value) (function.Series, error) {
			c, err := system.NewContext(call.Env)
			if err != nil {
				return nil, err
			}
			channels := channelSeries(sessionOf(c).Channels())
			return &channels, nil
		}})
}

type channelSeries []string

func (s *channelSeries) Next(out *vector.Vector, limit int) error {
	for ; limit > 0 && len(*s) > 0; limit, *s = limit-1, (*s)[1:] {
		out.PushString((*s)[0])
	}
	return nil
}
