package reader

import (
	"cmp"

	"github.com/psyql/psyql/estimators/work"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// leastPiped is the number of cells that repays a goroutine.
const leastPiped = 4096

// pipe gives each batch to take on another goroutine, so that SQLite's scan
// and the work on its rows overlap. A source of one batch needs no goroutine.
func (r Request) pipe(from rows, columns []int, take func(*host.Cells) error) (err error) {
	const buffers = 3
	var (
		full, free chan *host.Cells
		done       = make(chan error, 1)
		count      int
	)
	err = from.Scan(columns, func(cells *host.Cells) error {
		count += cells.Len() / len(columns)
		r.Job.Report("reading", count, 0)
		r.Watch()
		if full == nil && cells.Len() < leastPiped {
			return take(cells)
		}
		if full == nil {
			full = make(chan *host.Cells, buffers)
			free = make(chan *host.Cells, buffers)
			for range buffers {
				free <- &host.Cells{}
			}
			go func() { done <- work.Guard(func() error { return drain(full, free, take) }) }()
		}
		select {
		case batch := <-free:
			batch.Set(*cells)
			full <- batch
			return nil
		case failure := <-done:
			done <- failure
			return failure
		}
	})
	if full != nil {
		close(full)
		return cmp.Or(<-done, err)
	}
	return err
}

func drain(full <-chan *host.Cells, free chan<- *host.Cells, take func(*host.Cells) error) error {
	for batch := range full {
		if err := take(batch); err != nil {
			return err
		}
		free <- batch
	}
	return nil
}
