package cdm

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/cdm/internal/fit"
	"github.com/psyql/psyql/estimators/cdm/internal/higherorder"
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// plan is a fit in terms of steps: it divides the attributes into blocks, chooses their route, and joins the results.
type plan struct {
	// Problem holds the whole data and the options. A step that takes no part has no Needs.
	fit.Problem
	names []string // the attributes
	// links lists sets of attributes that must be in the population, and in one block.
	links   [][]int
	classes Classes
	route   Route
	start   *Model

	blocks [][]int
}

// arrange sets the blocks, the form and the route.
func (p *plan) arrange() error {
	p.blocks = p.partition()
	largest := 0
	for _, block := range p.blocks {
		largest = max(largest, len(block))
	}
	if p.classes == AutoClasses && p.Prior == model.None {
		p.classes = Estimated
		if largest > MaxAttributes || p.route == Propagation {
			p.classes = HigherOrder
		}
	}
	forms := map[Classes]fit.Form{
		AutoClasses: fit.Shrunk, HigherOrder: fit.HigherOrder, Independent: fit.Independent, Uniform: fit.Uniform,
		Estimated: fit.Saturated, Blocks: fit.Saturated,
	}
	form, known := forms[p.classes]
	if !known {
		return fmt.Errorf("there is no classes=%s", p.classes)
	}
	if form == fit.Saturated && p.FixedItems {
		form = fit.NearUniform
	}
	p.Form = form
	canPropagate := form == fit.Shrunk || form == fit.HigherOrder || form == fit.Independent && p.Data.Groups == nil
	if form == fit.Independent && !p.Hierarchy.Flat() {
		return errors.New("attributes in a hierarchy= are not independent; use classes=auto, estimate, " +
			"uniform or blocks")
	}
	if p.route == Propagation && !canPropagate {
		return fmt.Errorf("classes=%s needs every profile listed here; use route=exact, or classes=auto", p.classes)
	}
	rows := len(p.Items) + p.Data.GroupCount()
	p.Propagate = p.route == Propagation || p.route != Exact && canPropagate && !worthListing(largest, rows)
	return p.checkSize(largest)
}

// worthListing reports whether the exact route is quick. Its tables have a cell
// for each profile in the row of each step and group, and each attribute doubles its time.
func worthListing(attributes, rows int) bool {
	const always, atMost, mostCells = 5, 12, 1 << 20
	return attributes <= always || attributes <= atMost && rows<<attributes <= mostCells
}

func (p *plan) checkSize(largest int) error {
	switch {
	case largest > MaxLinkedAttributes:
		return fmt.Errorf("the items need %d attributes and the limit is %d; merge some", largest, MaxLinkedAttributes)
	case largest <= MaxAttributes || p.Propagate:
		return nil
	case p.classes == Blocks:
		return fmt.Errorf("items link %d attributes into one block and the limit is %d; use classes=auto",
			largest, MaxAttributes)
	case p.route == Exact:
		return fmt.Errorf("the items need %d attributes and the limit for route=exact is %d; use route=auto",
			largest, MaxAttributes)
	}
	return fmt.Errorf("the items need %d attributes and the limit for classes=%s is %d; use classes=auto, "+
		"or classes=blocks, which applies the limit to each set that items link", largest, p.classes, MaxAttributes)
}

// partition returns the attributes in use: as one block, or for Blocks in as many as no link and no prerequisite joins.
func (p *plan) partition() (blocks [][]int) {
	sets := response.NewPartition(len(p.names))
	used := make([]bool, len(p.names))
	for _, link := range p.links {
		for _, attribute := range link {
			used[attribute] = true
			sets.Join(link[0], attribute)
		}
	}
	for attribute, ancestors := range p.Hierarchy.Ancestors {
		for _, ancestor := range ancestors {
			if used[attribute] && used[ancestor] {
				sets.Join(attribute, ancestor)
			}
		}
	}
	blockOf := map[int]int{}
	for attribute := range p.names {
		if !used[attribute] {
			continue
		}
		root := 0
		if p.classes == Blocks {
			root = sets.Root(attribute)
		}
		if _, seen := blockOf[root]; !seen {
			blockOf[root] = len(blocks)
			blocks = append(blocks, nil)
		}
		blocks[blockOf[root]] = append(blocks[blockOf[root]], attribute)
	}
	return blocks
}

// outcome is the blocks' results put together.
type outcome struct {
	engine.Estimate
	loglik     float64
	parameters int
	population Population
	// steps is parallel to the plan's. One that took no part has no result.
	steps []fittedStep
}

type fittedStep struct {
	*fit.ItemResult
	flags response.Flags
}

