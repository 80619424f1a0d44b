package main

import (
	"fmt"
	"math"
	"strings"
)

// blockElements is kernel.Block.
const blockElements = 8

// precision holds what differs between float32 and float64.
type precision struct {
	bytes        int
	mantissaBits int
	// The series for exp and ln stop where the next term is below the rounding error.
	expDegree, logDegree int
	// exponentLimit is as in kernel/plain.go.
	exponentLimit float64
}

var (
	single = precision{bytes: 4, mantissaBits: 23, expDegree: 6, logDegree: 4, exponentLimit: 60}
	double = precision{bytes: 8, mantissaBits: 52, expDegree: 12, logDegree: 9, exponentLimit: 600}
)

func (p precision) lanes() int           { return vectorBytes / p.bytes }
func (p precision) vectorsPerBlock() int { return blockElements / p.lanes() }

// declare returns a function's name and signature in this precision.
func (p precision) declare(name, signature string) (string, string) {
	bits := fmt.Sprint(8 * p.bytes)
	return name + bits, strings.ReplaceAll(signature, "T", "float"+bits)
}

// constant returns a vector with x in every lane.
func (p precision) constant(x float64) pattern {
	if p == single {
		return pattern(math.Float32bits(float32(x)))
	}
	return pattern(math.Float64bits(x))
}

// word returns eight bytes of a pattern.
func (p precision) word(bits pattern) uint64 {
	if p == single {
		return uint64(bits | bits<<32)
	}
	return uint64(bits)
}

// at addresses element index of a slice, moved on by some whole vectors.
func (p precision) at(base, index integer, vectors int) memory {
	return memory{base: base, index: index, scale: p.bytes, offset: vectors * vectorBytes}
}
