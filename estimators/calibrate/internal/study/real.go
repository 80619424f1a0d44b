package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/response"
)

// realPart hides a few items at a time, fits a bank to the rest, and compares
// the hidden items' calibrated Q-vectors with the published ones.
func realPart() error {
	var (
		all         trials
		predictions [][]string
	)
	printMethods("Share of published Q-vectors recovered exactly", "data and model", "lead of bayes", "its mean q_prob")
	for _, set := range []struct {
		name   string
		hidden int
	}{{"ecpe", 4}, {"fraction", 2}} {
		data, q, err := readSet(set.name)
		if err != nil {
			return err
		}
		for _, kind := range []cdm.Kind{cdm.GDINA, cdm.DINA} {
			t, losses, err := hideInTurn(data, q, kind, set.hidden)
			if err != nil {
				return err
			}
			label := fmt.Sprintf("%s, %s", set.name, kind)
			printFigures(label, t.recovered, t.lead(), t.claimed())
			all = append(all, t...)
			predictions = append(predictions, losses.cells(label))
		}
	}
	printMethods("Log loss on the answers of persons held out of the calibration (lower is better)", "data and model",
		"published Q-vector")
	for _, cells := range predictions {
		printRow(cells...)
	}
	all.printCalibration(0, 0.5, 0.9, 1)
	return nil
}

func hideInTurn(data *response.Data, q *cdm.QMatrix, kind cdm.Kind, atATime int) (trials, losses, error) {
	var turns [][]int
	random := rand.New(rand.NewPCG(*seed, 0))
	for rounds := 0; rounds < *banks; {
		round := slices.Collect(slices.Chunk(random.Perm(len(q.Items)), atATime))
		if !slices.ContainsFunc(round, func(hidden []int) bool { return losesAttribute(q, hidden) }) {
			turns = append(turns, round...)
			rounds++
		}
	}
	results := make([]trials, len(turns))
	lost := make([]losses, len(turns))
	err := newJob().Try(len(turns), func(_, turn int) error {
		into := make([]int, len(q.Items))
		truth := []cdm.Item{}
		for _, item := range turns[turn] {
			into[item] = -1
			truth = append(truth, cdm.NewItem(q.Items[item], cdm.DINA, "", q.Names(q.Needs[item])))
		}
		bank, err := cdm.Fit(oneThread(), data.Split(into, 1)[0].Data, q,
			cdm.FitOptions{Model: kind, Seed: *seed, SkipErrors: true})
		if err == nil {
			results[turn], err = compare(bank, data, kind, truth)
		}
		if err == nil {
			lost[turn], err = crossValidate(bank, data, q, into)
		}
		return err
	})
	var mean losses
	for _, one := range lost {
		floats.AddScaled(mean[:], 1/float64(len(lost)), one[:])
	}
	return slices.Concat(results...), mean, err
}

// losesAttribute reports whether hiding the items leaves some attribute with none to measure it.
func losesAttribute(q *cdm.QMatrix, hidden []int) bool {
	measured := make([]bool, len(q.Attributes))
	for item, needs := range q.Needs {
		for _, attribute := range needs {
			measured[attribute] = measured[attribute] || !slices.Contains(hidden, item)
		}
	}
	return slices.Contains(measured, false)
}

// readSet reads rows of (person, item, score) and a wide Q-matrix. Both list the items in the latter's order.
func readSet(name string) (*response.Data, *cdm.QMatrix, error) {
	rows, err := readCSV(name + "_q")
	if err != nil {
		return nil, nil, err
	}
	q := &cdm.QMatrix{Attributes: rows[0][1:], Needs: make([][]int, len(rows)-1)}
	for item, row := range rows[1:] {
		q.Items = append(q.Items, response.TextID(row[0]))
		for attribute, entry := range row[1:] {
			if entry == "1" {
				q.Needs[item] = append(q.Needs[item], attribute)
			}
		}
	}
	rows, err = readCSV(name)
	if err != nil {
		return nil, nil, err
	}
	data := &response.Data{Items: q.Items}
	items := response.NewIndex(q.Items)
	persons := response.Index{}
	for _, row := range rows[1:] {
		if _, seen := persons[row[0]]; !seen {
			persons[row[0]] = len(persons)
			data.Persons = append(data.Persons, response.TextID(row[0]))
			data.Answers = append(data.Answers, nil)
		}
		own := &data.Answers[persons[row[0]]]
		*own = append(*own, response.NewCell(items[row[1]], int(row[2][0]-'0')))
	}
	return data, q, data.Count(newJob())
}

func readCSV(name string) ([][]string, error) {
	text, err := os.ReadFile(filepath.Join("testdata", name+".csv"))
	if err != nil {
		return nil, fmt.Errorf("%w; run the study from the project's root", err)
	}
	return csv.NewReader(bytes.NewReader(text)).ReadAll()
}
