package reader

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// sheetWithOutsider simulates 20 Rasch items and one more column, whose log-odds rise with ability by a slope.
func sheetWithOutsider(seed uint64, persons int, slope float64, first bool) table {
	random := rand.New(rand.NewPCG(seed, 1))
	draw := func(logit float64) string { return fmt.Sprint(count(random.Float64() < 1/(1+math.Exp(-logit)))) }
	rows := make([][]string, 1+persons)
	for person := range rows {
		ability := random.NormFloat64()
		row := []string{"other"}
		if person > 0 {
			row[0] = draw(slope * ability)
		}
		for item := range 20 {
			cell := fmt.Sprint("Q", item+1)
			if person > 0 {
				cell = draw(ability - float64(item-10)/7)
			}
			row = append(row, cell)
		}
		if !first {
			slices.Reverse(row)
		}
		rows[person] = row
	}
	return tableOf(rows)
}

// The bounds follow from the tests' levels, with room for the error of 200 sheets.
func TestOutsidersAreToldFromItems(t *testing.T) {
	const sheets = 200
	for _, c := range []struct {
		persons     int
		slope       float64
		first       bool
		least, most float64
	}{
		{persons: 30, slope: 1, most: 0.03},
		{persons: 30, slope: 1, first: true, most: 0.3},
		{persons: 200, slope: 0.4, most: 0.2},
		{persons: 200, slope: 1, most: 0.01},
		{persons: 200, slope: 1, first: true, most: 0.02},
		{persons: 30, slope: 0, first: true, least: 0.72, most: 1},
		{persons: 30, slope: 0, least: 0.25, most: 1},
		{persons: 200, slope: 0, first: true, least: 0.9, most: 1},
		{persons: 200, slope: 0, least: 0.72, most: 1},
	} {
		refused := 0.0
		for seed := range uint64(sheets) {
			_, err := readAll(requestFor(t, "layout=wide"), sheetWithOutsider(seed, c.persons, c.slope, c.first))
			refused += float64(count(err != nil && strings.Contains(err.Error(), "'ignore=other'")))
		}
		t.Logf("%+v: %.3f refused", c, refused/sheets)
		if share := refused / sheets; share < c.least || share > c.most {
			t.Errorf("%+v: %.3f of the sheets are refused", c, share)
		}
	}
}

func TestAnOptionThatTakesTheScoresIsBlamed(t *testing.T) {
	_, err := readAll(requestFor(t, "covariates=score"), lines("person|item|score|age\n1|a|1|9"))
	if err == nil || !strings.HasPrefix(err.Error(), "covariates= names the column score of 'sheet', which is") {
		t.Errorf("got the error %v", err)
	}
}

func TestPercentagesAreNoSummaries(t *testing.T) {
	sheet := "id|Q1|Q2\n1|0%|50%\n2|100%|0%\n3|50%|100%\n4|100%|0%\n5|25%|75%"
	_, err := readAll(requestFor(t, "layout=wide"), lines(sheet))
	if err == nil || !strings.Contains(err.Error(), "rtrim(") {
		t.Errorf("got the error %v", err)
	}
}
