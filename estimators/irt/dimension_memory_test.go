package irt

import (
	"runtime"
	"strings"
	"testing"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/scenario"
	"github.com/psyql/psyql/estimators/work"
)

func TestAFitOfSeveralDimensionsIsRefusedBeforeItPassesTheLimitOnMemory(t *testing.T) {
	const limit = 20 << 20
	s := scenario.Scenario{Model: itemmodel.TwoPL, Items: 20_000, Persons: 2000, Design: scenario.AtRandom(30)}
	_, sample := s.Draw(1)
	subscales := &Dimensions{Names: []string{"even", "odd"}, Items: sample.Items}
	for item := range sample.Items {
		subscales.Measures = append(subscales.Measures, []int{item % 2})
	}
	for _, dimensions := range []*Dimensions{subscales, {Exploratory: 8}} {
		job := work.New(t.Context())
		job.MaxMemory = limit
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Fit(job, sample.Data, FitOptions{Dimensions: dimensions})
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; taken > limit {
			t.Errorf("the fit took %d MiB", taken>>20)
		}
		if err == nil || !strings.Contains(err.Error(), "max_memory=") {
			t.Errorf("the error is %v", err)
		}
	}
}
