package main

import (
	"cmp"
	"slices"
)

// span is a range of lines in a function, with both ends included.
type span struct{ first, last int }

// allocator gives real registers to virtual ones of one kind, by linear scan (Poletto & Sarkar 1999). It never spills.
type allocator struct {
	lives []span // of each virtual register
}

// create returns a new virtual register, which is first used on the given line.
func (a *allocator) create(line int) int {
	a.lives = append(a.lives, span{line, line})
	return len(a.lives) - 1
}

func (a *allocator) use(virtual, line int) { a.lives[virtual].last = line }

// endLoop keeps a register that was set before a loop and used inside it alive to the loop's end.
func (a *allocator) endLoop(loop span) {
	for i, life := range a.lives {
		if life.first < loop.first && life.last >= loop.first {
			a.lives[i].last = loop.last
		}
	}
}

// assign returns the real register of each virtual one.
func (a *allocator) assign(available []int) []int {
	busyUntil := map[int]int{}
	for _, r := range available {
		busyUntil[r] = -1
	}
	assigned := make([]int, len(a.lives))
	// Registers are created in the order of their first lines.
	for virtual, life := range a.lives {
		r := slices.MinFunc(available, func(x, y int) int { return cmp.Compare(busyUntil[x], busyUntil[y]) })
		if busyUntil[r] >= life.first {
			panic("a kernel needs more registers than the processor has")
		}
		assigned[virtual] = r
		busyUntil[r] = life.last
	}
	return assigned
}
