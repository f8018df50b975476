package ddl

import (
	"errors"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/bind"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// maxVacuumWorkers is PostgreSQL's bound on the PARALLEL option.
const maxVacuumWorkers = 1024

// vacuumOptions holds the Boolean options by name. Those about heap pages have nothing to act on.
type vacuumOptions map[string]bool

var (
	analyzeOptionNames = []string{"verbose", "skip_locked", "buffer_usage_limit"}
	vacuumOptionNames  = slices.Concat(analyzeOptionNames, []string{"analyze", "freeze", "full", "disable_page_skipping",
		"index_cleanup", "process_main", "process_toast", "truncate", "parallel", "skip_database_stats", "only_database_stats"})
)

// vacuumCommand serves VACUUM and ANALYZE. Faults in their options come before any other.
func vacuumCommand(statement *pg_query.VacuumStmt) *Command {
	command := &Command{Tag: "ANALYZE", ReadOnly: true}
	if statement.IsVacuumcmd {
		command.Tag = "VACUUM"
	}
	options, err := readVacuumOptions(statement, command.Tag)
	command.Alone = statement.IsVacuumcmd && err == nil
	command.Run = func(c *Context) error {
		if err != nil {
			return err
		}
		return c.vacuum(statement, options, command.Tag)
	}
	return command
}

func readVacuumOptions(statement *pg_query.VacuumStmt, tag string) (vacuumOptions, error) {
	o, known := vacuumOptions{"analyze": true}, analyzeOptionNames
	if statement.IsVacuumcmd {
		o, known = vacuumOptions{"process_main": true, "process_toast": true}, vacuumOptionNames
	}
	for _, node := range statement.Options {
		option := node.GetDefElem()
		if !slices.Contains(known, option.Defname) {
			return nil, pgerror.New(pgerror.SyntaxError, `unrecognized %s option "%s"`, tag, option.Defname).At(option.Location)
		}
		var err error
		if o[option.Defname], err = vacuumOptionIsOn(option); err != nil {
			return nil, err
		}
	}
	hasColumns := slices.ContainsFunc(statement.Rels, func(n *pg_query.Node) bool { return len(n.GetVacuumRelation().VaCols) > 0 })
	conflict := ""
	switch {
	case o["full"] && o["parallel"]:
		conflict = "VACUUM FULL cannot be performed in parallel"
	case o["full"] && o["buffer_usage_limit"] && !o["analyze"]:
		conflict = "BUFFER_USAGE_LIMIT cannot be specified for VACUUM FULL"
	case hasColumns && !o["analyze"]:
		conflict = "ANALYZE option must be specified when a column list is provided"
	case o["full"] && o["disable_page_skipping"]:
		conflict = "VACUUM option DISABLE_PAGE_SKIPPING cannot be used with FULL"
	case o["full"] && !o["process_toast"]:
		conflict = "PROCESS_TOAST required with VACUUM FULL"
	case o["only_database_stats"] && len(statement.Rels) > 0:
		conflict = "ONLY_DATABASE_STATS cannot be specified with a list of tables"
	case o["only_database_stats"] && (o["analyze"] || o["full"] || o["freeze"] || o["skip_locked"] || o["disable_page_skipping"] || o["skip_database_stats"]):
		conflict = "ONLY_DATABASE_STATS cannot be specified with other VACUUM options"
	default:
		return o, nil
	}
	return nil, pgerror.New(pgerror.FeatureNotSupported, "%s", conflict)
}

func vacuumOptionIsOn(option *pg_query.DefElem) (bool, error) {
	name, text := option.Defname, strings.ToLower(OptionText(option))
	switch {
	case name == "parallel":
		return vacuumIsParallel(option)
	case name == "buffer_usage_limit" && option.Arg == nil:
		return false, pgerror.New(pgerror.SyntaxError, "%s requires a parameter", name)
	case name == "buffer_usage_limit", name == "index_cleanup" && text == "auto", text == "true", text == "on", text == "1":
		return true, nil
	case text == "false", text == "off", text == "0":
		return false, nil
	}
	return false, pgerror.New(pgerror.SyntaxError, "%s requires a Boolean value", name)
}

func vacuumIsParallel(option *pg_query.DefElem) (bool, error) {
	switch workers := option.Arg.GetInteger(); {
	case option.Arg == nil:
		return false, pgerror.New(pgerror.SyntaxError, "parallel option requires a value between 0 and %d", maxVacuumWorkers).At(option.Location)
	case workers == nil:
		return false, pgerror.New(pgerror.SyntaxError, "parallel requires an integer value")
	case workers.Ival < 0 || workers.Ival > maxVacuumWorkers:
		return false, pgerror.New(pgerror.SyntaxError, "parallel workers for vacuum must be between 0 and %d", maxVacuumWorkers).At(option.Location)
	default:
		return workers.Ival > 0, nil
	}
}

func (c *Context) vacuum(statement *pg_query.VacuumStmt, o vacuumOptions, tag string) error {
	if o["only_database_stats"] {
		return nil
	}
	tables, err := c.vacuumTargets(statement.Rels, tag)
	if err != nil {
		return err
	}
	if len(statement.Rels) > 0 {
		if tables, err = c.withPartitions(tables); err != nil {
			return err
		}
	}
	for _, table := range tables {
		if m, _ := c.Txn.MountOf(table); c.CheckOwner("table", table) != nil && c.CheckOwner("database", m.Database) != nil {
			c.notify(pgerror.Warning(pgerror.WarningCode, `permission denied to %s "%s", skipping it`, strings.ToLower(tag), table.Name))
			continue
		}
		if o["process_main"] {
			c.reportVacuum(o, `vacuuming "%s.%s.%s"`, table.Database, table.Schema, table.Name)
			if err := c.Txn.Vacuum(c.Env.Context, table, o["full"]); err != nil {
				return err
			}
		}
		if o["analyze"] {
			c.reportVacuum(o, `analyzing "%s.%s"`, table.Schema, table.Name)
			c.Txn.Analyze(table)
		}
	}
	return nil
}

func (c *Context) reportVacuum(o vacuumOptions, format string, args ...any) {
	if o["verbose"] {
		info := pgerror.Notice(pgerror.SuccessfulCompletion, format, args...)
		info.Severity = "INFO"
		c.notify(info)
	}
}

// vacuumTargets returns the tables that are named or, if none is, all of the current database.
func (c *Context) vacuumTargets(relations []*pg_query.Node, tag string) (tables []*catalog.Table, err error) {
	if len(relations) == 0 {
		m, err := c.Scope.Mount(catalog.Name{})
		if err != nil {
			return nil, err
		}
		for _, object := range withDescendants(m.Catalog, m.Database) {
			if table, ok := object.(*catalog.Table); ok && m.Shows(table) && !table.IsView() {
				tables = append(tables, table)
			}
		}
	}
	for _, node := range relations {
		name := bind.TableName(node.GetVacuumRelation().Relation)
		switch table, err := c.findRelation(name, "relation"); {
		case errors.Is(err, catalog.ErrSystemRelation):
		case err != nil && c.Scope.Sequence(name) == nil:
			return nil, err
		case table == nil || table.Name != name.Object || table.IsView():
			c.notify(pgerror.Warning(pgerror.WarningCode, `skipping "%s" --- cannot %s non-tables or special system tables`, name.Object, strings.ToLower(tag)))
		default:
			if err := checkAnalyzedColumns(table, parse.Names(node.GetVacuumRelation().VaCols)); err != nil {
				return nil, err
			}
			tables = append(tables, table)
		}
	}
	return tables, nil
}

func checkAnalyzedColumns(table *catalog.Table, columns []string) error {
	for i, name := range columns {
		if !slices.ContainsFunc(table.Columns, func(column catalog.Column) bool { return column.Name == name }) {
			return pgerror.New(pgerror.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, table.Name)
		}
		if slices.Contains(columns[:i], name) {
			return pgerror.New(pgerror.DuplicateColumn, `column "%s" of relation "%s" appears more than once`, name, table.Name)
		}
	}
	return nil
}
