//go:build integration

package datasets

import (
	"flag"
	"math/rand/v2"
	"time"

	"pimento/tests/peers"
)

var (
	chaosRounds = flag.Int("chaos-rounds", 4, "kills and cuts in each change stream's random workload")
	chaosSeed   = flag.Uint64("chaos-seed", 1, "the seed of those workloads")
)

// chaos calls step, which changes the source a little, over and over. Meanwhile it kills the server and cuts its link in turn.
func (p *pod) chaos(link *peers.Link, step func(*rand.Rand)) {
	p.t.Helper()
	random := rand.New(rand.NewPCG(*chaosSeed, 0))
	work := func(mostMilliseconds int) {
		for end := time.Now().Add(time.Duration(random.IntN(mostMilliseconds)) * time.Millisecond); ; {
			if step(random); time.Now().After(end) {
				return
			}
		}
	}
	for round := range *chaosRounds {
		work(1500)
		if round%2 == 0 {
			p.Kill()
			work(200)
			p.kill()
		} else {
			link.Cut()
			work(400)
			link.Mend()
		}
	}
	work(500)
}
