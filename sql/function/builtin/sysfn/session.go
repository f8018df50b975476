package sysfn

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	for _, name := range []string{"current_user", "getpgusername"} {
		inSession(name, types.Name, func(c *function.Call, _ int) error {
			c.Out.PushString(c.Env.Session.User())
			return nil
		})
	}
	inSession("session_user", types.Name, func(c *function.Call, _ int) error {
		c.Out.PushString(c.Env.Session.SessionUser())
		return nil
	})
	inSession("current_database", types.Name, func(c *function.Call, _ int) error {
		c.Out.PushString(c.Env.Session.Database())
		return nil
	})
	inSession("current_schema", types.Name, func(c *function.Call, _ int) error {
		if path := c.Env.Session.SearchPath(); len(path) > 0 {
			c.Out.PushString(path[0])
		} else {
			c.Out.PushNull()
		}
		return nil
	})
	inSession("pg_backend_pid", types.Int4, func(c *function.Call, _ int) error {
		vector.Push(c.Out, c.Env.Session.ProcessID())
		return nil
	})
	inSession("pg_client_encoding", types.Name, pushSetting("client_encoding"))
	inSession("getdatabaseencoding", types.Name, pushSetting("server_encoding"))
	inSession("version", types.Text, version)
	inSession("current_setting", types.Text, currentSetting, types.Text)
	inSession("current_setting", types.Text, currentSetting, types.Text, types.Bool)
	set := inSession("set_config", types.Text, setConfig, types.Text, types.Text, types.Bool)
	set.Volatility, set.Strict = function.Volatile, false
}

// inSession registers a stable function that needs a connection.
func inSession(name string, result *types.Type, push func(c *function.Call, row int) error, args ...*types.Type) *function.Def {
	d := sessionDef(name, result, function.EachRow(push), args...)
	function.Register(d)
	return d
}

func sessionDef(name string, result *types.Type, kernel function.Kernel, args ...*types.Type) *function.Def {
	return function.Strict(name, function.Stable, args, result, func(c *function.Call) error {
		if c.Env.Session == nil {
			return pgerror.New(pgerror.ObjectNotInPrerequisiteState, "cannot call %s outside a session", name)
		}
		return kernel(c)
	})
}

func pushSetting(name string) func(*function.Call, int) error {
	return func(c *function.Call, _ int) error {
		value, err := c.Env.Session.Setting(name)
		c.Out.PushString(value)
		return err
	}
}

func version(c *function.Call, _ int) error {
	release, err := c.Env.Session.Setting("server_version")
	release, _, _ = strings.Cut(release, " ")
	c.Out.PushString(fmt.Sprintf("PostgreSQL %s (Pimento) on %s-%s, compiled by %s, %d-bit",
		release, runtime.GOARCH, runtime.GOOS, runtime.Version(), strconv.IntSize))
	return err
}

func currentSetting(c *function.Call, row int) error {
	value, err := c.Env.Session.Setting(string(c.Args[0].Bytes(row)))
	if len(c.Args) > 1 && function.Arg[bool](c, 1, row) && pgerror.Is(err, pgerror.UndefinedObject) {
		c.Out.PushNull()
		return nil
	}
	c.Out.PushString(value)
	return err
}

func setConfig(c *function.Call, row int) error {
	if c.Args[0].IsNull(row) {
		return pgerror.New(pgerror.NullValueNotAllowed, "SET requires parameter name")
	}
	local := !c.Args[2].IsNull(row) && function.Arg[bool](c, 2, row)
	if c.Args[1].IsNull(row) {
		return resetConfig(c, string(c.Args[0].Bytes(row)), local)
	}
	value, err := c.Env.Session.SetSetting(string(c.Args[0].Bytes(row)), string(c.Args[1].Bytes(row)), local)
	c.Out.PushString(value)
	return err
}

// resetConfig is set_config with a null value.
func resetConfig(c *function.Call, name string, local bool) error {
	session, ok := c.Env.Session.(interface {
		ResetSetting(name string, local bool) error
	})
	if !ok {
		return pgerror.Unsupported("set_config with a null value in this place")
	} else if err := session.ResetSetting(name, local); err != nil {
		return err
	}
	return pushSetting(name)(c, 0)
}
