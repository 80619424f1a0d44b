package irt

import (
	"slices"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// WithCohort returns the same items with the normal population that is likeliest for these responses. Correlations and
// testlets stay the model's, and so do the moments of a dimension that the responses do not determine.
func (m *Model) WithCohort(job *work.Job, data *response.Data) (*Model, error) {
	regression, err := m.Regress(job, data, RegressOptions{SkipErrors: true})
	if err != nil {
		return nil, err
	}
	own := m.Population.Pooled()
	cohort := Distribution{
		Mean: own.Mean, SD: own.SD, Dimensions: slices.Clone(own.Dimensions), Correlations: own.Correlations,
	}
	index := cohort.DimensionIndex()
	// With no covariate, each dimension has an intercept and an SD.
	for moments := range slices.Chunk(regression.Coefficients, 2) {
		mean, sd := moments[0].Estimate, moments[1].Estimate
		if !validMoments(mean, sd) {
			continue
		}
		if d, named := index[moments[0].Dimension]; named {
			cohort.Dimensions[d].Mean = mean
			cohort.Dimensions[d].SD = sd
		} else {
			cohort.Mean = mean
			cohort.SD = sd
		}
	}
	return m.WithPopulation(Population{Distribution: cohort})
}
