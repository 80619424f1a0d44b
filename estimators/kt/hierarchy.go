package kt

// The effects have three levels: an item's are the overall ones, plus the mean of its
// skills' departures, plus its own departure. Each level has a normal prior.

// parameters is a view of the vector that the fit iterates on.
type parameters struct {
	x      []float64
	skills int
}

func parameterCount(skills, items int) int { return effectCount*(1+skills) + itemEffects*items }

func (p parameters) overall() *effects { return (*effects)(p.x) }

func (p parameters) skill(k int) *effects { return (*effects)(p.x[effectCount*(1+k):]) }

func (p parameters) item(j int) *[itemEffects]float64 {
	return (*[itemEffects]float64)(p.x[parameterCount(p.skills, j):])
}

// setBank adds up the levels.
func (p parameters) setBank(b *bank) {
	for k := range b.skills {
		b.skills[k] = *p.overall()
		b.skills[k].addScaled(1, p.skill(k))
	}
	b.setSkills(b.skills)
	for j := range b.items {
		item := &b.items[j]
		for c, departure := range p.item(j) {
			item.effects[c] = b.sets[item.set].effects[c] + departure
		}
	}
}

// The prior of the overall effects is weak, but it holds the loadings, which would only repeat the dynamics' SDs.
var (
	overallMeans     = effects{slope: 1}
	overallVariances = effects{
		easiness: 9, slope: 1e-9, carryOver: 1e-9, fastForm: 1e-9, skillForm: 1e-9,
		gain: 0.1, repeat: 0.25, switching: 0.1, rust: 0.1, unevenRust: 0.1,
	}
)

// priors holds the variances of the departures, which are learnt.
type priors struct {
	skill effects
	item  [itemEffects]float64
	// slopes has each item's own variance of the slope, which gives that prior heavy tails.
	slopes []float64
}

// usualPriors is where the learning starts, and what it leans on where skills or items are few.
var usualPriors = priors{
	skill: effects{
		easiness: 0.5, slope: 0.02, carryOver: 0.01, fastForm: 0.05, skillForm: 0.05,
		gain: 0.01, repeat: 0.02, switching: 0.02, rust: 0.005, unevenRust: 0.005,
	},
	item: [itemEffects]float64{easiness: 1, slope: 0.03, carryOver: 0.03},
}

// widestPriors bounds the learning. The loadings feed back into the filter whose estimates they
// multiply. Under wider priors they grow to stand in for the dynamics, and the fit has no stable solution.
var widestPriors = priors{
	skill: effects{
		easiness: 9, slope: 0.1, carryOver: 0.1, fastForm: 0.2, skillForm: 0.2,
		gain: 0.25, repeat: 1, switching: 0.5, rust: 0.25, unevenRust: 0.25,
	},
	item: [itemEffects]float64{easiness: 9, slope: 0.15, carryOver: 0.5},
}

// widestSlope bounds an item's own variance of the slope.
const widestSlope = 1.0

func (p *priors) ofItem(j int) [itemEffects]float64 {
	variances := p.item
	variances[slope] = p.slopes[j]
	return variances
}

// itemSystem is an item's part in the equations of a Fisher-scoring step.
type itemSystem struct {
	// covariance is that of the item's departure, given its set's effects.
	covariance [itemEffects][itemEffects]float64
	// takesUp is how far the departure would fall for each unit that an effect of its set rose.
	takesUp [itemEffects]effects
}

// system solves the equations of a Fisher-scoring step. The items' departures are
// eliminated exactly, and the skills are then solved for by Gauss–Seidel sweeps.
type system struct {
	bank   *bank
	priors *priors
	// setsOf lists the sets with answers that each skill is in.
	setsOf [][]int
	// holding says that the loadings stay as they are.
	holding bool

	items []itemSystem
	// sets holds the information on each set's effects that its items' departures leave.
	sets []matrix
	// The covariance of each skill's departure, and of the overall effects, given all else.
	skills  []matrix
	overall matrix
	// residuals is the part of each set's score that the step so far has not met.
	residuals []effects
}

func newSystem(b *bank, p *priors, answered []bool) *system {
	s := &system{
		bank:      b,
		priors:    p,
		setsOf:    make([][]int, len(b.skills)),
		items:     make([]itemSystem, len(b.items)),
		sets:      make([]matrix, len(b.sets)),
		skills:    make([]matrix, len(b.skills)),
		residuals: make([]effects, len(b.sets)),
	}
	listed := make([]bool, len(b.sets))
	for j, item := range b.items {
		if answered[j] && !listed[item.set] {
			listed[item.set] = true
			for _, skill := range b.skillsOf(j) {
				s.setsOf[skill] = append(s.setsOf[skill], item.set)
			}
		}
	}
	return s
}

// factorise takes in the items' information, under the present priors.
func (s *system) factorise(information [][triangleSize]float64) {
	clear(s.sets)
	for j := range s.items {
		h := fromTriangle(&information[j])
		variances := s.priors.ofItem(j)
		covariance := s.covariance(&h, variances[:])
		item := &s.items[j]
		set := &s.sets[s.bank.items[j].set]
		set.addScaled(1, &h)
		for c := range itemEffects {
			copy(item.covariance[c][:], covariance[c][:])
			item.takesUp[c] = effects{}
			for other := range itemEffects {
				item.takesUp[c].addScaled(covariance[c][other], &h[other])
			}
			// The Schur complement: H − H[:, own]·covariance·H[own, :].
			for row := range set {
				set[row].addScaled(-h[row][c], &item.takesUp[c])
			}
		}
		s.bank.items[j].variance = covariance[easiness][easiness]
	}
	for k, sets := range s.setsOf {
		var h matrix
		for _, set := range sets {
			share := s.bank.sets[set].share
			h.addScaled(share*share, &s.sets[set])
		}
		s.skills[k] = s.covariance(&h, s.priors.skill[:])
	}
	var h matrix
	for set := range s.sets {
		h.addScaled(1, &s.sets[set])
	}
	s.overall = s.covariance(&h, overallVariances[:])
}

