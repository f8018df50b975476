package stats

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// With 1,024 registers the standard error is 3%.
const (
	registerBits = 10
	registers    = 1 << registerBits
	rankBits     = 16 - registerBits
)

// sketch is a HyperLogLog estimator of the number of distinct hashes.
type sketch [registers]uint8

func (s *sketch) add(hash uint64) {
	register, rank := hash%registers, uint8(bits.LeadingZeros64(hash|(registers-1))+1)
	if rank > s[register] {
		s[register] = rank
	}
}

// mix is SplitMix64's finalizer. Stored sketches depend on it.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// encode returns the registers or, if shorter, a u16 for each that is not zero.
func (s *sketch) encode() []byte {
	var sparse []byte
	for register, rank := range s {
		if rank == 0 {
			continue
		}
		if sparse = binary.LittleEndian.AppendUint16(sparse, uint16(register)<<rankBits|uint16(rank)); len(sparse) == registers {
			copy(sparse, s[:])
			break
		}
	}
	return sparse
}

// merge adds an encoded sketch. Any bytes are safe.
func (s *sketch) merge(encoded []byte) {
	if len(encoded) == registers {
		for register, rank := range encoded {
			s[register] = max(s[register], rank)
		}
		return
	}
	for ; len(encoded) >= 2; encoded = encoded[2:] {
		entry := binary.LittleEndian.Uint16(encoded)
		s[entry>>rankBits] = max(s[entry>>rankBits], uint8(entry%(1<<rankBits)))
	}
}

func (s *sketch) estimate() float64 {
	var sum, empty float64
	for _, rank := range s {
		sum += 1 / float64(uint64(1)<<(rank&63))
		if rank == 0 {
			empty++
		}
	}
	estimate := 0.7213 / (1 + 1.079/registers) * registers * registers / sum
	if estimate <= 2.5*registers && empty > 0 {
		estimate = registers * math.Log(registers/empty)
	}
	return math.Round(estimate)
}
