package bank

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/psyql/psyql/estimators/assess"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// A model that is accepted can be written, read again, and used without a panic or a NaN.
func FuzzParse(f *testing.F) {
	files, _ := filepath.Glob("../../../testdata/format1/*.json")
	for _, file := range files {
		if text, err := os.ReadFile(file); err == nil && len(text) < 8000 {
			f.Add(text)
		}
	}
	f.Add([]byte(`{"format":1,"family":"irt","population":{"mean":0,"sd":1},` +
		`"items":[{"item":1,"model":"grm","a":1e9,"steps":[-1,1],"scale":1}]}`))
	f.Add([]byte(`{"format":1,"family":"irt","population":{"mean":0,"sd":1,"nodes":[0,1],"weights":[1,0]},` +
		`"items":[{"item":1,"model":"3pl","a":0,"b":1,"c":0.5,"scale":1}]}`))
	f.Add([]byte(`{"format":1,"family":"cdm","population":{"attributes":[{"attribute":"a"}],` +
		`"blocks":[{"attributes":["a"],"proportions":[1,0]}]},` +
		`"items":[{"item":1,"model":"gdina","link":"log","attributes":["a"],` +
		`"patterns":[{"pattern":"0","p":0},{"pattern":"1","p":1}]}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := Parse(text)
		if err != nil {
			return
		}
		written, err := host.JSON(m)
		if _, again := Parse([]byte(written.Text)); err != nil || again != nil {
			t.Fatalf("it cannot be written and read again: %v, %v", err, again)
		}
		job := work.New(t.Context())
		job.MaxMemory = 20 << 20
		data := &response.Data{
			Persons: []response.ID{{}},
			Items:   []response.ID{m.Catalog().IDs[m.Catalog().Usable()[0]]},
			Answers: [][]response.Cell{{response.NewCell(0, 1)}},
		}
		if err := data.Count(job); err != nil {
			t.Fatal(err)
		}
		matched, err := model.Match(job, m, data)
		if err != nil {
			return
		}
		predictor, err := assess.NewPredictor(job, matched)
		for i := 0; err == nil && i < len(predictor.Items); i++ {
			if expected := predictor.Expected(0, i); !(0 <= expected && expected < response.MaxCategories) {
				t.Fatalf("an expected score is %v", expected)
			}
		}
	})
}