// covariance is [matrix.covariance], with next to none for the effects that are held.
func (s *system) covariance(information *matrix, variances []float64) matrix {
	var room effects
	own := room[:copy(room[:], variances)]
	for _, c := range loadings {
		if s.holding && c < len(own) {
			own[c] *= 1e-12
		}
	}
	return information.covariance(own)
}

// sweeps need not solve the equations exactly, since what is left is met in the next step.
const sweeps = 4

// step sets next to the Fisher-scoring step from x, given the items' scores there.
func (s *system) step(scores []effects, x, next parameters) {
	copy(next.x, x.x)
	clear(s.residuals)
	for j := range s.items {
		item := &s.items[j]
		residual := &s.residuals[s.bank.items[j].set]
		residual.addScaled(1, &scores[j])
		for c, variance := range s.priors.ofItem(j) {
			own := scores[j][c] - x.item(j)[c]/variance
			residual.addScaled(-own, &item.takesUp[c])
			for other := range itemEffects {
				next.item(j)[other] += item.covariance[other][c] * own
			}
		}
	}
	moves := make([]effects, len(s.sets))
	for range sweeps {
		s.moveOverall(next, moves)
		for k := range s.skills {
			s.moveSkill(k, next, moves)
		}
		s.recentre(next)
	}
	for j := range s.items {
		for c := range itemEffects {
			next.item(j)[c] -= s.items[j].takesUp[c].dot(&moves[s.bank.items[j].set])
		}
	}
}

// moveSet records that a set's effects have moved.
func (s *system) moveSet(set int, scale float64, move *effects, moves []effects) {
	met := s.sets[set].times(move)
	s.residuals[set].addScaled(-scale, &met)
	moves[set].addScaled(scale, move)
}

func (s *system) moveOverall(p parameters, moves []effects) {
	var score effects
	for c, value := range p.overall() {
		score[c] = (overallMeans[c] - value) / overallVariances[c]
	}
	for set := range s.residuals {
		score.addScaled(1, &s.residuals[set])
	}
	move := s.overall.times(&score)
	p.overall().addScaled(1, &move)
	for set := range s.sets {
		s.moveSet(set, 1, &move, moves)
	}
}

func (s *system) moveSkill(k int, p parameters, moves []effects) {
	var score effects
	for c, departure := range p.skill(k) {
		score[c] = -departure / s.priors.skill[c]
	}
	for _, set := range s.setsOf[k] {
		score.addScaled(s.bank.sets[set].share, &s.residuals[set])
	}
	move := s.skills[k].times(&score)
	p.skill(k).addScaled(1, &move)
	for _, set := range s.setsOf[k] {
		s.moveSet(set, s.bank.sets[set].share, &move, moves)
	}
}

// recentre moves what the skills' departures have in common to the overall effects. Only
// the priors feel that, so the other moves would take many sweeps to make it.
func (s *system) recentre(p parameters) {
	var sum effects
	count := 0.0
	for k, sets := range s.setsOf {
		if sets != nil {
			sum.addScaled(1, p.skill(k))
			count++
		}
	}
	var shift effects
	for c, value := range p.overall() {
		score := sum[c]/s.priors.skill[c] + (overallMeans[c]-value)/overallVariances[c]
		shift[c] = score / (count/s.priors.skill[c] + 1/overallVariances[c])
	}
	p.overall().addScaled(1, &shift)
	for k, sets := range s.setsOf {
		if sets != nil {
			p.skill(k).addScaled(-1, &shift)
		}
	}
}

// slopeFreedom is the degrees of freedom of the t distribution of the items' slopes about
// their skills'. Under a normal one, a miskeyed item among sound ones would keep a positive slope.
const slopeFreedom = 4

// learnPriors re-estimates each variance as Σ departure² over the number of departures that the
// data determine, Σ (1 − posterior variance/prior variance) (MacKay 1992). The usual value counts as one more.
func (s *system) learnPriors(p parameters) {
	for c, prior := range s.priors.skill {
		squares := usualPriors.skill[c]
		determined := 1.0
		for k := range s.skills {
			squares += p.skill(k)[c] * p.skill(k)[c]
			determined += 1 - s.skills[k][c][c]/prior
		}
		s.priors.skill[c] = min(widestPriors.skill[c], squares/determined)
	}
	squares := usualPriors.item
	determined := [itemEffects]float64{1, 1, 1}
	for j := range s.items {
		for c, prior := range s.priors.ofItem(j) {
			departure := p.item(j)[c]
			squares[c] += departure * departure * s.priors.item[c] / prior
			determined[c] += 1 - s.items[j].covariance[c][c]/prior
		}
	}
	for c := range squares {
		s.priors.item[c] = min(widestPriors.item[c], squares[c]/determined[c])
	}
	// A t distribution is a normal one whose variance differs among the items.
	for j := range s.items {
		departure := p.item(j)[slope]
		square := departure*departure + s.items[j].covariance[slope][slope]
		s.priors.slopes[j] = min(widestSlope, (slopeFreedom*s.priors.item[slope]+square)/(slopeFreedom+1))
	}
}
