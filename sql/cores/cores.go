// Package cores says how many cores parallel work may use.
package cores

import "runtime"

var count = runtime.GOMAXPROCS(0)

// Count returns GOMAXPROCS as the process began with it.
func Count() int { return count }

// AddSpareThread lets one goroutine more than Count run at a time. Go looks at its sockets only
// every 10 ms while all its threads are busy, so a lookup would wait that long behind a scan.
// With a thread to spare, it is the kernel that lets the short statement in.
func AddSpareThread() {
	if count > 1 {
		runtime.GOMAXPROCS(count + 1)
	}
}
