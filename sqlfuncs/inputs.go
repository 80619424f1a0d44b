package sqlfuncs

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/bank"
	"github.com/psyql/psyql/sqlfuncs/internal/reader"
)

// withResponses reads the first argument, and then runs task where it can be interrupted.
func withResponses[T any](c *function.Call, task func(*reader.Responses) (T, error)) (T, error) {
	return withReading(c, reader.Request{}, task)
}

func withReading[T any](c *function.Call, request reader.Request, task func(*reader.Responses) (T, error)) (result T, err error) {
	request.Conn, request.Job, request.Options, request.Watch = c.Conn, c.Job, c.Options, c.Watch
	finish, err := reader.Read(request, c.Arguments[0])
	if err != nil {
		return result, err
	}
	return function.Compute(c, func() (nothing T, _ error) {
		responses, err := finish()
		if err != nil {
			return nothing, err
		}
		c.Job.Report("computing", 0, 0)
		return task(responses)
	})
}

// modelOf reads a model of the family M: *irt.Model, *cdm.Model, or model.Model for either.
func modelOf[M model.Model](c *function.Call, argument string) (own M, err error) {
	m, err := bank.Model(c.Conn, argument)
	if err != nil {
		return own, err
	}
	own, ok := m.(M)
	switch {
	case ok:
		return own, nil
	case m.Head().Family == model.IRT:
		return own, fmt.Errorf("this needs a diagnosis model, and was given an IRT model (%s); use the irt_ functions with that", m.Head().Model)
	}
	return own, fmt.Errorf("this needs an IRT model, and was given a diagnosis model (%s); use the cdm_ functions with that", m.Head().Model)
}

// optionalModel reads the model that an option names, if it is given.
func optionalModel[M model.Model](c *function.Call, key string) (m M, err error) {
	if !c.Options.Has(key) {
		return m, nil
	}
	if m, err = modelOf[M](c, c.Options.Text(key)); err != nil {
		return m, fmt.Errorf("%s=: %w", key, err)
	}
	return m, nil
}

// populated gives a model the population that the options ask for. Data may be nil.
func populated(c *function.Call, m model.Model, data *response.Data) (model.Model, error) {
	if diagnosis, ok := m.(*cdm.Model); ok {
		if err := c.Options.Refuse("to a diagnosis model", "pop_mean", "pop_sd", "group"); err != nil || !c.Options.Has("classes") {
			return m, err
		}
		return diagnosis.WithClasses(c.Job, cdm.Classes(c.Options.Text("classes")), data)
	}
	if err := c.Options.Refuse("to an IRT model", "classes"); err != nil || !c.Options.Has("pop_mean") && !c.Options.Has("pop_sd") {
		return m, err
	}
	population := irt.Population{Distribution: irt.Distribution{Mean: m.(*irt.Model).Population.Mean, SD: m.(*irt.Model).Population.SD}}
	if c.Options.Has("pop_mean") {
		population.Mean = model.Number(c.Options.Float("pop_mean"))
	}
	if c.Options.Has("pop_sd") {
		population.SD = model.Number(c.Options.Float("pop_sd"))
	}
	return m.(*irt.Model).WithPopulation(population)
}

// chooseGroups has the reader take each person's group exactly where the model has groups.
func chooseGroups(c *function.Call, m model.Model) error {
	grouped, ok := m.(*irt.Model)
	if !ok || grouped.Population.Groups == nil || c.Options.Has("pop_mean") || c.Options.Has("pop_sd") {
		return c.Options.Refuse("where the model has one population", "group")
	}
	c.Options = c.Options.Or("group", cmp.Or(grouped.Options["group"], "group"))
	return nil
}

// withMatched reads a model of the family M and responses, the second and first
// arguments, and then runs task on the two set against each other.
func withMatched[M model.Model, T any](c *function.Call, task func(M, *model.Matched) (T, error)) (result T, err error) {
	m, err := modelOf[M](c, c.Arguments[1])
	if err != nil {
		return result, err
	}
	if reader.IsBrief(c.Arguments[0]) && len(m.Catalog().IDs)*slices.Max(m.Catalog().Points) < 1e6 {
		c.StayHere()
	}
	if err := chooseGroups(c, m); err != nil {
		return result, err
	}
	return withResponses(c, func(responses *reader.Responses) (nothing T, _ error) {
		matched, err := match(c, m, responses.Data)
		if err != nil {
			return nothing, err
		}
		return task(matched.Model.(M), matched)
	})
}

// match sets responses against a model with the population that the options ask for.
func match(c *function.Call, m model.Model, data *response.Data) (*model.Matched, error) {
	used, err := populated(c, m, data)
	if err != nil {
		return nil, err
	}
	return model.Match(c.Job, used, data)
}

// withModel reads a model of the family M, the first argument, and then runs task on it.
func withModel[M model.Model, T any](c *function.Call, task func(M) (T, error)) (result T, err error) {
	m, err := modelOf[M](c, c.Arguments[0])
	if err != nil {
		return result, err
	}
	return function.Compute(c, func() (nothing T, _ error) {
		used, err := populated(c, m, nil)
		if err != nil {
			return nothing, err
		}
		return task(used.(M))
	})
}
