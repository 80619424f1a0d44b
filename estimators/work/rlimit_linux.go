package work

import (
	"fmt"
	"math"
	"os"
	"runtime/metrics"
	"syscall"
)

// runtimeReserve is kept for Go itself: it reserves its heap in steps of 64 MiB, and each new thread maps 8 MiB.
const runtimeReserve = 64 << 20

// roomUnderResourceLimits is what `ulimit -v` and `ulimit -d` leave, given what the process has mapped already.
func roomUnderResourceLimits() float64 {
	// The fields are in pages: see proc(5). If they cannot be read, the whole of each limit counts as free.
	var mapped, data, unused float64
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), &mapped, &unused, &unused, &unused, &unused, &data)
	room := math.Inf(1)
	for resource, pages := range map[int]float64{syscall.RLIMIT_AS: mapped, syscall.RLIMIT_DATA: data} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil {
			room = min(room, float64(limit.Cur)-pages*float64(os.Getpagesize()))
		}
	}
	return room + reusableHeap() - runtimeReserve
}

// reusableHeap is the size of Go's heap, which is free, or holds this job's data or the garbage of earlier ones. Go
// never unmaps it, so one large job would otherwise count against every later job.
func reusableHeap() float64 {
	samples := []metrics.Sample{
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"},
	}
	metrics.Read(samples)
	total := 0.0
	for _, sample := range samples {
		total += float64(sample.Value.Uint64())
	}
	return total
}
