package work

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestOrderedCommitsInOrder(t *testing.T) {
	job := New(t.Context())
	job.Threads = 7
	var order []int
	if err := job.Ordered(500, func(_, _ int) {}, func(_, i int) { order = append(order, i) }); err != nil {
		t.Fatal(err)
	}
	if len(order) != 500 || !slices.IsSorted(order) {
		t.Errorf("commits ran as %v", order)
	}
}

func TestAWorkersPanicReachesTheCaller(t *testing.T) {
	for failing := range 40 {
		func() {
			defer func() {
				if cause := recover(); cause != "broken" {
					t.Errorf("recovered %v", cause)
				}
			}()
			job := New(t.Context())
			job.Threads = 4
			_ = job.Ordered(40, func(_, i int) {
				if i == failing {
					panic("broken")
				}
			}, func(_, _ int) {})
		}()
	}
}

func TestCancellingSkipsTheRest(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	job := New(ctx)
	ran := 0
	job.Threads = 1
	err := job.Each(100, func(_, _ int) { ran++; cancel() })
	if !errors.Is(err, context.Canceled) || ran != 1 {
		t.Errorf("%d tasks ran, error %v", ran, err)
	}
}

func TestMemoryRefusalGivesTheFigureAndTheLimit(t *testing.T) {
	job := New(t.Context())
	if err := job.Hold(3<<30, "the responses"); err != nil {
		t.Fatal(err)
	}
	err := job.Afford(2<<30, "the tables")
	if err == nil || !strings.Contains(err.Error(),
		"the tables would take 5 GiB of working memory and the limit is 4 GiB") {
		t.Errorf("got %v", err)
	}
}
