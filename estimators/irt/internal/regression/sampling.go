package regression

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Estimator is what the standard errors need of a fitted regression.
type Estimator interface {
	Estimates() []float64
	// Variances returns the estimates' under the model, for independent persons whose weights are counts.
	Variances() []float64
	// Influences returns a function that sets dst to how far a person pulls the estimates: the inverse of the
	// information, times their weighted score.
	Influences() func(person int, dst []float64)
	// Refit returns the estimates under other weights. Several goroutines may call it at once.
	Refit(job *work.Job, weights []float64) (estimates []float64, converged bool, err error)
}

// Sampling says how the persons were sampled. It has at most one of Cluster, Replicates and Zone.
type Sampling struct {
	// Weights is 0 for a person who is not used. Sampled says that they are sampling weights, and not counts.
	Weights []float64
	Sampled bool

	Cluster *response.Covariate
	// The variance is ReplicateScale times the sum of the squared differences of the replicates' estimates.
	Replicates     []response.Covariate
	ReplicateScale float64
	// Zone and Half give each person's place in a paired jackknife.
	Zone, Half *response.Covariate
}

// With fewer clusters, replicates or zones than this, a 95% interval of two standard errors covers less than 92% of
// the time.
const enoughClusters = 10

// Errors returns the standard error of each estimate, which is NaN where the sample cannot give one, and warnings.
func (s Sampling) Errors(job *work.Job, e Estimator) (errors []float64, flags []response.Flags, err error) {
	var variances []float64
	switch {
	case s.Replicates != nil:
		variances, flags, err = s.byReplicates(job, e)
	case s.Zone != nil:
		variances, flags, err = s.byPairedJackknife(job, e)
	case s.Cluster != nil || s.Sampled:
		variances, flags, err = s.bySandwich(job, e)
	default:
		variances = e.Variances()
		flags = make([]response.Flags, len(variances))
	}
	for k, variance := range variances {
		variances[k] = math.Sqrt(variance)
		if variance == 0 {
			variances[k] = math.NaN()
		}
	}
	return variances, flags, err
}

// bySandwich sums the squared influences of the clusters, or without those of the persons (Binder 1983).
//
// What counts is how many clusters an estimate rests on, (Σ q)²/Σ q², where q is the sum of the squared influences of
// a cluster's persons. That takes the place of their number G in the usual factor G/(G − 1). For one school's own
// effect it is about 1, and the sandwich then is near 0 and says nothing.
func (s Sampling) bySandwich(job *work.Job, e Estimator) (variances []float64, flags []response.Flags, err error) {
	const leastClusters = 2
	clusters, err := s.clusters()
	if err != nil {
		return nil, nil, err
	}
	n := len(e.Estimates())
	variances = make([]float64, n)
	flags = make([]response.Flags, n)
	influence := e.Influences()
	own := make([]float64, n)
	sum := make([]float64, n)
	q := make([]float64, n)
	totalQ := make([]float64, n)
	squaredQ := make([]float64, n)
	for _, persons := range clusters {
		clear(sum)
		clear(q)
		for _, person := range persons {
			influence(person, own)
			floats.Add(sum, own)
			addSquares(q, own)
		}
		addSquares(variances, sum)
		floats.Add(totalQ, q)
		addSquares(squaredQ, q)
		if err := job.Err(); err != nil {
			return nil, nil, err
		}
	}
	for k := range variances {
		effective := totalQ[k] * totalQ[k] / squaredQ[k]
		variances[k] *= effective / (effective - 1)
		if variances[k] == 0 || totalQ[k] == 0 {
			variances[k] = 0
		} else if effective < leastClusters {
			variances[k] = math.NaN()
			flags[k] = response.NotIdentified
		} else if effective < enoughClusters {
			flags[k] = response.Approximate
		}
	}
	return variances, flags, nil
}

func addSquares(sums, values []float64) {
	for k, x := range values {
		sums[k] += x * x
	}
}

// clusters lists the persons who are used, by cluster.
func (s Sampling) clusters() (clusters [][]int, _ error) {
	if s.Cluster == nil {
		for person, weight := range s.Weights {
			if weight > 0 {
				clusters = append(clusters, []int{person})
			}
		}
		return clusters, nil
	}
	levels, of := levelsOf(*s.Cluster, s.Weights)
	if len(levels) < 2 {
		return nil, fmt.Errorf("cluster=%s has one value for all persons, and errors take several clusters",
			s.Cluster.Name)
	}
	clusters = make([][]int, len(levels))
	for person, cluster := range of {
		if s.Weights[person] > 0 {
			clusters[cluster] = append(clusters[cluster], person)
		}
	}
	return clusters, nil
}

func (s Sampling) byReplicates(job *work.Job, e Estimator) ([]float64, []response.Flags, error) {
	return s.replicate(job, e, len(s.Replicates), 1, s.ReplicateScale, func(r int, weights []float64) error {
		for person, weight := range weights {
			if weight > 0 {
				weights[person] = s.Replicates[r].Values[person].Float()
			}
		}
		if floats.Sum(weights) == 0 {
			return fmt.Errorf("the replicate weight %s is 0 for every person", s.Replicates[r].Name)
		}
		return nil
	})
}

// byPairedJackknife doubles each half of each zone in turn and leaves out the other. Taking both halves, with half the
// weight each, makes the result the same however they are coded.
func (s Sampling) byPairedJackknife(job *work.Job, e Estimator) ([]float64, []response.Flags, error) {
	zones, zoneOf := levelsOf(*s.Zone, s.Weights)
	halves, halfOf := levelsOf(*s.Half, s.Weights)
	if len(halves) != 2 {
		return nil, nil, fmt.Errorf("half=%s has %d different values and needs two, such as 0 and 1",
			s.Half.Name, len(halves))
	}
	if len(zones) < 2 || len(zones) > MostTerms {
		return nil, nil, fmt.Errorf("zone=%s has %d different values and needs from 2 to %d; for more, use cluster=",
			s.Zone.Name, len(zones), MostTerms)
	}
	return s.replicate(job, e, len(zones), 2, 0.5, func(r int, weights []float64) error {
		for person := range weights {
			if zoneOf[person] == r/2 {
				weights[person] *= 2 * indicator(halfOf[person] == r%2)
			}
		}
		return nil
	})
}

// replicate refits under the weights that reweigh makes of the full sample's, so many times for each independent unit.
func (s Sampling) replicate(
	job *work.Job, e Estimator, units, each int, scale float64, reweigh func(r int, weights []float64) error,
) (variances []float64, flags []response.Flags, err error) {
	count := units * each
	replicates := make([][]float64, count)
	converged := make([]bool, count)
	share := job.Share(count)
	err = job.Try(count, func(_, r int) (err error) {
		job.Report("replicating", r, count)
		weights := slices.Clone(s.Weights)
		if err := reweigh(r, weights); err != nil {
			return err
		}
		floats.Scale(floats.Sum(s.Weights)/floats.Sum(weights), weights)
		replicates[r], converged[r], err = e.Refit(share, weights)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	estimates := e.Estimates()
	variances = make([]float64, len(estimates))
	for _, replicate := range replicates {
		floats.Sub(replicate, estimates)
		addSquares(variances, replicate)
	}
	floats.Scale(scale, variances)
	shared := response.NotConverged.If(slices.Contains(converged, false)) |
		response.Approximate.If(units < enoughClusters)
	return variances, slices.Repeat([]response.Flags{shared}, len(variances)), nil
}
