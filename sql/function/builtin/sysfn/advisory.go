package sysfn

import (
	"fmt"
	"strconv"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	for _, key := range [][]*types.Type{{types.Int8}, {types.Int4, types.Int4}} {
		registerAdvisory(key, "", "ExclusiveLock")
		registerAdvisory(key, "_shared", "ShareLock")
	}
	inSession("pg_advisory_unlock_all", types.Void, func(c *function.Call, _ int) error {
		c.Env.Session.UnlockAllAdvisory()
		c.Out.PushString("")
		return nil
	}).Volatility = function.Volatile
}

// registerAdvisory registers the functions for one form of key and one mode.
func registerAdvisory(key []*types.Type, suffix, mode string) {
	lockAt := func(c *function.Call, row int) types.AdvisoryLock {
		if len(key) == 1 {
			return types.AdvisoryLock{Key: strconv.FormatInt(function.Arg[int64](c, 0, row), 10), Shared: suffix != ""}
		}
		return types.AdvisoryLock{Key: fmt.Sprintf("(%d, %d)", function.Arg[int32](c, 0, row), function.Arg[int32](c, 1, row)), Shared: suffix != ""}
	}
	for name, untilCommit := range map[string]bool{"advisory_lock": false, "advisory_xact_lock": true} {
		inSession("pg_"+name+suffix, types.Void, func(c *function.Call, row int) error {
			_, err := c.Env.Session.LockAdvisory(c.Env.Context, lockAt(c, row), untilCommit, true)
			c.Out.PushString("")
			return err
		}, key...).Volatility = function.Volatile
		inSession("pg_try_"+name+suffix, types.Bool, func(c *function.Call, row int) error {
			locked, err := c.Env.Session.LockAdvisory(c.Env.Context, lockAt(c, row), untilCommit, false)
			vector.Push(c.Out, locked)
			return err
		}, key...).Volatility = function.Volatile
	}
	inSession("pg_advisory_unlock"+suffix, types.Bool, func(c *function.Call, row int) error {
		held := c.Env.Session.UnlockAdvisory(lockAt(c, row))
		if !held {
			c.Env.Session.Notify(pgerror.Warning(pgerror.WarningCode, "you don't own a lock of type %s", mode))
		}
		vector.Push(c.Out, held)
		return nil
	}, key...).Volatility = function.Volatile
}
