package http

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"pimento/api/jobs"
)

// document is a JSON body in pieces, so that rows go from their file to the client.
type document []*io.SectionReader

func (d *document) printf(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	*d = append(*d, io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))))
}

func (d *document) addChunk(result *jobs.Result, index int64) error {
	rows, err := result.Chunk(index)
	if err != nil {
		return err
	}
	offset := index * jobs.ChunkRows
	d.printf(`{"chunk_index":%d,"row_offset":%d,"row_count":%d,`, index, offset, min(result.Rows-offset, jobs.ChunkRows))
	if next := index + 1; next < result.Chunks() {
		d.printf(`"next_chunk_index":%d,"next_chunk_url":"%s/results/chunks/%[1]d",`, next, queryURL(result.ID))
	}
	d.printf(`"data_array":`)
	*d = append(*d, rows)
	d.printf("}")
	return nil
}

// send ignores a failure, which the client sees as a body shorter than its Content-Length.
func (d document) send(w http.ResponseWriter) {
	var length int64
	pieces := make([]io.Reader, len(d))
	for i, piece := range d {
		pieces[i], length = piece, length+piece.Size()
	}
	w.Header().Set("Content-Length", strconv.FormatInt(length, 10))
	startReply(w, http.StatusOK, "application/json")
	body, controller := io.MultiReader(pieces...), http.NewResponseController(w)
	for controller.SetWriteDeadline(time.Now().Add(writeTimeout)) == nil {
		if _, err := io.CopyN(w, body, 2*heldBytes); err != nil {
			return
		}
	}
}

func (c *queryCall) get() error {
	result, err := c.store.OpenResult(c.owner, c.id)
	if err != nil {
		return err
	}
	defer result.Close()
	if result.Status == jobs.Closed {
		c.refuseResult(result.Job, 0)
		return nil
	}
	state, err := json.Marshal(struct {
		ID string `json:"query_id"`
		queryStatus
		Created   string `json:"created_at"`
		Started   string `json:"started_at,omitempty"`
		Completed string `json:"completed_at,omitempty"`
		Expires   string `json:"expires_at,omitempty"`
	}{result.ID, queryStatus{result.Status, result.Error}, timestamp(result.Created), timestamp(result.Started), timestamp(result.Completed), timestamp(result.Expires)})
	if err != nil {
		return err
	}
	var d document
	if d.printf("%s", state[:len(state)-1]); result.Status == jobs.Succeeded {
		schema, schemaErr := result.Schema()
		// Spice's clients expect this format, though they too get rows only as JSON.
		d.printf(`,"manifest":{"format":"ARROW_IPC","schema":`)
		d = append(d, schema)
		d.printf(`,"total_row_count":%d,"total_chunk_count":%d},"result":`, result.Rows, result.Chunks())
		if err := errors.Join(schemaErr, d.addChunk(result, 0)); err != nil {
			return err
		}
	}
	d.printf("}")
	d.send(c.w)
	return nil
}

func (c *queryCall) partition() error {
	if format := c.query.Get("format"); format != "" && !strings.EqualFold(format, "json") {
		return badRequest(`the query parameter "format" must be json`)
	}
	index, err := c.number("partition", 0)
	if err != nil {
		return err
	}
	return c.sendChunk(index, http.StatusTooEarly)
}

func (c *queryCall) chunk() error {
	index, err := wholeNumber("a chunk's index", c.r.PathValue("chunk"))
	if err != nil {
		return err
	}
	return c.sendChunk(index, http.StatusConflict)
}

// sendChunk takes the route's status for a query that has not ended.
func (c *queryCall) sendChunk(index int64, unfinished int) error {
	result, err := c.store.OpenResult(c.owner, c.id)
	if err != nil {
		return err
	}
	defer result.Close()
	var d document
	if result.Status != jobs.Succeeded {
		c.refuseResult(result.Job, unfinished)
	} else if index >= max(result.Chunks(), 1) {
		replyJSON(c.w, http.StatusNotFound, map[string]string{"error": fmt.Sprintf("there is no chunk %d; the result has %d, numbered from 0", index, result.Chunks())})
	} else if err = d.addChunk(result, index); err == nil {
		d.send(c.w)
	}
	return err
}

// refuseResult says why a query has no result.
func (c *queryCall) refuseResult(job jobs.Job, unfinished int) {
	status, message := unfinished, "the query has not finished"
	switch job.Status {
	case jobs.Failed:
		status, message = http.StatusInternalServerError, "the query has failed: "+job.Error.Message
		c.w.Header().Set("Pimento-Sqlstate", string(job.Error.SQLState))
	case jobs.Cancelled:
		status, message = http.StatusGone, "the query was cancelled"
	case jobs.Closed:
		status, message = http.StatusGone, "the query expired at "+timestamp(job.Expires)
	default:
		c.w.Header().Set("Retry-After", "1")
	}
	replyJSON(c.w, status, map[string]any{"error": message, "status": job.Status})
}
