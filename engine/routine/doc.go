// Package routine is the contract between the engine and the languages in which routines are written.
//
// A Language registers itself by name. It compiles a Function to a Program, which a session keeps until
// the routine or one of its types changes. A Program may be running several times at once, by recursion,
// but always for one session and on one goroutine at a time.
//
// A Program reaches the database through the Host of its call. By then the engine has checked the
// privilege, STRICT and the depth, and has applied SECURITY DEFINER and the SET clauses.
//
// Values are immutable: whoever is given one may keep it.
package routine
