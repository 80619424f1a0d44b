package shrink

import "math"

// site is a cell's likelihood as a normal observation of its logit: the working
// response and weight of iteratively reweighted least squares, at the present estimate.
type site struct {
	design           shape
	logit, precision float64
}

func newSites(item *Item) []site {
	sites := make([]site, len(item.P))
	for cell, p := range item.P {
		// Nearer to 0 or 1, the quadratic approximation would hold over too short a range.
		p = min(max(p, 0.005), 0.995)
		s := site{design: design(item.Shares[cell]), logit: math.Log(p / (1 - p))}
		s.precision = item.Total[cell] * p * (1 - p)
		if s.precision > 0 {
			s.logit += (item.Right[cell] - item.Total[cell]*p) / s.precision
		}
		sites[cell] = s
	}
	return sites
}

// weight returns the site's precision as an observation of the shape, through noise of this variance.
func (s site) weight(noise float64) float64 { return s.precision / (1 + s.precision*noise) }

// belief is a normal distribution of one item's shape.
type belief struct {
	mean       shape
	covariance [terms]shape
}

func dot(a, b shape) float64 { return a[level]*b[level] + a[gap]*b[gap] + a[bend]*b[bend] }

// at returns the mean and variance of the shape's value in a cell, and its covariances with the terms.
func (b *belief) at(design shape) (mean, variance float64, covariances shape) {
	for term := range covariances {
		covariances[term] = dot(b.covariance[term], design)
	}
	return dot(b.mean, design), dot(covariances, design), covariances
}

// posterior takes in an item's sites one at a time, as a Kalman filter does.
func (b *bank) posterior(vector int, sites []site) belief {
	result := belief{mean: b.centre(vector)}
	for term, variance := range b.variance {
		result.covariance[term][term] = variance
	}
	for _, s := range sites {
		mean, variance, covariances := result.at(s.design)
		weight := s.weight(b.noise)
		gain := weight / (1 + weight*variance)
		for i, covariance := range covariances {
			result.mean[i] += gain * covariance * (s.logit - mean)
			for j, other := range covariances {
				result.covariance[i][j] -= gain * covariance * other
			}
		}
	}
	return result
}

// without returns the mean and variance of the shape's value in a cell, with that cell's own site taken out.
func (b *belief) without(s site, noise float64) (mean, variance float64) {
	mean, variance, _ = b.at(s.design)
	own := variance * s.weight(noise) // the site's share in the precision
	return (mean - own*s.logit) / (1 - own), variance / (1 - own)
}

// squaredNoise returns the posterior mean of a cell's squared noise, and how
// much the cell says of it. Empty cells get no weight, since they would only slow EM.
func (b *belief) squaredNoise(s site, noise float64) (square, weight float64) {
	mean, variance, _ := b.at(s.design)
	weight = noise * s.weight(noise) // the share of the residual that is put down to noise
	residual := s.logit - mean
	return weight*weight*(residual*residual+variance) + noise*(1-weight), weight
}
