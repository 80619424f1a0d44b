package fitting

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
)

// doubtfulShare is the share of a variance, from the scale's bending, beyond which the few directions of
// [information.warps] are unlikely to have caught it all.
const doubtfulShare = 0.08

// invertByBlocks inverts the diagonal blocks B of the information I alone, which misses the uncertainty that all
// items share: that of the scale. It is put back exactly along the directions V in which the scale can shift,
// stretch or bend:
//
//	I⁻¹ ≈ B⁻¹ + V·[(VᵀIV)⁻¹ − (VᵀBV)⁻¹]·Vᵀ.
//
// With many raters and few items, B has a [border] too.
func (in *information) invertByBlocks() (Covariance, error) {
	directions, straight := in.warps()
	missing := engine.NewBlocks(in.blocks, directions)
	border, err := in.newBorder(missing)
	if err != nil {
		return Covariance{}, err
	}
	var sum engine.Outer = missing
	if border != nil {
		sum = border.Border
	}
	if err := in.addMissing(sum); err != nil {
		return Covariance{}, err
	}
	// across has a row for each parameter: its element of each direction.
	across := engine.NewTable(in.size(), len(directions))
	for k, direction := range directions {
		for i, value := range direction {
			across.Row(i)[k] = value
		}
	}
	blockOf := make([]int32, in.size())
	for b, span := range in.blocks {
		floats.Scale(-1, missing.Diagonal[b].Values)
		for i := span.From; i < span.To; i++ {
			blockOf[i] = int32(b)
		}
	}
	blocks := missing.Diagonal
	element := func(i, j int) *float64 {
		from := in.blocks[blockOf[i]].From
		return blocks[blockOf[i]].At(i-from, j-from)
	}

	whole := missing.Projected
	for _, v := range in.slack {
		addOuter(whole, 1, project(directions, in.dense(v)))
	}
	floats.Scale(-1, whole.Values)
	in.eachComplete(func(i, j int, value float64) {
		addProjected(whole, across, i, j, value)
		if blockOf[i] == blockOf[j] {
			*element(i, j) += value
		}
	})
	var diagonal engine.Symmetric
	var inverse func(i, j int) float64
	if border != nil {
		floats.Scale(-1, border.Rows.Values)
		in.eachComplete(border.add)
		diagonal, inverse = border.invert(across, func(i int) float64 { return *element(i, i) })
	} else {
		diagonal = in.invertEachBlock(blocks, across)
		inverse = func(i, j int) float64 {
			if blockOf[i] != blockOf[j] {
				return 0
			}
			return *element(i, j)
		}
	}

	shared := correction(whole, diagonal, len(directions))
	rigid := correction(whole, diagonal, straight)
	stretch := in.stretch()
	along := project(directions, stretch)
	further := in.unitVariance(whole.Form(along, along))
	at := func(i, j int) float64 {
		return inverse(i, j) + shared.Form(across.Row(i), across.Row(j)) + further*stretch[i]*stretch[j]
	}
	return Covariance{At: at, Doubtful: func(i int) bool {
		v := across.Row(i)
		if in.Population.Anchored {
			// Anchors hold the scale in a few places only, and no smooth warp follows it from there.
			return shared.Form(v, v) > doubtfulShare*at(i, i)
		}
		return shared.Form(v, v)-rigid.Form(v[:straight], v[:straight]) > doubtfulShare*at(i, i)
	}}, nil
}

// invertEachBlock overwrites the blocks with their inverses, and returns VᵀBV.
func (in *information) invertEachBlock(blocks []engine.Symmetric, across engine.Table) engine.Symmetric {
	projected := engine.NewSymmetric(across.Points)
	for b, span := range in.blocks {
		for i := range span.Len() {
			for j := range i + 1 {
				addProjected(projected, across, span.From+i, span.From+j, *blocks[b].At(i, j))
			}
		}
		if span.Len() > 0 {
			blocks[b].Invert()
		}
	}
	return projected
}

// correction returns (VᵀIV)⁻¹ − (VᵀBV)⁻¹ for the first n directions.
func correction(whole, diagonal engine.Symmetric, n int) engine.Symmetric {
	whole = whole.Block(engine.Span{To: n})
	diagonal = diagonal.Block(engine.Span{To: n})
	whole.Invert()
	diagonal.Invert()
	floats.Sub(whole.Values, diagonal.Values)
	return whole
}

