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
	err       error
}

type tagged[T any] struct {
	person int32
	value  T
}

// A chunk starts small, for the many calls with few answers.
const leastChunk, mostChunk = 256, 1 << 17

func newStore[T any](job *work.Job) *store[T] { return &store[T]{job: job, current: -1} }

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
			s.spilled, s.spill = append(s.spilled, s.spill), take[tagged[T]](s, min(max(leastChunk, 2*cap(s.spill)), mostChunk))
		}
		s.spill = append(s.spill, tagged[T]{person, value})
		return
	}
	if run := s.chunk[s.start:]; len(s.chunk) == cap(s.chunk) {
		s.chunk, s.start = append(take[T](s, max(min(2*cap(s.chunk), mostChunk), leastChunk, 2*len(run))), run...), 0
	}
	s.current, s.chunk = person, append(s.chunk, value)
}

// take allocates a chunk and charges it to the job. The caller looks at err after each batch.
func take[E, T any](s *store[T], n int) []E {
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
	s.current, s.start = -1, len(s.chunk)
}

func (s *store[T]) reach(persons int) {
	for len(s.lists) < persons {
		s.lists = append(grown(s.lists), nil)
	}
}

// finish returns each person's values, in the order in which they came.
func (s *store[T]) finish(persons int) ([][]T, error) {
	s.endRun()
	s.reach(persons)
	if !s.scattered || s.err != nil {
		return s.lists, s.err
	}
	chunks, next, total := append(s.spilled, s.spill), make([]int, persons), 0
	for _, chunk := range chunks {
		for _, t := range chunk {
			next[t.person]++
		}
	}
	for person, early := range s.lists {
		total += next[person] + len(early)
	}
	if err := s.job.Afford(float64(total)*float64(unsafe.Sizeof(*new(T))), "sorting the responses by person"); err != nil {
		return nil, err
	}
	all, from := make([]T, total), 0
	for person, early := range s.lists {
		to := from + len(early) + next[person]
		s.lists[person], next[person] = all[from:to:to], from+copy(all[from:], early)
		from = to
	}
	for i := 0; i < len(chunks) && s.job.Err() == nil; i++ {
		for _, t := range chunks[i] {
			all[next[t.person]] = t.value
			next[t.person]++
		}
	}
	s.chunk, s.spill, s.spilled = nil, nil, nil
	// The chunks are twice the size of the result, and a fit can reuse them.
	const worthCollecting = 20_000_000
	if total > worthCollecting {
		runtime.GC()
	}
	return s.lists, s.job.Err()
}
