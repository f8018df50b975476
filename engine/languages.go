package engine

import (
	_ "pimento/engine/plpgsql" // every database has the language
	_ "pimento/engine/routine/sqllang"
)
