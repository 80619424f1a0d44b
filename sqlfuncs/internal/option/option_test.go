package option

import (
	"strings"
	"testing"
)

var (
	prior  = NewChoice("prior", "", "auto", "none")
	starts = NewWhole("starts", "1", "", 1, 10)
	tol    = NewNumber("tol", "0.1", "", 0, 1)
	order  = NewText("order", "COLUMN", "").OnlyWith(prior.Is("none"))
	specs  = []Spec{prior.Spec, starts.Spec, tol.Spec, order.Spec, MaxMemory.Spec}
)

func TestReadingAnUndeclaredOptionPanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("the option was read")
		}
	}()
	Threads.Get(Values{specs: specs})
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]int{
		"100":    100,
		"100 b":  100,
		"2KiB":   2048,
		"1.5 mb": 1.5e6,
		"4G":     4 << 30,
		"1e3":    1000,
		"GiB":    0,
		"-1":     0,
		"3 kk":   0,
		"5 ib":   0,
	} {
		v, err := Parse(specs, []string{"MAX_MEMORY = " + text})
		if got := MaxMemory.Get(v); got != want || (err == nil) != (want > 0) {
			t.Errorf("%s is %v, want %v; error %v", text, got, want, err)
		}
	}
}

// Whatever is accepted is in range, and stays the same when it is read again.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"Prior=NONE\norder=a=b", "starts=3.0\ntol=1e-3", "tol=nan", "starts=\n=", "max_memory=8 GiB", "order=x",
		"tol=0x1p-2", "starts=1\nSTARTS=2", "max_memory=İb",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		v, err := Parse(specs, strings.Split(text, "\n"))
		if err != nil {
			return
		}
		inRange := 1 <= starts.Get(v) && starts.Get(v) <= 10 && 0 <= tol.Get(v) && tol.Get(v) <= 1
		if !inRange || order.Given(v) && prior.Get(v) != "none" || MaxMemory.Given(v) && MaxMemory.Get(v) < 1 {
			t.Fatalf("accepted %v", v.given)
		}
		for key, value := range v.given {
			if check := specs[find(specs, key)].Check; check != nil {
				if again, err := check(value); err != nil || again != value {
					t.Fatalf("%s=%s reads again as %q, %v", key, value, again, err)
				}
			}
		}
	})
}
