package main

import "testing"

// The cap is a rule and not a tendency, so its bounds hold for any seed. With shares of
// earlier tests an item is offered just under the cap, and so may pass it by one candidate.
func TestTheCapAndTheBlueprintHold(t *testing.T) {
	const candidates, limit = 100, 0.2
	for name, p := range map[string]plan{
		"together":      {cap: limit, blueprint: true},
		"in sittings":   {cap: limit, blueprint: true, sitting: 25},
		"one at a time": {cap: limit, blueprint: true, sitting: 1, asShares: true},
	} {
		o, err := p.run(candidates, 1)
		if err != nil {
			t.Fatal(err)
		}
		if o.exposure > limit+1.0/candidates+1e-9 || o.offBlueprint > 1e-9 {
			t.Errorf("%s: %+v", name, o)
		}
	}
}

func TestWithoutThemEveryoneGetsTheSameFirstItem(t *testing.T) {
	o, err := plan{}.run(50, 1)
	if err != nil || o.exposure != 1 || o.offBlueprint < 1 {
		t.Errorf("%+v, %v", o, err)
	}
}
