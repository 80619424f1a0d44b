package sqlfuncs

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/bank"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
	"github.com/psyql/psyql/sqlfuncs/internal/reader"
)

// The options of irt_fit.
var (
	irtModelHandle  = newIRTModelHandle()
	irtModelsHandle = option.NewText("models", "TABLE", "A table of (item, model); the items that it lacks get model=.")
	irtScaleHandle  = option.NewNumber("scale", "1",
		"The constant in the formula: 1, or 1.7 or 1.702 for the normal metric; with anchor=, by default the anchor's.",
		0.01, 100)
	irtShapeHandle = option.NewChoice("population", "The shape of the abilities' distribution.",
		irt.NormalShape, irt.HistogramShape)
	irtAnchorHandle = option.NewText("anchor", "MODEL",
		"A bank whose items and raters stay fixed and set the scale. The result is the whole bank, with the new items.")
	irtPurifyHandle = option.NewSwitch("purify", true,
		"Whether an anchor that has drifted is left out of setting the scale.").OnlyWith(irtAnchorHandle.Is())
	irtDriftHandle = option.NewNumber("drift", "0.3",
		"The change in an anchor's curve, in logits, that counts as drift.", 0.001, 100).OnlyWith(irtAnchorHandle.Is())
	irtGroupHandle     = option.NewText("group", "COLUMN", "The person's group; each gets its own population.")
	irtReferenceHandle = option.NewText("reference", "VALUE",
		"The group whose mean and SD set the scale; by default the largest.").OnlyWith(irtGroupHandle.Is())

	irtMethodHandle = option.NewChoice("method", "EM, or MCMC for the dichotomous models.", "em", "mcmc")
	bySampling      = irtMethodHandle.Is("mcmc")
	chainsHandle    = option.NewWhole("chains", "4", "The number of chains.", 1, 64).OnlyWith(bySampling)
	drawsKeptHandle = option.NewWhole("draws", "",
		"The draws kept from each chain; by default 2,000, doubled until the chains converge, to at most 32,000.",
		10, 1e7).OnlyWith(bySampling)
	warmupHandle = option.NewWhole("warmup", "500",
		"The draws that tune each chain and are then dropped.", 0, 1e7).OnlyWith(bySampling)
)

func newIRTModelHandle() option.Handle[irt.Models] {
	var names []string
	for _, kind := range irt.Kinds {
		names = append(names, string(kind))
	}
	handle := option.NewParsed("model", strings.Join(names, "|"), names[0],
		"The item model, or a pair such as 3pl,gpcm for a mixed test; with anchor=, by default the anchor's.",
		irt.ParseModels)
	// The record of the fit has the usual spelling.
	handle.Check = func(value string) (string, error) {
		models, err := irt.ParseModels(value)
		return models.String(), err
	}
	return handle
}

func irtFit() *function.Function {
	return modelFunction(function.Function{
		Name:      "irt_fit",
		Help:      "Fits an item response model by marginal maximum likelihood or MCMC.",
		Example:   "SELECT item, a, b, se_a, se_b FROM irt_fit('lsat')",
		Arguments: []function.Argument{responsesArgument},
		Options: fitOptions(
			irtModelHandle.Spec, irtModelsHandle.Spec, irtScaleHandle.Spec, irtShapeHandle.Spec,
			dimensionsHandle.Spec, correlatedHandle.Spec, rotateHandle.Spec, testletsHandle.Spec,
			irtAnchorHandle.Spec, irtPurifyHandle.Spec, irtDriftHandle.Spec,
			irtGroupHandle.Spec, irtReferenceHandle.Spec,
			irtMethodHandle.Spec, chainsHandle.Spec, drawsKeptHandle.Spec, warmupHandle.Spec,
		),
	}, fitIRT, irtRows, irtColumns()...)
}

// largeBank is the number of items from which a fit leaves tens of megabytes behind.
const largeBank = 20_000

func fitIRT(c *function.Call) (*irt.Model, error) {
	options, err := irtFitOptions(c)
	if err != nil {
		return nil, err
	}
	m, err := withReading(c, nominalRequest(options), func(r *reader.Responses) (*irt.Model, error) {
		return irt.Fit(c.Job, r.Data, options)
	})
	if err == nil && len(m.Items) > largeBank {
		// Go would keep the fit's working memory while SQLite takes as much again for the result.
		debug.FreeOSMemory()
	}
	if err == nil { // these two may have come from the anchor
		c.Options = irtModelHandle.Or(c.Options, options.DefaultModels().String())
		c.Options = irtScaleHandle.Or(c.Options, host.Real(m.Items[0].Scale).Key())
	}
	return recorded(c, m, err)
}

func irtFitOptions(c *function.Call) (options irt.FitOptions, err error) {
	o := c.Options
	options = irt.FitOptions{
		Control:     control(c),
		Prior:       priorHandle.Get(o),
		Histogram:   irtShapeHandle.Get(o) == irt.HistogramShape,
		Drift:       irtDriftHandle.Get(o),
		KeepDrifted: !irtPurifyHandle.Get(o),
		Starts:      startsHandle.Get(o),
		Seed:        seed(c),
		SkipErrors:  skipErrors(c),
	}
	if irtModelHandle.Given(o) {
		options.Models = irtModelHandle.Get(o)
	}
	if irtScaleHandle.Given(o) {
		options.Scale = irtScaleHandle.Get(o)
	}
	if irtReferenceHandle.Given(o) {
		options.Reference = host.Text(irtReferenceHandle.Get(o))
	}
	if irtMethodHandle.Get(o) == "mcmc" {
		options.MCMC = &irt.Sampling{
			Chains: chainsHandle.Get(o),
			Draws:  drawsKeptHandle.Get(o),
			Warmup: warmupHandle.Get(o),
		}
	}
	options.ItemModels, err = irtItemModels(c)
	if err != nil {
		return options, fmt.Errorf("models=: %w", err)
	}
	options.Anchor, err = optionalModel[*irt.Model](c, irtAnchorHandle.Key)
	if err != nil {
		return options, err
	}
	options.Dimensions, err = fittedDimensions(c, options.Anchor)
	if err != nil {
		return options, err
	}
	options.Start, err = optionalModel[*irt.Model](c, startHandle.Key)
	return options, err
}

func irtItemModels(c *function.Call) (models []irt.ItemModel, err error) {
	if !irtModelsHandle.Given(c.Options) {
		return nil, nil
	}
	err = bank.ItemModels(c.Conn, irtModelsHandle.Get(c.Options), func(item response.ID, name string) error {
		kind, err := irt.ParseKind(name)
		models = append(models, irt.ItemModel{Item: item, Kind: kind})
		return err
	})
	return models, err
}

// nominalRequest asks the reader to keep the raw answers of the items that get a nominal model.
func nominalRequest(options irt.FitOptions) reader.Request {
	byDefault := options.DefaultModels().Polytomous.Nominal()
	needed := byDefault
	nominal := map[string]bool{}
	for _, chosen := range options.ItemModels {
		nominal[chosen.Item.Key()] = chosen.Kind.Nominal()
		needed = needed || chosen.Kind.Nominal()
	}
	if !needed {
		return reader.Request{}
	}
	if options.Anchor != nil {
		for _, anchor := range options.Anchor.Items {
			nominal[anchor.ID.Key()] = anchor.Kind.Nominal()
		}
	}
	return reader.Request{Nominal: func(item response.ID) bool {
		if chosen, listed := nominal[item.Key()]; listed {
			return chosen
		}
		return byDefault
	}}
}
