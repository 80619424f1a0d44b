package option

import (
	"strings"
	"testing"
)

var specs = []Spec{
	Choice("prior", "", "auto", "none"), Whole("starts", "1", "", 1, 10), Number("tol", "0.1", "", 0, 1),
	Text("order", "COLUMN", "").With("prior=none"), MaxMemory,
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]float64{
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
		if got := v.Float("max_memory"); got != want || (err == nil) != (want > 0) {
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
		if starts, tol := v.Int("starts"), v.Float("tol"); starts < 1 || starts > 10 || !(0 <= tol && tol <= 1) ||
			v.Has("order") && v.Text("prior") != "none" || v.Has("max_memory") && v.Float("max_memory") < 1 {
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