func (p *plan) run(job *work.Job) (*outcome, error) {
	if err := p.arrange(); err != nil {
		return nil, err
	}
	places := make([]place, len(p.names))
	for b, block := range p.blocks {
		for bit, attribute := range block {
			places[attribute] = place{block: b, bit: bit}
		}
	}
	blockOf := slices.Repeat([]int{-1}, len(p.Items))
	for step, item := range p.Items {
		if item.Needs != nil {
			blockOf[step] = places[item.Needs[0]].block
		}
	}
	// Each block's proportions stay in memory while the others are fitted.
	if p.classes == Blocks {
		proportions := 0.0
		for _, block := range p.blocks {
			proportions += math.Ldexp(float64(p.Data.GroupCount()), len(block))
		}
		if err := job.Hold(8*proportions, "the blocks' proportions"); err != nil {
			return nil, err
		}
	}
	parts := p.Data.Split(blockOf, len(p.blocks))
	results := make([]*fit.Result, len(parts))
	share := job.Share(len(parts))
	err := job.Try(len(parts), func(_, b int) (err error) {
		results[b], err = fit.Run(share, p.problem(p.blocks[b], parts[b], places))
		return err
	})
	if err != nil {
		return nil, err
	}
	o := &outcome{steps: make([]fittedStep, len(p.Items))}
	o.population = Population{Classes: p.classes, Groups: newGroups(p.Data)}
	for b, result := range results {
		p.addBlock(o, p.blocks[b], parts[b], result)
	}
	return o, nil
}

// problem returns one block's part of the plan.
func (p *plan) problem(attributes []int, part response.Part, places []place) *fit.Problem {
	problem := p.Problem
	problem.Data = part.Data
	problem.Hierarchy = p.Hierarchy.Among(attributes)
	problem.Items = make([]fit.Item, len(part.Item))
	for i, step := range part.Item {
		item := p.Items[step]
		item.Needs = slices.Clone(item.Needs)
		for k, attribute := range item.Needs {
			item.Needs[k] = places[attribute].bit
		}
		problem.Items[i] = item
	}
	if p.start == nil {
		return &problem
	}
	names := p.namesOf(attributes)
	given := &p.start.Population
	for _, block := range given.Blocks {
		if slices.Equal(block.Attributes, names) {
			problem.StartShares = block.Proportions
		}
	}
	if ability, err := given.ability(); err == nil && slices.Equal(given.names(), names) {
		problem.StartAbility = &ability
	}
	return &problem
}

func (p *plan) namesOf(attributes []int) []string {
	return (&QMatrix{Attributes: p.names}).Names(attributes)
}

func newGroups(data *response.Data) []Group {
	if data.Groups == nil {
		return nil
	}
	groups := make([]Group, len(data.Groups))
	for person, answers := range data.Answers {
		if len(answers) > 0 {
			groups[data.GroupOf(person)].N += data.Weight(person)
		}
	}
	for g := range groups {
		groups[g].ID = data.Groups[g]
		groups[g].Flags = response.Tally{N: int(math.Ceil(groups[g].N)), Scores: []float64{1, 1}}.Flags()
	}
	return groups
}

func (p *plan) addBlock(o *outcome, attributes []int, part response.Part, result *fit.Result) {
	o.loglik += result.LogLik
	o.parameters += result.Parameters
	o.Iterations = max(o.Iterations, result.Iterations)
	if o.Termination == "" || !result.Termination.Converged() {
		o.Termination = result.Termination
	}
	shared := response.NotConverged.If(!result.Termination.Converged())
	names := p.namesOf(attributes)
	for bit, name := range names {
		flags := shared | response.NotIdentified.If(result.Unmeasured[bit] || result.Ambiguous[bit])
		o.population.Attributes = append(o.population.Attributes, Attribute{Name: name, Flags: flags})
	}
	o.population.Hierarchy = append(o.population.Hierarchy, prerequisites(p.Hierarchy.Among(attributes), names)...)
	for i, step := range part.Item {
		unmeasured := slices.ContainsFunc(p.Items[step].Needs, func(attribute int) bool {
			bit, _ := slices.BinarySearch(attributes, attribute)
			return result.Unmeasured[bit]
		})
		flags := shared | response.NotIdentified.If(unmeasured) | response.Approximate.If(result.ItemsStandAlone)
		o.steps[step] = fittedStep{ItemResult: &result.Items[i], flags: flags}
	}
	if result.Ability != nil {
		o.population.setAbility(result.Ability, p.Propagate)
		return
	}
	if o.population.Groups == nil {
		o.population.Blocks = append(o.population.Blocks, Block{Attributes: names, Proportions: result.Shares[0]})
	}
	for g := range o.population.Groups {
		group := &o.population.Groups[g]
		group.Blocks = append(group.Blocks, Block{Attributes: names, Proportions: result.Shares[g]})
	}
}

func prerequisites(h higherorder.Hierarchy, names []string) (links []Prerequisite) {
	for attribute, parents := range h.Parents {
		for _, parent := range parents {
			links = append(links, Prerequisite{Attribute: names[attribute], Requires: names[parent]})
		}
	}
	return links
}

func (p *Population) setAbility(ability *higherorder.Model, propagate bool) {
	p.Kind = ByAbility
	p.Route = Exact
	if propagate {
		p.Route = Propagation
	}
	for i := range p.Attributes {
		p.Attributes[i].Slope = new(model.Number(ability.Slopes[i]))
		p.Attributes[i].Intercept = new(model.Number(ability.Intercepts[i]))
	}
	for g := range p.Groups {
		p.Groups[g].Mean = new(model.Number(ability.Means[g]))
	}
}
