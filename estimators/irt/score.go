package irt

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// Method is a way to estimate ability.
type Method string

// The methods of scoring.
const (
	EAP Method = "eap" // the posterior mean and SD
	MAP Method = "map" // the posterior mode
	ML  Method = "ml"  // maximum likelihood
	WLE Method = "wle" // Warm's (1989) weighted likelihood
)

// Ability is one person's estimate. It is unknown where they have no usable
// answer, or where their likelihood has no maximum.
type Ability struct{ Theta, SE model.Number }

// Score estimates every person's ability from responses matched to an IRT model.
func Score(job *work.Job, matched *model.Matched, method Method) ([]Ability, error) {
	none := Ability{model.Unknown, model.Unknown}
	block, abilities := matched.Blocks[0], slices.Repeat([]Ability{none}, len(matched.N))
	record := func(person int, a Ability) {
		if matched.N[person] > 0 {
			abilities[person] = a
		}
	}
	if method != EAP {
		return abilities, modes(job, block, method, record)
	}
	nodes := block.Space.(*Space).Nodes
	features, centre := moments(nodes)
	return abilities, block.Means(job, features, func(person int, means []float64) { record(person, fromMoments(centre, means)) })
}

// moments tabulates θ and θ² about the middle of the grid, which spares digits on a reporting scale.
func moments(nodes []float64) (features engine.Table, centre float64) {
	features, centre = engine.NewTable(2, len(nodes)), nodes[len(nodes)/2]
	for q, theta := range nodes {
		features.Row(0)[q], features.Row(1)[q] = theta-centre, (theta-centre)*(theta-centre)
	}
	return features, centre
}

func fromMoments(centre float64, means []float64) Ability {
	return Ability{model.Number(centre + means[0]), model.Number(math.Sqrt(max(0, means[1]-means[0]*means[0])))}
}
