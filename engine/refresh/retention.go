package refresh

import (
	"fmt"

	"pimento/engine/parallel"
	"pimento/sql/parse"
)

// retentionStatement returns retention_sql, which must delete from the dataset, or "".
func (d *dataset) retentionStatement() (string, error) {
	if d.Acceleration.RetentionSQL == "" {
		return "", nil
	}
	statements, err := parse.Parse(d.Acceleration.RetentionSQL)
	if err != nil {
		return "", fmt.Errorf("%s: retention_sql: %s", d.Place, describe(err))
	} else if len(statements) != 1 || statements[0].Node.GetDeleteStmt() == nil || !(relationName{statements[0].Node.GetDeleteStmt().Relation}).means(d.name) {
		return "", fmt.Errorf("%s: retention_sql must be one DELETE FROM %s", d.Place, d.FullName())
	}
	return statements[0].Text, nil
}

// retain deletes the rows that retention_period and retention_sql name, in the job's transaction.
func (j *job) retain(column timeColumn) error {
	if err := j.overlayOwn(); err != nil {
		return err
	}
	if period := j.Acceleration.RetentionPeriod; period > 0 {
		if err := j.exec("DELETE FROM " + qualified(j.name) + " WHERE " + column.value + " < " + column.ago(period)); err != nil {
			return err
		}
	}
	statement, err := j.retentionStatement()
	if err != nil || statement == "" {
		return err
	}
	return j.exec(statement)
}

// keepRetention applies it at each retention_check_interval, whether or not the source can be reached.
func (d *dataset) keepRetention() {
	for parallel.Sleep(d.ctx, d.Acceleration.RetentionInterval) {
		err := d.work(Override{}, (*job).checkRetention)
		if err != nil && d.ctx.Err() == nil {
			d.log.Error().Str("error", describe(d.explain(err))).Msg("could not apply a dataset's retention")
		}
	}
}

func (j *job) checkRetention() (err error) {
	table := j.Relation(j.name)
	if table == nil || table.Dataset == nil || !table.Dataset.Loaded {
		return nil
	}
	t := definition{columns: sourceColumns(table)}
	if j.TimeColumn != "" {
		if t.time, err = t.findTime(j.TimeColumn, j.TimeFormat); err != nil {
			return err
		}
	}
	// The lock waits for a refresh, which then cannot meet this halfway.
	if err := j.exec("BEGIN; LOCK TABLE " + qualified(j.name) + " IN EXCLUSIVE MODE"); err != nil {
		return err
	} else if err := j.beginEmbedded(); err != nil {
		return err
	} else if err := j.retain(t.time); err != nil {
		return err
	}
	rows, err := j.countRows()
	if err == nil {
		err = j.commit()
	}
	if err == nil {
		j.update(func(s *Status) { s.Rows = rows })
	}
	return err
}