func project(directions [][]float64, v []float64) []float64 {
	projected := make([]float64, len(directions))
	for k, direction := range directions {
		projected[k] = floats.Dot(direction, v)
	}
	return projected
}

// addProjected adds Vᵀ·E·V to a matrix, where E is symmetric and has one value at (i, j).
func addProjected(matrix engine.Symmetric, across engine.Table, i, j int, value float64) {
	if i == j {
		value /= 2
	}
	vi := across.Row(i)
	vj := across.Row(j)
	for k := range vi {
		row := matrix.Values[k*matrix.N:][:k+1]
		for l := range row {
			row[l] += value * (vi[k]*vj[l] + vj[k]*vi[l])
		}
	}
}

// warp moves an ability θ near the point b by (shift + stretch·(θ − b))·uᵖ, where u is a bounded measure of where
// b lies on the scale.
type warp struct{ shift, stretch, power float64 }

// warps returns an orthonormal basis of the changes in the free parameters that move the groups as one, and that
// move items and groups together along a smooth warp. So many of the first are straight: they do not bend the scale.
func (in *information) warps() (basis [][]float64, straight int) {
	for moment := range 2 {
		v := make([]float64, len(in.position))
		for g := range in.Population.Sizes {
			meanRow, _ := in.Population.Rows(g)
			v[meanRow+moment] = 1
		}
		basis = in.extend(basis, v)
	}
	for power := range 3 {
		basis = in.extend(basis, in.warped(warp{shift: 1, power: float64(power)}))
		basis = in.extend(basis, in.warped(warp{stretch: 1, power: float64(power)}))
		if power == 0 {
			straight = len(basis)
		}
	}
	return basis, straight
}

// warped returns the change in each row of the table when θ becomes θ + (shift + stretch·(θ − mean))·uᵖ.
func (in *information) warped(w warp) []float64 {
	x := in.Estimate.X
	v := make([]float64, len(in.position))
	mean, sd := in.Population.pooled(x)
	size := func(location float64) float64 { return math.Pow(math.Tanh((location-mean)/(2*sd)), w.power) }
	var c itemmodel.Curve
	for item := range in.Table.Items {
		it := &in.Table.Items[item]
		c = it.Curve(x, c.Parameters)
		for k, row := range it.Index {
			if description := c.Describe(k); description.Role == itemmodel.Intercept {
				slopeRow := it.Index[description.Slope]
				change := -x[slopeRow] * size(-x[row]/(x[slopeRow]+math.SmallestNonzeroFloat64))
				switch {
				case in.position[slopeRow] < 0 || in.Table.Parameters[slopeRow].Shared && w.power > 0:
					// With a fixed slope, the item can only follow the warp at its own difficulty.
					v[row] = change * (w.shift + w.stretch*(-x[row]/x[slopeRow]-mean))
				default:
					v[slopeRow] = change * w.stretch
					v[row] = change * (w.shift - w.stretch*mean)
				}
			}
		}
	}
	for g := range in.Population.Sizes {
		meanRow, sdRow := in.Population.Rows(g)
		v[meanRow] = size(x[meanRow]) * (w.shift + w.stretch*(x[meanRow]-mean))
		v[sdRow] = size(x[meanRow]) * w.stretch * x[sdRow]
	}
	if w.power == 0 {
		floats.ScaleTo(in.Raters.Severities(v), w.stretch, in.Raters.Severities(x))
	}
	return v
}

// extend adds a change in the table's rows to an orthonormal basis, unless the basis nearly spans it.
func (in *information) extend(basis [][]float64, change []float64) [][]float64 {
	const leastNovelty = 0.02
	v := in.free(change)
	length := floats.Norm(v, 2)
	for _, earlier := range basis {
		floats.AddScaled(v, -floats.Dot(v, earlier), earlier)
	}
	rest := floats.Norm(v, 2)
	if !(rest > leastNovelty*length) {
		return basis
	}
	floats.Scale(1/rest, v)
	return append(basis, v)
}
