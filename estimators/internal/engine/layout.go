package engine

import (
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Layout is a set of responses as lists of table rows. It is not changed by
// use, so that several fits can share it.
type Layout struct {
	Data *response.Data

	first   []uint32   // each item's row for score 0, and then the number of rows
	bundled [][]uint32 // for each row past those, the rows that it sums
	chunks  []chunk
}

// chunk is a run of persons whose counts are summed in one go. Chunks depend
// on the data alone, so results do not depend on the number of threads.
type chunk struct {
	from, to int
	ends     []uint32 // where each person's rows end
	rows     []uint32
}

// NewLayout lays out the data for items with the given numbers of categories.
// The number of points, which may change later, only guides choices of speed.
func NewLayout(job *work.Job, data *response.Data, categories []int, points int) (*Layout, error) {
	l := &Layout{Data: data, first: make([]uint32, len(categories)+1)}
	l.first[0] = uint32(data.GroupCount())
	if err := data.CheckRange(func(item int) int { return categories[item] }, "the model", ""); err != nil {
		return nil, err
	}
	for item, n := range categories {
		l.first[item+1] = l.first[item] + uint32(n)
	}
	plan := planBundles(data, categories, points)
	if err := job.Afford(4*plan.entries, "laying out the responses"); err != nil {
		return nil, err
	}
	l.cutChunks(plan, points)
	return l, l.listRows(job, plan)
}

// Rows returns the number of rows in a table.
func (l *Layout) Rows() int { return int(l.first[len(l.first)-1]) }

// Item returns an item's rows of a table, one for each score.
func (l *Layout) Item(t Table, item int) Table {
	return t.Rows(int(l.first[item]), int(l.first[item+1]-l.first[item]))
}

// Groups returns the groups' rows of a table.
func (l *Layout) Groups(t Table) Table { return t.Rows(0, int(l.first[0])) }

// Afford fails if posteriors on that many points, and some more tables of the
// caller's, would pass the job's limit on memory.
func (l *Layout) Afford(job *work.Job, points, tables int) error {
	return job.Afford(8*float64(points)*float64(l.Rows()*(1+tables)+len(l.bundled)), "the model's tables")
}

// AffordCounts is [Layout.Afford] for an E step, in which each worker also has
// a table of counts. An element of those takes so many bytes.
func (l *Layout) AffordCounts(job *work.Job, points, tables, bytes int) error {
	working := (l.Rows() + len(l.bundled)) * (1 + min(job.Threads, len(l.chunks)))
	return job.Afford(float64(points)*float64(bytes*working+8*l.Rows()*tables), "the model's tables")
}

// cutChunks makes as many chunks as repay their overhead, and an even number, since two threads are the commonest.
func (l *Layout) cutChunks(plan *bundlePlan, points int) {
	const (
		mostPersons = 8192    // beyond this, float32 counts lose too many digits
		leastWork   = 400_000 // additions that repay waking a thread
		overhead    = 40      // a chunk's work, in units of clearing and adding up its counts
		enough      = 16      // chunks, to keep any usual number of threads busy
	)
	persons := len(l.Data.Answers)
	worth := min(enough, plan.entries*float64(points)/leastWork,
		plan.entries/(overhead*(float64(l.Rows())+plan.unfolding)))
	count := max(int(worth), (persons+mostPersons-1)/mostPersons, 1)
	if count > 1 || plan.entries*float64(points) > 10*leastWork {
		count += count % 2
	}
	// Equal numbers of answers, not of persons, make equal work.
	total := l.Data.Cells + persons
	done := 0
	from := 0
	for person, answers := range l.Data.Answers {
		done += len(answers) + 1
		if done*count >= total*(len(l.chunks)+1) {
			l.chunks = append(l.chunks, chunk{from: from, to: person + 1})
			from = person + 1
		}
	}
}

func (l *Layout) listRows(job *work.Job, plan *bundlePlan) error {
	if len(plan.bundles) > 0 {
		return l.listBundledRows(job, plan)
	}
	return job.Each(len(l.chunks), func(_, i int) {
		b := &l.chunks[i]
		b.ends = make([]uint32, b.to-b.from)
		size := 0
		for i, answers := range l.Data.Answers[b.from:b.to] {
			size += 1 + len(answers)
			b.ends[i] = uint32(size)
		}
		rows := make([]uint32, 0, size)
		for person := b.from; person < b.to; person++ {
			rows = l.appendRows(rows, person)
		}
		b.rows = rows
	})
}

// appendRows lists a person's rows without bundles.
func (l *Layout) appendRows(rows []uint32, person int) []uint32 {
	rows = append(rows, uint32(l.Data.GroupOf(person)))
	for _, cell := range l.Data.Answers[person] {
		rows = append(rows, l.first[cell.Item()]+uint32(cell.Score()))
	}
	return rows
}

// person returns the rows of the chunk's i-th person.
func (b *chunk) person(i int) []uint32 {
	if i == 0 {
		return b.rows[:b.ends[0]]
	}
	return b.rows[b.ends[i-1]:b.ends[i]]
}
