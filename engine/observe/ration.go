package observe

import (
	"time"

	"github.com/rs/zerolog"
)

const entriesPerMinute = 100

// Rationed returns a logger for what a client without credentials can cause at will. It drops what comes too fast.
func Rationed(log zerolog.Logger) zerolog.Logger {
	return log.Sample(&zerolog.BurstSampler{Burst: entriesPerMinute, Period: time.Minute})
}
