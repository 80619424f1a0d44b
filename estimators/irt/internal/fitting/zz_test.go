package fitting

import (
	"fmt"
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/parameter"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
)

type tr struct {
	*Fit
	n int
}

func (t *tr) Evaluate(x []float64) (float64, error) {
	o, e := t.Fit.Evaluate(x)
	t.n++
	fmt.Printf("\n%d obj %.2f ll %.2f noise %.3f Q %d/%d", t.n, o, o-t.logPrior-t.offset, t.Noise(), len(t.integrator.Nodes), len(t.integrator.ItemNodes))
	return o, e
}
func (t *tr) Update(x, n []float64) error {
	e := t.Fit.Update(x, n)
	fmt.Printf(" res %.2g", t.Distance(x, n))
	for _, p := range t.Table.Pools() {
		fmt.Printf(" [%.4f %.2f sd %.4f]", p.Mean, p.Trends, math.Sqrt(p.Variance))
	}
	neg := 0
	for i := range t.Items {
		if t.Table.Parameters[t.Table.Items[i].Index[0]].Prior.Mean < 0 {
			neg++
		}
	}
	fmt.Print(" neg ", neg)
	return e
}
func (t *tr) Revise(x []float64, d float64) (bool, error) {
	c, e := t.Fit.Revise(x, d)
	fmt.Printf(" d %.2g %v", d, c)
	return c, e
}
func load(t testing.TB) (*work.Job, Problem) {
	b, _ := os.ReadFile(os.Getenv("CSV"))
	d := &response.Data{}
	P, I := map[string]int{}, map[string]int{}
	for _, l := range strings.Fields(string(b)) {
		f := strings.Split(l, ",")
		s, err := strconv.Atoi(f[2])
		if err != nil {
			continue
		}
		if _, ok := P[f[0]]; !ok {
			P[f[0]] = len(P)
			d.Answers = append(d.Answers, nil)
			d.Persons = append(d.Persons, response.TextID(f[0]))
		}
		if _, ok := I[f[1]]; !ok {
			I[f[1]] = len(I)
			d.Items = append(d.Items, response.TextID(f[1]))
		}
		d.Answers[P[f[0]]] = append(d.Answers[P[f[0]]], response.NewCell(I[f[1]], s))
	}
	job := work.New(t.Context())
	d.Count(job)
	p := Problem{Data: d, FixedSlope: 1}
	p.MaxIterations, _ = strconv.Atoi(os.Getenv("IT"))
	for _, ta := range d.Tallies {
		p.Items = append(p.Items, parameter.ItemSpec{Model: itemmodel.Find(os.Getenv("M")), Steps: 1, Tally: ta})
	}
	return job, p
}
func TestZZ(t *testing.T) {
	job, p := load(t)
	f, _ := newFit(job, p)
	f.checkGrid(f.Estimate.X, 0)
	engine.Iterate(job, &tr{Fit: f}, f.Estimate.X, p.Control)
}
func BenchmarkZZ(b *testing.B) {
	job, p := load(b)
	job.Threads = 1
	for b.Loop() {
		Run(job, p)
	}
}
