//go:build !(amd64 || arm64) || purego

package kernel

func fastest() (Set[float32], Set[float64]) { return plain[float32](), plain[float64]() }
