package ddl

import (
	"fmt"
	"strings"

	"pimento/catalog"
	"pimento/sql/pgerror"
)

// removal is what a statement or an action drops, in the words of PostgreSQL's messages.
type removal struct {
	// objects were named, and dependents can go only under CASCADE.
	objects    []string
	dependents []dependent
}

type dependent struct{ object, on string }

// permit refuses a removal that needs CASCADE and lacks it, or else tells the client what it takes along.
func (c *Context) permit(gone removal, cascade bool) error {
	cascades := func(d dependent) string { return "drop cascades to " + d.object }
	c.cascades = c.cascades || cascade
	switch {
	case len(gone.dependents) == 0:
	case !cascade:
		err := pgerror.New(pgerror.DependentObjectsStillExist, "cannot drop desired object(s) because other objects depend on them")
		if len(gone.objects) == 1 {
			err.Message = fmt.Sprintf("cannot drop %s because other objects depend on it", gone.objects[0])
		}
		return err.WithHint("Use DROP ... CASCADE to drop the dependent objects too.").
			WithDetail("%s", gone.list(func(d dependent) string { return d.object + " depends on " + d.on }))
	case len(gone.dependents) == 1:
		c.notify(pgerror.Notice(pgerror.SuccessfulCompletion, "%s", cascades(gone.dependents[0])))
	default:
		c.notify(pgerror.Notice(pgerror.SuccessfulCompletion, "drop cascades to %d other objects", len(gone.dependents)).
			WithDetail("%s", gone.list(cascades)))
	}
	return nil
}

// maxListedDependents is the most objects that one message names.
const maxListedDependents = 100

func (r removal) list(line func(dependent) string) string {
	var lines []string
	for _, d := range r.dependents[:min(len(r.dependents), maxListedDependents)] {
		lines = append(lines, line(d))
	}
	if rest := len(r.dependents) - len(lines); rest > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(lines, "\n")
}

func (c *Context) describeConstraint(table *catalog.Table, name string) string {
	return "constraint " + name + " on table " + c.describe(table)
}
