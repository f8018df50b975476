package refresh

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/engine/txn"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// definition is the table that a dataset should have. Its names are those of its columns, in their case.
type definition struct {
	columns    []source.Column
	comment    string
	primaryKey []string
	indexes    []spicepod.KeyRule
	onConflict []spicepod.KeyRule
	// clusterBy is the order that storage keeps, and sortBy the one in which a refresh writes.
	clusterBy, sortBy []string
	partitionBy       string
	time              timeColumn
	writeBack         writeBack
	typeSQL           func(*types.Type, int32) string
}

// sourceQuery returns the query whose rows a refresh copies.
func (j *job) sourceQuery() string {
	if j.Acceleration != nil {
		if statement, err := loneSelect("", cmp.Or(j.override.SQL, j.Acceleration.RefreshSQL)); err == nil {
			return statement.Text
		}
	}
	return "SELECT * FROM " + qualified(j.name)
}

// define asks the source for its columns, and applies the declaration to them.
func (j *job) define() (_ *definition, err error) {
	if err := j.describeSource(); err != nil {
		return nil, err
	}
	t := &definition{columns: slices.Clone(j.schema.Columns), comment: cmp.Or(j.Description, j.schema.Comment), typeSQL: j.manager.engine.TypeSQL}
	key := j.schema.PrimaryKey
	if a := j.Acceleration; a != nil && a.RefreshSQL != "" {
		if t.columns, err = describeQuery(j.Session, a.RefreshSQL); err != nil {
			return nil, pgerror.New(pgerror.From(err).Code, "refresh_sql: %s", describe(err))
		}
		if !selectsPlainly(a.RefreshSQL) {
			key = nil
		}
	}
	if !slices.ContainsFunc(key, func(name string) bool { return t.column(name) == nil }) {
		t.primaryKey = key
	}
	for _, declared := range j.Columns {
		if name, err := t.match("columns", declared.Name); err == nil {
			t.column(name).Comment = cmp.Or(declared.Description, t.column(name).Comment)
		} else if !j.isLoaded {
			j.log.Warn().Msg(describe(err))
		}
	}
	if j.TimeColumn != "" {
		if t.time, err = t.findTime(j.TimeColumn, j.TimeFormat); err != nil {
			return nil, err
		}
	}
	if j.Acceleration != nil {
		return t, j.defineCopy(t)
	}
	return t, nil
}

// selectsPlainly reports whether a query only picks rows and columns, so that a key of its table is one of its result.
func selectsPlainly(sql string) bool {
	statement, err := loneSelect("", sql)
	if err != nil {
		return false
	}
	query := statement.Node.GetSelectStmt()
	return len(query.FromClause) == 1 && query.FromClause[0].GetRangeVar() != nil && query.GroupClause == nil && query.WithClause == nil &&
		!slices.ContainsFunc(query.TargetList, func(n *pg_query.Node) bool {
			return n.GetResTarget().Name != "" || n.GetResTarget().Val.GetColumnRef() == nil
		})
}

func (j *job) defineCopy(t *definition) (err error) {
	a := j.Acceleration
	resolve := func(key string, names []string) (resolved []string) {
		for _, name := range names {
			found, failure := t.match(key, name)
			resolved, err = append(resolved, found), cmp.Or(err, failure)
		}
		return resolved
	}
	if a.PrimaryKey != nil {
		t.primaryKey = resolve("primary_key", a.PrimaryKey)
	} else if j.seat != nil && a.OnConflict != nil && t.primaryKey == nil {
		t.primaryKey = resolve("on_conflict", a.OnConflict[0].Columns)
	} else if a.RefreshMode == "append" && a.OnConflict == nil {
		t.primaryKey = nil // an append keeps each version of a row
	}
	t.clusterBy, t.sortBy = resolve("cayenne_cluster_by", j.copy.clusterBy), resolve("cayenne_sort_columns", j.copy.sortBy)
	for _, rule := range a.Indexes {
		t.indexes = append(t.indexes, spicepod.KeyRule{Columns: resolve("indexes", rule.Columns), Rule: rule.Rule})
	}
	for _, rule := range a.OnConflict {
		t.onConflict = append(t.onConflict, spicepod.KeyRule{Columns: resolve("on_conflict", rule.Columns), Rule: rule.Rule})
	}
	if len(a.PartitionBy) == 1 {
		t.partitionBy = a.PartitionBy[0]
	} else if len(a.PartitionBy) > 1 { // PARTITION BY takes one expression, and would read a bare row as a list
		t.partitionBy = "ROW(" + list(a.PartitionBy, enclosed) + ")::record"
	}
	if err == nil && j.seat != nil {
		err = j.checkFollowedKey(t)
	}
	if err = cmp.Or(err, t.checkKeys()); err == nil && j.isEmbedded() {
		return j.checkEmbeddedKeys(t)
	}
	return err
}

