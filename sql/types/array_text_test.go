package types

import (
	"testing"

	"pimento/sql/pgerror"
)

func TestEscapesCountAgainstTheSizeLimit(t *testing.T) {
	for text, fits := range map[string]bool{`abcdef`: true, `abcdefg`: false, `"a\b`: true, `"a\"`: false} {
		func() {
			defer func() {
				if err, _ := recover().(error); pgerror.Is(err, pgerror.ProgramLimitExceeded) == fits {
					t.Errorf("%s in 6 bytes: %v", text, err)
				}
			}()
			checkRoom([]byte(text), 6)
		}()
	}
}
