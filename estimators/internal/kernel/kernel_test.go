package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func random[T Float](r *rand.Rand, n int, low, high float64) []T {
	v := make([]T, n)
	for i := range v {
		v[i] = T(low + (high-low)*r.Float64())
	}
	return v
}

// exercise runs every kernel of a set on seeded input and returns the results by name.
func exercise[T Float](k Set[T], seed uint64) map[string][]T {
	r := rand.New(rand.NewPCG(seed, 0))
	width := Block * (1 + r.IntN(20))
	height := 1 + r.IntN(12)
	table := random[T](r, width*height, -9, 0)
	rows := make([]uint32, r.IntN(11))
	for i := range rows {
		rows[i] = uint32(r.IntN(height))
	}
	out := map[string][]T{}

	v := make([]T, width)
	live := make([]uint32, width/Block)
	top := k.Sum(v, table, rows)
	out["Sum"] = append(slices.Clone(v), top)
	total, n := k.Exp(v, top, -6, live)
	out["Exp"] = append(slices.Clone(v), total, T(n))
	out["Scatter"] = random[T](r, len(table), 1, 2)
	k.Scatter(out["Scatter"], rows, v, 1/total, live[:n])

	part := Block * (1 + r.IntN(width/Block))
	out["Combine"] = random[T](r, width, -2, -1)
	k.Combine(out["Combine"][:part], table, width, rows, random[T](r, len(rows), 0, 1))
	out["Dots"] = make([]T, len(rows)+1)
	k.Dots(out["Dots"], table, width, rows, random[T](r, part, 0, 1))

	wide := random[float64](r, part, 1, 2)
	k.Accumulate(wide, table)
	out["Accumulate and Round"] = make([]T, width)
	k.Round(out["Accumulate and Round"], wide)

	out["Logistic p"] = make([]T, width)
	out["Logistic q"] = make([]T, width)
	k.Logistic(out["Logistic p"], out["Logistic q"], random[T](r, width, -700*r.Float64(), 700*r.Float64()))
	out["Log"] = slices.Concat(out["Logistic q"], random[T](r, width, 1.5, 1e6))
	for i := range width {
		out["Log"][i] *= 0.6
	}
	k.Log(out["Log"])

	answers := make([]T, width)
	acc := random[T](r, width, -2, -1)
	for i := range answers {
		answers[i] = T(r.IntN(3) - 1)
	}
	sum := k.LogChance(acc, random[T](r, width, -6, 6), answers, 1.3, -0.4, T(r.IntN(2))/5, 2)
	out["LogChance"] = append(acc, sum)
	return out
}

func agree[T Float](t *testing.T, fast Set[T], tolerance float64) {
	for seed := range uint64(300) {
		want := exercise(plain[T](), seed)
		for name, got := range exercise(fast, seed) {
			for i, w := range want[name] {
				if !(math.Abs(float64(got[i]-w)) <= tolerance*math.Abs(float64(w))) {
					t.Fatalf("seed %d: %s[%d] = %g, the plain kernel gives %g", seed, name, i, got[i], w)
				}
			}
		}
	}
}

// The plain kernels call math.Exp and math.Log, so this also checks the series.
func TestAssemblyEqualsPlainGo(t *testing.T) {
	t.Run("float32", func(t *testing.T) { agree(t, Single, 3e-6) })
	t.Run("float64", func(t *testing.T) { agree(t, Double, 1e-14) })
}

func TestPosteriorOfTwoRows(t *testing.T) {
	// Rows of ln(q + 1) and ln 2 give a posterior proportional to q + 1.
	table := make([]float64, 2*Block)
	for q := range Block {
		table[q] = math.Log(float64(q + 1))
		table[Block+q] = math.Ln2
	}
	v := make([]float64, Block)
	live := make([]uint32, 1)
	counts := make([]float64, 2*Block)
	total, n := Double.Exp(v, Double.Sum(v, table, Sequence(2)), -30, live)
	Double.Scatter(counts, Sequence(2), v, 1/total, live[:n])
	for i, got := range counts {
		if want := float64(i%Block+1) / 36; math.Abs(got-want) > 1e-15 {
			t.Errorf("count %d = %g, want %g", i, got, want)
		}
	}
}

// BenchmarkKernels runs on 8 rows of 48 points, as for one person in a short test. testdata/bench/instructions.sh
// counts its instructions on arm64.
func BenchmarkKernels(b *testing.B) {
	const height, width = 8, 48
	r := rand.New(rand.NewPCG(1, 0))
	table := random[float32](r, height*width, -9, 0)
	counts := make([]float32, len(table))
	rows := Sequence(height)
	theta := random[float32](r, width, -3, 3)
	answers := slices.Repeat([]float32{1, -1}, width/2)
	v := make([]float32, width)
	live := make([]uint32, width/Block)
	for name, k := range map[string]Set[float32]{"fastest": Single, "plain": plain[float32]()} {
		for task, run := range map[string]func(){
			"EStep": func() {
				total, n := k.Exp(v, k.Sum(v, table, rows), -16, live)
				k.Scatter(counts, rows, v, 1/total, live[:n])
			},
			"Combine":   func() { k.Combine(v, table, width, rows, theta) },
			"Dots":      func() { k.Dots(v, table, width, rows, theta) },
			"Logistic":  func() { k.Logistic(v, counts, theta) },
			"LogChance": func() { k.LogChance(v, theta, answers, 1.3, -0.4, 0.2, 1) },
		} {
			b.Run(task+"/"+name, func(b *testing.B) {
				for b.Loop() {
					run()
				}
			})
		}
	}
}
