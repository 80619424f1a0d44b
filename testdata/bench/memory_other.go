//go:build !linux

package main

import (
	"math"
	"os"
)

func peakMebibytes(*os.ProcessState) float64 { return math.NaN() }
