package sqlfuncs

import (
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/bank"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
	"github.com/psyql/psyql/sqlfuncs/internal/reader"
)

// withResponses reads the first argument, and then runs task where it can be interrupted.
func withResponses[T any](c *function.Call, task func(*reader.Responses) (T, error)) (T, error) {
	return withReading(c, reader.Request{}, task)
}

// withReading is withResponses for a function that asks the reader for something more.
func withReading[T any](c *function.Call, request reader.Request, task func(*reader.Responses) (T, error)) (T, error) {
	return withSource(c, request, c.Arguments[0], task)
}

func withSource[T any](
	c *function.Call, request reader.Request, argument string, task func(*reader.Responses) (T, error),
) (result T, err error) {
	request = completeRequest(c, request)
	finish, err := reader.Read(request, argument)
	if err == nil {
		result, err = function.Compute(c, func() (nothing T, _ error) {
			responses, err := finish()
			if err != nil {
				return nothing, err
			}
			c.Job.Report("computing", 0, 0)
			return task(responses)
		})
	}
	if err != nil {
		return result, request.Advise(argument, err)
	}
	return result, nil
}

// completeRequest adds to a request what follows from the call and its model.
func completeRequest(c *function.Call, request reader.Request) reader.Request {
	request.Conn = c.Conn
	request.Job = c.Job
	request.Options = c.Options
	request.Watch = c.Watch
	request.Model = c.Model
	request.PartialCredit = partialCreditAdvice(c.Options)
	if c.Model != nil && c.Model.Head().Family == model.Tracing {
		request.Sequence = true
	}
	isNominal := func(item irt.Item) bool { return item.Answers != nil }
	if m, ok := c.Model.(*irt.Model); ok && slices.ContainsFunc(m.Items, isNominal) {
		request.Answers = func(item int) (answers []response.ID) {
			for _, nominal := range m.Items[item].Answers {
				answers = append(answers, nominal.Answer)
			}
			return answers
		}
	}
	return request
}

// withPartialCredit gives, for each IRT model of right and wrong, the nearest that takes partial credit.
var withPartialCredit = map[string]string{"2pl": "gpcm", "rasch": "pcm", "1pl": "gpcm", "3pl": "3pl,gpcm"}

// partialCreditAdvice returns the model to advise for partial credit, if the call fits every item by one without.
func partialCreditAdvice(options option.Values) string {
	chosen := option.NewText("model", "", "")
	byItem := option.NewText("models", "", "").Given(options) || option.NewText("anchor", "", "").Given(options)
	if !options.Declares(chosen.Key) || byItem {
		return ""
	}
	return withPartialCredit[chosen.Get(options)]
}

// families words each family of models, and gives the start of its functions' names.
var families = map[model.Family]struct{ wording, prefix string }{
	model.IRT:       {"an IRT model", "irt_"},
	model.Diagnosis: {"a diagnosis model", "cdm_"},
	model.Tracing:   {"a tracing model", "kt_"},
}

// modelOf reads a model of the family M, or of any if M is model.Model. One
// that is the call's second argument says how the first is read.
func modelOf[M model.Model](c *function.Call, argument string) (own M, err error) {
	m, err := bank.Model(c.Conn, argument)
	if err != nil {
		return own, err
	}
	own, ok := m.(M)
	if ok {
		if len(c.Arguments) > 1 && argument == c.Arguments[1] {
			c.Model = m
		}
		return own, nil
	}
	needed := model.Tracing
	switch any(own).(type) {
	case *irt.Model:
		needed = model.IRT
	case *cdm.Model:
		needed = model.Diagnosis
	}
	given := families[m.Head().Family]
	return own, fmt.Errorf("this needs %s, and was given %s (%s); use the %s functions with that",
		families[needed].wording, given.wording, m.Head().Model, given.prefix)
}

// optionalModel reads the model that an option names, if it is given. An anchor says how the responses are read.
func optionalModel[M model.Model](c *function.Call, key string) (m M, err error) {
	argument := option.Spec{Key: key}.Typed(c.Options)
	if argument == "" {
		return m, nil
	}
	m, err = modelOf[M](c, argument)
	if err != nil {
		return m, fmt.Errorf("%s=: %w", key, err)
	}
	if key == "anchor" {
		c.Model = m
	}
	return m, nil
}

// populated gives a model the population that the options ask for. Data may be nil.
func populated(c *function.Call, m model.Model, data *response.Data) (model.Model, error) {
	if m.Head().Family == model.Tracing {
		return m, c.Options.Refuse("to a tracing model", "pop_mean", "pop_sd", "norm", "classes")
	}
	if diagnosis, ok := m.(*cdm.Model); ok {
		return diagnosisPopulated(c, diagnosis, data)
	}
	if err := c.Options.Refuse("to an IRT model", "classes"); err != nil {
		return nil, err
	}
	return irtPopulated(c, m.(*irt.Model))
}

// mostPointsHere is the number of items times latent points below which one
// person's answers take less time than it does to wake another thread.
const mostPointsHere = 1e6

// withMatched reads a model of the family M and responses, the second and first
// arguments, and then runs task on the two set against each other.
func withMatched[M model.Model, T any](c *function.Call, task func(M, *model.Matched) (T, error)) (T, error) {
	return withAnswers(c, func(m M, data *response.Data) (nothing T, _ error) {
		matched, err := model.Match(c.Job, m, data)
		if err != nil {
			return nothing, err
		}
		return task(m, matched)
	})
}

// withAnswers is [withMatched] for a task that needs no posterior. The model has the population that the options ask
// for.
func withAnswers[M model.Model, T any](
	c *function.Call, task func(M, *response.Data) (T, error),
) (result T, err error) {
	m, err := modelOf[M](c, c.Arguments[1])
	if err != nil {
		return result, err
	}
	if reader.IsBrief(c.Arguments[0]) && len(m.Catalog().IDs)*slices.Max(m.Catalog().Points) < mostPointsHere {
		c.StayHere()
	}
	if err := chooseGroups(c, m); err != nil {
		return result, err
	}
	return withReading(c, reader.Request{Purpose: reader.ToScore}, func(r *reader.Responses) (nothing T, _ error) {
		used, err := populated(c, m, r.Data)
		if err != nil {
			return nothing, err
		}
		return task(used.(M), r.Data)
	})
}

// answersFor reads a further source of answers as a model's own were read, without matching them to it.
func answersFor(c *function.Call, m model.Model, argument string) (*response.Data, error) {
	c.Model = m
	if err := chooseGroups(c, m); err != nil {
		return nil, err
	}
	request := reader.Request{Purpose: reader.ToScore}
	return withSource(c, request, argument, func(r *reader.Responses) (*response.Data, error) { return r.Data, nil })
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

// qmatrixOf reads a Q-matrix for the call's responses. One that names no items follows the order of theirs.
func qmatrixOf(c *function.Call, argument string) (*cdm.QMatrix, error) {
	return bank.QMatrixFor(c.Conn, argument, itemOrder(c))
}

func itemOrder(c *function.Call) bank.ItemOrder {
	return func() ([]response.ID, error) { return withResponses(c, (*reader.Responses).ItemOrder) }
}
