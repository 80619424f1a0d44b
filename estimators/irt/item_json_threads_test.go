package irt

import (
	"testing"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

func TestJSONOnThreadsKeepsEveryItemInOrder(t *testing.T) {
	items := make([]Item, 3*itemsPerTask+1)
	for i := range items {
		items[i] = NewItem(response.IntegerID(int64(i)), TwoPL, 1)
		items[i].A = 1
		items[i].B = model.Number(i) / 1000
		items[i].C = 0
	}
	m, err := NewModel(items, Population{Distribution: Distribution{SD: 1}})
	if err != nil {
		t.Fatal(err)
	}
	job := work.New(t.Context())
	job.Threads = 3
	text, err := m.JSON(job)
	if err != nil {
		t.Fatal(err)
	}
	read, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	if len(read.Items) != len(items) {
		t.Fatalf("got %d items, want %d", len(read.Items), len(items))
	}
	for i := range items {
		if got := &read.Items[i]; got.ID != items[i].ID || got.B != items[i].B {
			t.Fatalf("item %d is %s with b = %v", i, got.ID, got.B)
		}
	}
}
