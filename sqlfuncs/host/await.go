package host

import (
	"time"

	"github.com/psyql/psyql/estimators/work"
)

// ListenEvery is how often long work listens for an interrupt.
const ListenEvery = 20 * time.Millisecond

// Await runs task on another goroutine, where it must not use the connection,
// while this one listens for an interrupt and calls meanwhile. An interrupted
// task is left to end by itself, so that the host need not wait for it.
func Await[T any](conn Conn, meanwhile func(), task func() (T, error)) (T, error) {
	var result, nothing T
	done := make(chan error, 1)
	go func() {
		done <- work.Guard(func() (err error) {
			result, err = task()
			return err
		})
	}()
	ticker := time.NewTicker(ListenEvery)
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			return result, err
		case <-ticker.C:
			if conn.Interrupted() {
				return nothing, ErrInterrupted
			}
			meanwhile()
		}
	}
}
