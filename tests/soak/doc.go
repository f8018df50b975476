// Package soak keeps one server under every kind of work at once, checks each
// answer, and watches what the process holds.
//
// All tables keep their size and their totals, so any growth is a leak and any
// other total is a wrong answer. Each load pauses between its rounds: the run
// is about time, not about rate.
package soak
