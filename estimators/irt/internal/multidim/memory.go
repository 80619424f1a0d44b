package multidim

import (
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Reserve charges a job for what a fit keeps from its plan to its report, and fails if the coarsest tables would not
// fit beside that. It needs no more than the data, so that a fit is refused before any of it is built.
//
// Composites is the number of items that measure several dimensions, and weights the sum of their numbers of them.
func Reserve(job *work.Job, data *response.Data, dimensions, composites, weights int) error {
	const (
		// An item has its specification, its evidence and its row of the report.
		itemBytes = 800
		// A parameter has its bounds and its prior, and an element in each of the acceleration's 25 vectors.
		parameterBytes = 300
		// An axis has its nodes, and its sums for each worker.
		axisBytes = 600
	)
	rows := 0
	for _, tally := range data.Tallies {
		rows += max(2, len(tally.Scores))
	}
	// An item has about as many parameters as scores.
	bytes := itemBytes*float64(len(data.Items)) + parameterBytes*float64(rows+weights) + axisBytes*float64(composites)
	if err := job.Hold(bytes+propagation.LayoutBytes(data, dimensions+composites), "the model's items"); err != nil {
		return err
	}
	return propagation.AffordTables(job, rows, propagation.Coarsest.Points, 1)
}
