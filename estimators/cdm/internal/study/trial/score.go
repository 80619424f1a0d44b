package trial

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Rate is how often something came true, beside how often it was claimed to.
type Rate struct{ N, claimed, real float64 }

func (r *Rate) add(claim float64, cameTrue bool) {
	r.N++
	r.claimed += claim
	if cameTrue {
		r.real++
	}
}

// Claimed returns the mean claim.
func (r Rate) Claimed() float64 { return r.claimed / r.N }

// Real returns the share that came true.
func (r Rate) Real() float64 { return r.real / r.N }

// Score adds up the trials of one design.
type Score struct {
	// Attributes is every call of mastery, At90 those made at 0.9 or more, and At99 those at 0.99 or more.
	Attributes, At90, At99 Rate
	Profiles               Rate
	// Intervals is p ± 1.96 standard errors, for every pattern.
	Intervals Rate
	// NoSignal counts the fits that gave no verdicts, and Unconverged those that ran out of iterations.
	NoSignal, Unconverged int
}

// Run adds one trial to the score. The persons who are classified are those of the fit.
func (d Design) Run(job *work.Job, seed uint64, score *Score) error {
	e, err := d.simulate(job, seed)
	if err != nil {
		return err
	}
	m, err := cdm.Fit(job, e.data, e.q, cdm.FitOptions{Model: d.Kind, Seed: seed})
	if err != nil {
		return err
	}
	if !*m.Converged {
		score.Unconverged++
	}
	matched, err := model.Match(job, m, e.data)
	if err != nil {
		return err
	}
	mastery, err := cdm.Masteries(job, matched)
	if err != nil {
		return err
	}
	if mastery.Flags(0, 0).Has(response.NoSignal) {
		score.NoSignal++
		return nil
	}
	profiles, err := cdm.Classify(job, matched)
	if err != nil {
		return err
	}
	for person, truth := range e.held {
		allRight := true
		for attribute, held := range truth {
			p := mastery.P(person, attribute)
			score.addCall(max(p, 1-p), p > 0.5 == held)
			allRight = allRight && slices.Contains(profiles[person].Mastered, int32(attribute)) == held
		}
		score.Profiles.add(profiles[person].P, allRight)
	}
	for item, it := range m.Items {
		for pattern, p := range it.Patterns {
			if p.SE.Known() {
				score.Intervals.add(0.95, math.Abs(float64(p.P)-e.chances[item][pattern]) <= 1.96*float64(p.SE))
			}
		}
	}
	return nil
}

func (s *Score) addCall(confidence float64, right bool) {
	s.Attributes.add(confidence, right)
	if confidence >= 0.9 {
		s.At90.add(confidence, right)
	}
	if confidence >= 0.99 {
		s.At99.add(confidence, right)
	}
}

// Faults lists the promises that the score breaks.
func (s *Score) Faults() (faults []string) {
	check := func(broken bool, name string) {
		if broken {
			faults = append(faults, name)
		}
	}
	check(s.At90.Real() < 0.9, "calls at 0.9")
	check(s.At99.Real() < 0.99, "calls at 0.99")
	check(math.Abs(s.Attributes.Claimed()-s.Attributes.Real()) > 0.05, "accuracy of attributes")
	check(math.Abs(s.Profiles.Claimed()-s.Profiles.Real()) > 0.05, "accuracy of profiles")
	check(s.Intervals.Real() < 0.9, "intervals")
	check(s.Unconverged > 0, "convergence")
	return faults
}
