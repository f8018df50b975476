package refresh

import (
	"slices"

	"pimento/catalog"
	"pimento/sql/pgerror"
)

// isPushed reports whether the dataset's rows are sent to it. Nothing would bring them back, so no edit of the pod drops them.
func (d *dataset) isPushed() bool { return d.replays() && !d.seat.Info.Infers }

// pushedContents is the Contents of every such copy, whatever its declaration.
func pushedContents(inMemory bool) string { return digest("pushed", inMemory) }

// truncateUnlessPushed keeps the pushed rows of a copy that has only lost its position.
func (j *job) truncateUnlessPushed(t *definition, hasRows bool) error {
	if hasRows && j.isPushed() {
		return nil
	}
	return j.truncate(t)
}

// checkKeepsPushed refuses a change that would drop pushed rows, unless mode: file_create asks for that.
func (j *job) checkKeepsPushed(c *tableChange) error {
	if !j.isPushed() || !c.empties || c.existing == nil || !hasPushedRows(c.existing) || j.startsAfresh() {
		return nil
	}
	if rows, err := j.countRows(); err != nil || rows == 0 {
		return err
	}
	return pgerror.New(pgerror.ObjectNotInPrerequisiteState, "the rows that have been pushed cannot be kept through this edit").
		WithDetail("It removes or narrows a column, or changes the engine, the mode, the place of the files or partition_by.").
		WithHint("Undo it. To start with no rows, remove the dataset from the pod and add it again.")
}

func hasPushedRows(table *catalog.Table) bool {
	return table.Dataset.Loaded && slices.Contains([]string{pushedContents(false), pushedContents(true)}, table.Dataset.Contents)
}
