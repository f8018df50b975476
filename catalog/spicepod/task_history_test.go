package spicepod

import (
	"strings"
	"testing"
	"time"
)

func TestTaskHistory(t *testing.T) {
	parse := func(keys string) (*Pod, error) {
		return Parse("pod.yaml", []byte("runtime: {task_history: {"+keys+"}}"))
	}
	pod, err := parse("enabled: false, captured_output: truncated, retention_period: 1h, retention_check_interval: 2m, min_sql_duration: 5ms, captured_plan: none")
	if want := (TaskHistory{true, true, time.Hour, 2 * time.Minute, 5 * time.Millisecond}); err != nil || pod.TaskHistory != want {
		t.Errorf("got %+v, %v", pod, err)
	}
	for keys, want := range map[string]string{"retention_period: 0s": "less than 1s", "captured_plan: explian": `did you mean "explain"?`} {
		if _, err := parse(keys); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", keys, err)
		}
	}
}
