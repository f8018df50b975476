// Package prng is a session's source of random numbers. Once seeded, it gives
// the sequence that PostgreSQL gives for the same seed.
package prng

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"sync"
)

// fractionBits is how many random bits a number has.
const fractionBits = 52

// Generator is safe for concurrent use. The zero value, and nil, are unseeded.
type Generator struct {
	mu     sync.Mutex
	seeded bool
	// state is that of xoroshiro128**.
	state [2]uint64
}

// Seed starts the sequence of a seed from -1 to 1.
func (g *Generator) Seed(seed float64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	counter := uint64(int64(seed * (1<<fractionBits - 1)))
	for i := range g.state { // SplitMix64
		counter += 0x9E3779B97F4A7C15
		x := (counter ^ counter>>30) * 0xBF58476D1CE4E5B9
		x = (x ^ x>>27) * 0x94D049BB133111EB
		g.state[i] = x ^ x>>31
	}
	g.seeded = true
}

// Seeded reports whether the order of draws matters.
func (g *Generator) Seeded() bool {
	if g == nil {
		return false
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.seeded
}

// Uniform fills out with numbers from 0 up to, but not including, 1.
func (g *Generator) Uniform(out []float64) { g.fill(out, rand.Float64, g.uniform) }

// Normal fills out with numbers of the standard normal distribution.
func (g *Generator) Normal(out []float64) { g.fill(out, rand.NormFloat64, g.normal) }

func (g *Generator) fill(out []float64, draw, drawSeeded func() float64) {
	if g.Seeded() {
		g.mu.Lock()
		defer g.mu.Unlock()
		draw = drawSeeded
	}
	for i := range out {
		out[i] = draw()
	}
}

func (g *Generator) uniform() float64 {
	first, mixed := g.state[0], g.state[0]^g.state[1]
	g.state = [2]uint64{bits.RotateLeft64(first, 24) ^ mixed ^ mixed<<16, bits.RotateLeft64(mixed, 37)}
	return float64(bits.RotateLeft64(first*5, 7)*9>>(64-fractionBits)) / (1 << fractionBits)
}

// normal is the Box-Muller transform.
func (g *Generator) normal() float64 {
	radius := math.Sqrt(-2 * math.Log(1-g.uniform()))
	return radius * math.Sin(2*math.Pi*(1-g.uniform()))
}
