// Package memory shares one budget among the statements that run at once.
//
// An operator reports what it holds through a Reservation. One that can spill
// does so once half of the budget is in use, which leaves room for working
// through what it spilled. One that cannot fails when the whole budget is.
//
//	Budget       the server's
//	Account      a statement's; closing it returns all that its operators still hold
//	Reservation  an operator's, on one goroutine
//
// The budget counts what operators say, and allocates nothing. Nobody waits for it, so it cannot
// deadlock: an operator may always hold a small share, whatever the others do. The limit can therefore be
// passed by those shares. Small reservations are not counted, so a short statement touches nothing shared.
//
// What statements leave unused is lent to a cache, which shrinks as they grow (Lend).
// Make and Grow allocate the large slices of hash tables and sorts.
package memory
