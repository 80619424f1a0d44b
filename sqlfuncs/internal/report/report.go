// Package report writes HTML pages on a test, a class or each person. A page
// needs no network and no script, and the same input always gives the same page.
//
// The pages rest on [model.Posterior] and [model.Catalog]. What differs between
// the families of models is behind the interface family.
package report

import (
	"cmp"
	"slices"

	"github.com/psyql/psyql/estimators/classical"
	"github.com/psyql/psyql/estimators/goodness"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

// Subject is what a report is about.
type Subject string

// The subjects.
const (
	Test    Subject = "test"    // the items, for whoever wrote them
	Class   Subject = "class"   // who needs help with what, for a teacher
	Persons Subject = "persons" // a page for each person
)

// Subjects lists every subject, the default first.
var Subjects = []Subject{Test, Class, Persons}

// Input is what a report is made from.
type Input struct {
	For      Subject
	Language words.Language
	Title    string
	Matched  *model.Matched
	// Options, unless it is nil, has the distractors of each item of the data.
	Options [][]classical.Option
	// AssumedPopulation says that the model states no population, and that every profile was taken as equally common.
	AssumedPopulation bool
}

// family is the part of a report that depends on the kind of model.
type family interface {
	// fitItems returns the fit of each item of the data.
	fitItems() ([]goodness.Item, error)
	// describe adds what the model says of an item that it has.
	describe(*item)
	// appraise adds the family's tiles, verdict and sections to the page on a test.
	appraise(*testPage) error
	// illustrate adds the pictures to an item's card.
	illustrate(*card)
	// measure sets the scales and topics of the results, and each person's standing on them.
	measure(*results) error
}

// writer is what all the parts of a report share.
type writer struct {
	words.Language
	job     *work.Job
	matched *model.Matched
	data    *response.Data
	catalog *model.Catalog
	family  family
	title   string
	// respondents is the weighted number of persons with a usable answer.
	respondents float64

	// itemNames and dimensionNames are in the catalog's order.
	itemNames, dimensionNames []string
	// modelFlags holds every flag that some item of the model has.
	modelFlags        response.Flags
	assumedPopulation bool
}

const (
	// longestName is the most characters of a name that a page shows.
	longestName  = 120
	longestTitle = 200
)

// Write returns the page.
func Write(job *work.Job, in Input) (string, error) {
	if in.Matched.Respondents() == 0 {
		return "", model.ErrNoResponses
	}
	w, err := newWriter(job, in)
	if err != nil {
		return "", err
	}
	switch in.For {
	case Class:
		return w.writeClass()
	case Persons:
		return w.writePersons()
	}
	return w.writeTest(in.Options)
}

func newWriter(job *work.Job, in Input) (w *writer, err error) {
	w = &writer{
		Language:          in.Language,
		job:               job,
		matched:           in.Matched,
		data:              in.Matched.Data,
		catalog:           in.Matched.Model.Catalog(),
		respondents:       in.Matched.Respondents(),
		assumedPopulation: in.AssumedPopulation,
	}
	w.title = words.Shorten(cmp.Or(in.Title, w.Say("title."+string(in.For))), longestTitle)
	w.itemNames = w.names(w.catalog.IDs)
	w.dimensionNames = words.Distinct(w.catalog.Dimensions, longestName)
	for _, status := range w.catalog.Status {
		w.modelFlags |= status.Flags
	}
	switch in.Matched.Model.Head().Family {
	case model.IRT:
		w.family, err = newAbilities(w)
	case model.Diagnosis:
		w.family = newSkills(w)
	case model.Tracing:
		w.family = newTracing(w)
	}
	return w, err
}

// names returns ids as a reader would write them.
func (w *writer) names(ids []response.ID) []string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = id.Key()
		if id.Kind == response.None {
			names[i] = w.Say("name.blank")
		}
	}
	return words.Distinct(names, longestName)
}

// skillsOf names the dimensions that an item of the model measures.
func (w *writer) skillsOf(item int) (names []string) {
	if w.catalog.Measures == nil {
		return nil
	}
	for _, dimension := range w.catalog.Measures[item] {
		names = append(names, w.dimensionNames[dimension])
	}
	return names
}

// noSignal reports whether the model is no better than unrelated items, so that it says nothing about anyone.
func (w *writer) noSignal() bool { return w.modelFlags.Has(response.NoSignal) }

// modelCautions lists what every page must say about the model.
func (w *writer) modelCautions() (cautions []string) {
	if w.noSignal() {
		cautions = append(cautions, w.Say("caution.no_signal"))
	}
	// A table of items has no record of its fit, but keeps the flag.
	converged := w.matched.Model.Head().Converged
	if converged != nil && !*converged || w.modelFlags.Has(response.NotConverged) {
		cautions = append(cautions, w.Say("caution.not_converged"))
	}
	if w.assumedPopulation {
		cautions = append(cautions, w.Say("caution.assumed_population"))
	}
	return cautions
}

// mark returns what a score on an item of the data is worth, counted from the lowest.
func (w *writer) mark(item, score int) float64 {
	if w.data.Marks != nil && score < len(w.data.Marks[item]) {
		return w.data.Mark(item, score)
	}
	return float64(score)
}

// points returns the weighted sum of the marks on an item of the data.
func (w *writer) points(item int) (sum float64) {
	for score, weight := range w.data.Tallies[item].Scores {
		sum += weight * w.mark(item, score)
	}
	return sum
}

func head[T any](all []T, most int) []T { return all[:min(len(all), most)] }

// those returns the things that meet a condition, in a new slice.
func those[T any](all []T, condition func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !condition(one) })
}

// each returns a property of every thing.
func each[T, P any](all []T, property func(T) P) []P {
	properties := make([]P, len(all))
	for i, one := range all {
		properties[i] = property(one)
	}
	return properties
}

// indices returns 0, 1, … n − 1.
func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
