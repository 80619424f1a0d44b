//go:build (amd64 || arm64) && !purego

package kernel

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

func fastest() (Set[float32], Set[float64]) {
	// Every arm64 has NEON, but older amd64 processors lack AVX2.
	if runtime.GOARCH == "amd64" && (!cpu.X86.HasAVX2 || !cpu.X86.HasFMA) {
		return plain[float32](), plain[float64]()
	}
	single := Set[float32]{
		Sum: sum32, Exp: exp32, Scatter: scatter32, Combine: combine32,
		Dots: dots32, Round: round32, Accumulate: accumulate32,
		Log: log32, Logistic: logistic32, LogChance: logChance32,
	}
	double := Set[float64]{
		Sum: sum64, Exp: exp64, Scatter: scatter64, Combine: combine64,
		Dots: dots64, Round: round64, Accumulate: accumulate64,
		Log: log64, Logistic: logistic64, LogChance: logChance64,
	}
	return single, double
}
