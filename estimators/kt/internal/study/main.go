// Study prints the figures of docs/practice.md that come from simulated learners.
// Its arguments, if it has any, choose among the parts recovery, forgetting and practice.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/kt/internal/trial"
	"github.com/psyql/psyql/estimators/work"
)

var seeds = flag.Int("seeds", 20, "the number of worlds for each figure")

func main() {
	flag.Parse()
	parts := map[string]func() error{"recovery": recovery, "forgetting": forgetting, "practice": practice}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		if flag.NArg() > 0 && !slices.Contains(flag.Args(), name) {
			continue
		}
		if err := parts[name](); err != nil {
			log.Fatal(err)
		}
	}
}

// row prints the mean and the range, over the seeds, of each figure that measure returns.
func row(label string, design trial.Design, measure func(*work.Job, *trial.World) ([]float64, error)) error {
	var columns [][]float64
	for seed := range *seeds {
		figures, err := measure(work.New(context.Background()), trial.NewWorld(design, uint64(seed)))
		if err != nil {
			return err
		}
		if columns == nil {
			columns = make([][]float64, len(figures))
		}
		for i, figure := range figures {
			columns[i] = append(columns[i], figure)
		}
	}
	fmt.Printf("%-28s", label)
	for _, column := range columns {
		fmt.Printf("  %.3g (%.3g to %.3g)", stat.Mean(column, nil), floats.Min(column), floats.Max(column))
	}
	fmt.Println()
	return nil
}

// recovered fits a world with some learners, and holds the model against it.
func recovered(job *work.Job, w *trial.World, learners int) (trial.Recovery, error) {
	const answers = 60
	m, err := w.Fit(job, learners, answers)
	if err != nil {
		return trial.Recovery{}, err
	}
	return w.Recover(job, m, answers)
}

func recovery() error {
	fmt.Println("b covered, b error, gain error, theta covered, p error, p claimed of the mastered, and true")
	for _, cell := range []struct {
		curve    trial.Curve
		learners int
	}{
		{trial.Logarithmic, 30}, {trial.Logarithmic, 300}, {trial.Steady, 300}, {trial.Sudden, 300},
	} {
		design := trial.Design{Skills: 6, ItemsPerSkill: 20, Curve: cell.curve}
		label := fmt.Sprintf("%s, %d learners", cell.curve, cell.learners)
		err := row(label, design, func(job *work.Job, w *trial.World) ([]float64, error) {
			r, err := recovered(job, w, cell.learners)
			return []float64{
				r.BCovered, r.BError, r.GainError, r.ThetaCovered, r.PError, r.MasteredClaimed, r.MasteredTrue,
			}, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func forgetting() error {
	fmt.Println("\nthe loss in log-odds over 30 days")
	for _, rate := range []float64{0, 0.3} {
		design := trial.Design{Skills: 6, ItemsPerSkill: 20, Curve: trial.Logarithmic, Timed: true, Forgetting: rate}
		label := fmt.Sprintf("truly %.2f", rate*math.Log1p(30))
		err := row(label, design, func(job *work.Job, w *trial.World) ([]float64, error) {
			r, err := recovered(job, w, 300)
			return []float64{r.Forgetting}, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func practice() error {
	policies := []trial.Policy{trial.Guided, trial.Random, trial.ByDifficulty}
	fmt.Printf("\nitems to mastery of every skill: %q, and the first over the better of the others\n", policies)
	for _, curve := range []trial.Curve{trial.Steady, trial.Sudden} {
		for _, chained := range []bool{false, true} {
			design := trial.Design{Skills: 6, ItemsPerSkill: 60, Curve: curve, Chained: chained}
			label := fmt.Sprintf("%s, prerequisites %v", curve, chained)
			err := row(label, design, func(job *work.Job, w *trial.World) (tries []float64, _ error) {
				m, err := w.Fit(job, 150, 120)
				for i := 0; err == nil && i < len(policies); i++ {
					tries = append(tries, 0)
					tries[i], err = w.TriesToMastery(job, m, policies[i], 15)
				}
				if err != nil {
					return nil, err
				}
				return append(tries, tries[0]/floats.Min(tries[1:])), nil
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}
