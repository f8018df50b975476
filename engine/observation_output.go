package engine

import (
	"encoding/json"
	"strings"

	"pimento/engine/observe"
	"pimento/sql/parse"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// capturedRows is how many rows of a result the task history keeps under captured_output: truncated.
const capturedRows = 3

// capturing returns results that keep their first rows for the task history, if that wants them.
// They are no Encoder then, so that the rows of a cache hit pass through too.
func (s *Session) capturing(results Results) Results {
	if !s.engine.observer.History.Captures() {
		return results
	}
	return &capture{Results: results, session: s}
}

type capture struct {
	Results
	session *Session
	fields  []Field
	env     *types.Env
	// objects has a JSON object for each row.
	objects []string
	isFull  bool
}

func (c *capture) Start(fields []Field, env *types.Env) error {
	// A portal that is resumed has its rows from before.
	c.fields, c.env, c.objects, c.isFull = fields, env, nil, c.session.observed.Output != ""
	if !c.isFull {
		c.session.observed.Output = "[]"
	}
	return c.Results.Start(fields, env)
}

func (c *capture) Rows(batch *vector.Batch) error {
	for row := 0; row < batch.Rows && !c.isFull; row++ {
		var members []string
		for i, field := range c.fields {
			members = append(members, jsonString(field.Name)+":"+c.jsonValue(field.Type, batch.Columns[i].Get(row)))
		}
		c.objects = append(c.objects, "{"+strings.Join(members, ",")+"}")
		c.session.observed.Output, c.isFull = "["+strings.Join(c.objects, ",")+"]", len(c.objects) == capturedRows
	}
	return c.Results.Rows(batch)
}

func (c *capture) PreferBinary() {
	if formatted, ok := c.Results.(FormattedResults); ok {
		formatted.PreferBinary()
	}
}

func (c *capture) jsonValue(t *types.Type, v vector.Value) string {
	if v.IsNull() {
		return "null"
	}
	switch text := parse.Clip(t.Text(c.env, v), observe.MaxTextBytes); {
	case t == types.Bool && text == "t":
		return "true"
	case t == types.Bool:
		return "false"
	case t.Category == types.CategoryNumeric && json.Valid([]byte(text)):
		return text
	default:
		return jsonString(text)
	}
}

func jsonString(text string) string {
	quoted, _ := json.Marshal(text) // a string cannot fail
	return string(quoted)
}
