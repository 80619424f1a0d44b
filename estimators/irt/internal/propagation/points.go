package propagation

import (
	"math"
	"math/big"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
)

// Points returns at most about so many points that stand for a population: a
// row for each dimension with its value at every point, and the points' shares.
// They serve for integrals over the population, which are far smoother than those over a posterior.
func (n Normal) Points(most int) (theta engine.Table, shares []float64) {
	// Up to three dimensions a product grid is exact to about 1e-5.
	const mostGridded = 3
	if len(n.Mean) <= mostGridded {
		theta, shares = productGrid(len(n.Mean), most)
	} else {
		theta, shares = quasiRandom(len(n.Mean), most)
	}
	if core := n.Core.N; core > 0 {
		rows := mat.NewDense(core, theta.Points, theta.Rows(0, core).Values)
		rows.Mul(n.principalRoot(), mat.DenseCopyOf(rows))
	}
	for d, mean := range n.Mean {
		if d >= n.Core.N {
			floats.Scale(math.Sqrt(n.Covariance(d, d)), theta.Row(d))
		}
		floats.AddConst(mean, theta.Row(d))
	}
	return theta, shares
}

// principalRoot returns R with R·Rᵀ = the core's covariance. Its columns are the principal
// axes, the longest first, since the first quasi-random coordinates are the most even.
func (n Normal) principalRoot() *mat.Dense {
	core := n.Core.N
	covariance := mat.NewDense(core, core, nil)
	covariance.Apply(func(d, e int, _ float64) float64 { return n.Covariance(d, e) }, covariance)
	var (
		svd  mat.SVD
		root mat.Dense
	)
	svd.Factorize(covariance, mat.SVDThinU)
	svd.UTo(&root)
	variances := svd.Values(nil)
	root.Apply(func(_, k int, x float64) float64 { return x * math.Sqrt(variances[k]) }, &root)
	return &root
}

// productGrid lays standard normal variables on equally spaced nodes.
func productGrid(dimensions, most int) (z engine.Table, shares []float64) {
	const reach, leastSide, mostSide = 5.5, 14, 48
	side := min(max(int(math.Pow(float64(most), 1/float64(dimensions))), leastSide), mostSide)
	nodes := floats.Span(make([]float64, side), -reach, reach)
	points := int(math.Round(math.Pow(float64(side), float64(dimensions))))
	// The points that fill up the last block have no share.
	z = engine.NewTable(dimensions, kernel.Pad(points))
	shares = make([]float64, kernel.Pad(points))
	for point := range points {
		squares := 0.0
		for d, rest := 0, point; d < dimensions; d, rest = d+1, rest/side {
			z.Row(d)[point] = nodes[rest%side]
			squares += nodes[rest%side] * nodes[rest%side]
		}
		shares[point] = math.Exp(-squares / 2)
	}
	floats.Scale(1/floats.Sum(shares), shares)
	return z, shares
}

// quasiRandom lays standard normal variables on Halton's sequence, scrambled as by Owen (2017), and its mirror image.
func quasiRandom(dimensions, most int) (z engine.Table, shares []float64) {
	// Beyond so many variables the sequence is no more even than random numbers.
	const mostEven = 64
	half := kernel.Pad(most / 2)
	even := min(dimensions, mostEven)
	z = engine.NewTable(dimensions, 2*half)
	shares = make([]float64, 2*half)
	random := rand.New(rand.NewPCG(1, 1))
	base := 1
	for d := range dimensions {
		row := z.Row(d)[:half]
		if d < even {
			base = nextPrime(base)
			radicalInverses(row, base, random)
		}
		for point, uniform := range row {
			if d < even {
				row[point] = distuv.UnitNormal.Quantile(uniform)
			} else {
				row[point] = random.NormFloat64()
			}
		}
		// The first variables get exactly the normal's covariances, and all get its variance.
		for e := 0; d < even && e < d; e++ {
			floats.AddScaled(row, -floats.Dot(row, z.Row(e)[:half])/float64(half), z.Row(e)[:half])
		}
		floats.Scale(math.Sqrt(float64(half))/floats.Norm(row, 2), row)
		floats.ScaleTo(z.Row(d)[half:], -1, row)
	}
	floats.AddConst(1/float64(2*half), shares)
	return z, shares
}

func nextPrime(n int) int {
	n++
	for !big.NewInt(int64(n)).ProbablyPrime(0) { // which is exact for small numbers
		n++
	}
	return n
}

// radicalInverses sets dst[i] to the fraction whose digits are those of i in reverse, each place permuted at random.
func radicalInverses(dst []float64, base int, random *rand.Rand) {
	const digitsEnd = 1 << 30
	place := 1
	for ; place < digitsEnd; place *= base {
		permutation := random.Perm(base)
		for i := range dst {
			dst[i] += float64(permutation[i/place%base]) / float64(place*base)
		}
	}
	// The middle of the last cell is never 0.
	floats.AddConst(0.5/float64(place), dst)
}
