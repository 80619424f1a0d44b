package reader

import (
	"runtime"
	"unsafe"

	"github.com/psyql/psyql/estimators/work"
)

// store gathers values by person. While each person's come together, they stay
// where they are first written. Once a person returns, the rest are kept with
// their persons and sorted at the end. Memory is taken in chunks, so that
// growing never copies.
type store[T any] struct {
	job     *work.Job
	lists   [][]T
	chunk   []T
	start   int // of the current person's run in chunk
	current int32

	scattered bool
	spill     []tagged[T]
	spilled   [][]tagged[T]

	size int // the number of values, once finished
	err  error
}

type tagged[T any] struct {
	person int32
	value  T
}

// A chunk starts small, for the many calls with few answers.
const leastChunk, mostChunk = 256, 1 << 17

func newStore[T any](job *work.Job) *store[T] { return &store[T]{job: job, current: -1} }

// failure returns the error of running out of memory. The caller looks at it after each batch.
func (s *store[T]) failure() error {
	if s == nil {
		return nil
	}
	return s.err
}

// add is short enough to be inlined.
func (s *store[T]) add(person int32, value T) {
	if person != s.current || len(s.chunk) == cap(s.chunk) {
		s.addSlowly(person, value)
		return
	}
	s.chunk = append(s.chunk, value)
}

func (s *store[T]) addSlowly(person int32, value T) {
	if person != s.current && !s.scattered {
		s.endRun()
		s.scattered = int(person) < len(s.lists) && s.lists[person] != nil
	}
	if s.scattered {
		if len(s.spill) == cap(s.spill) {
			s.spilled = append(s.spilled, s.spill)
			s.spill = newChunk[tagged[T]](s, min(max(leastChunk, 2*cap(s.spill)), mostChunk))
		}
		s.spill = append(s.spill, tagged[T]{person, value})
		return
	}
	if len(s.chunk) == cap(s.chunk) {
		// The person's run moves to the new chunk, so that it stays in one piece.
		run := s.chunk[s.start:]
		size := max(min(2*cap(s.chunk), mostChunk), leastChunk, 2*len(run))
		s.chunk = append(newChunk[T](s, size), run...)
		s.start = 0
	}
	s.current = person
	s.chunk = append(s.chunk, value)
}

// newChunk allocates room for n elements, and charges it to the store's job.
func newChunk[E, T any](s *store[T], n int) []E {
	if s.err == nil {
		s.err = s.job.Hold(float64(n)*float64(unsafe.Sizeof(*new(E))), "the responses")
	}
	return make([]E, 0, n)
}

func (s *store[T]) endRun() {
	if s.current >= 0 {
		s.reach(int(s.current) + 1)
		s.lists[s.current] = s.chunk[s.start:len(s.chunk):len(s.chunk)]
	}
	s.current = -1
	s.start = len(s.chunk)
}

func (s *store[T]) reach(persons int) {
	for len(s.lists) < persons {
		s.lists = append(grown(s.lists), nil)
	}
}

// sizes returns how many values each person has so far.
func (s *store[T]) sizes(persons int) []int {
	s.endRun()
	sizes := make([]int, persons)
	for person, early := range s.lists {
		sizes[person] = len(early)
	}
	for _, chunk := range append(s.spilled, s.spill) {
		for _, t := range chunk {
			sizes[t.person]++
		}
	}
	return sizes
}

// worthCollecting is the number of scattered values from which their chunks,
// twice the size of the result, are collected at once for the fit to reuse.
const worthCollecting = 20_000_000

// finish returns each person's values, in the order in which they came. A nil store has none.
func (s *store[T]) finish(persons int) ([][]T, error) {
	if s == nil {
		return nil, nil
	}
	next := s.sizes(persons)
	for _, size := range next {
		s.size += size
	}
	s.reach(persons)
	if !s.scattered || s.err != nil {
		return s.lists, s.err
	}
	bytes := float64(s.size) * float64(unsafe.Sizeof(*new(T)))
	if err := s.job.Afford(bytes, "sorting the responses by person"); err != nil {
		return nil, err
	}
	// A counting sort: next becomes the place of each person's next value.
	all := make([]T, s.size)
	from := 0
	for person, early := range s.lists {
		to := from + next[person]
		next[person] = from + copy(all[from:], early)
		s.lists[person] = all[from:to:to]
		from = to
	}
	for _, chunk := range append(s.spilled, s.spill) {
		if err := s.job.Err(); err != nil {
			return nil, err
		}
		for _, t := range chunk {
			all[next[t.person]] = t.value
			next[t.person]++
		}
	}
	s.chunk = nil
	s.spill = nil
	s.spilled = nil
	if s.size > worthCollecting {
		runtime.GC()
	}
	return s.lists, nil
}