func (t *definition) checkKeys() error {
	for _, index := range t.indexes {
		for _, name := range index.Columns {
			if c := t.column(name); c != nil && (c.Type == types.Float4 || c.Type == types.Float8) {
				return pgerror.New(pgerror.DatatypeMismatch, `indexes: the floating-point column "%s" cannot be indexed`, name).WithHint("Remove it from the index.")
			}
		}
	}
	for _, conflict := range t.onConflict {
		isIt := func(key []string) bool {
			return slices.Equal(slices.Sorted(slices.Values(key)), slices.Sorted(slices.Values(conflict.Columns)))
		}
		if !isIt(t.primaryKey) && !slices.ContainsFunc(t.indexes, func(index spicepod.KeyRule) bool { return index.Rule == "unique" && isIt(index.Columns) }) {
			return pgerror.New(pgerror.InvalidColumnReference, "on_conflict: (%s) is neither the primary_key nor a unique index", list(conflict.Columns, quoteName))
		}
	}
	return nil
}

func (t *definition) column(name string) *source.Column {
	if i := slices.IndexFunc(t.columns, func(c source.Column) bool { return c.Name == name }); i >= 0 {
		return &t.columns[i]
	}
	return nil
}

func (t *definition) names() (names []string) {
	for _, c := range t.columns {
		names = append(names, c.Name)
	}
	return names
}

// match finds the column that the value of a key names.
func (t *definition) match(key, name string) (string, error) {
	names := t.names()
	i, ambiguous := catalog.Match(name, names)
	if ambiguous {
		return "", pgerror.New(pgerror.AmbiguousColumn, `%s: several columns differ from "%s" only in case`, key, name)
	} else if i < 0 {
		return "", pgerror.New(pgerror.UndefinedColumn, `%s: there is no column "%s"`, key, name).WithHint("The columns are %s.", list(names, quoteName))
	}
	return names[i], nil
}

func digest(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", parts))
	return hex.EncodeToString(sum[:12])
}

// accessParameter matches the parameters that decide how a source is reached, and not what it holds.
var accessParameter = regexp.MustCompile(`pass|secret|key|token|user|auth|ssl|pool|timeout|retr|ready_lag|interval|batch_max|invalid_\w*behavior|initial_snapshot|server_id|kafka_|debezium_(transport|message_format|schema_registry)|schema_evolution`)

// These match the credentials in a connection string.
var (
	userInURL          = regexp.MustCompile(`://[^/]*@`)
	passwordInKeywords = regexp.MustCompile(`\bpassword\s*=\s*('(\\.|[^'])*'|\S*)`)
)

// state returns the marks of a table that has the definition and no rows.
func (d *dataset) state(t *definition) *catalog.DatasetState {
	var layout []any
	for _, c := range t.columns {
		layout = append(layout, c.Name, c.NotNull, c.Comment)
	}
	if t.writeBack.dataset != "" {
		layout = append(layout, t.writeBack)
	}
	state := &catalog.DatasetState{Storage: digest(t.partitionBy), Layout: digest(layout, t.comment, t.primaryKey, t.indexes, t.onConflict != nil, t.clusterBy, t.sortBy)}
	settings := slices.DeleteFunc(d.Params.Settings(), func(pair [2]string) bool { return accessParameter.MatchString(pair[0]) })
	for i := range settings {
		settings[i][1] = passwordInKeywords.ReplaceAllString(userInURL.ReplaceAllString(settings[i][1], "://"), "")
	}
	slices.SortFunc(settings, func(a, b [2]string) int { return cmp.Compare(a[0], b[0]) })
	contents := []any{userInURL.ReplaceAllString(d.From, "://"), d.SQL, settings, d.Columns, d.UnsupportedTypeAction}
	if d.seat != nil {
		contents = d.followedContents(contents, state)
	}
	if a := d.Acceleration; a != nil {
		state.InMemory = a.Engine == "arrow" || a.Mode == "memory"
		contents = append(contents, a.RefreshSQL, state.InMemory, d.copy.unsupportedTypeAction)
		state.Site, state.Tier = txn.SiteOf(d.copy.storage)
		state.TargetFileBytes = d.copy.storage.TargetFileSize
		state.FallsBack, state.Aggregates = a.UsesSource && !d.replays(), d.aggregatesDigest()
		// An append keeps its history, which its source may no longer have.
		if a.RefreshMode == "full" {
			contents = append(contents, d.TimeColumn, d.TimeFormat, a.DataWindow, a.RetentionPeriod, a.RetentionSQL)
		}
	}
	if state.Contents, state.Writable = digest(contents...), d.isWritable(); d.isPushed() {
		state.Contents = pushedContents(state.InMemory)
	}
	if d.isEmbedded() {
		state.Embedded = d.embeddedCopy(t, state)
	}
	return state
}
