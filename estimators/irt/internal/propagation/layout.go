package propagation

import (
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Layout is a set of responses, sorted into each person's factors. It is not changed by use.
type Layout struct {
	Data *response.Data
	// AxisOf is the axis of each item of the data.
	AxisOf []int

	first  []uint32 // each item's table row for score 0, and then the number of rows
	blocks []block
	// blockSize is the number of persons in every block but the last.
	blockSize int
}

// block is a run of persons whose sums are made in one go. Blocks depend on
// the data alone, so results do not depend on the number of threads.
type block struct {
	from, to int
	starts   []int32 // where each person's factors start, and where the last one's end
	factors  []factor
	rows     []uint32
}

// factor is one person's answers on one axis: a range of their block's rows.
type factor struct{ axis, from, to int32 }

// NewLayout lays out the data for items with the given numbers of categories and axes.
func NewLayout(job *work.Job, data *response.Data, categories, axisOf []int) (*Layout, error) {
	if err := data.CheckRange(func(item int) int { return categories[item] }, "the model", ""); err != nil {
		return nil, err
	}
	l := &Layout{Data: data, AxisOf: axisOf, first: make([]uint32, len(categories)+1)}
	axes := 0
	for item, n := range categories {
		l.first[item+1] = l.first[item] + uint32(n)
		axes = max(axes, axisOf[item]+1)
	}
	if err := job.Afford(LayoutBytes(data, axes), "laying out the responses"); err != nil {
		return nil, err
	}
	l.cutBlocks()
	if err := l.afford(job, Coarsest.Points); err != nil {
		return nil, err
	}
	cursors := work.NewPerWorker(job, func() *[]int32 { return new(make([]int32, axes)) })
	return l, job.Each(len(l.blocks), func(worker, i int) { l.list(&l.blocks[i], *cursors.Get(worker)) })
}

// LayoutBytes returns the most memory that a layout on so many axes takes, with its sites.
func LayoutBytes(data *response.Data, axes int) float64 {
	factors := min(float64(data.Cells), float64(axes)*float64(len(data.Answers)))
	return 4*float64(data.Cells) + (12+siteBytes)*factors
}

func (l *Layout) cutBlocks() {
	const (
		mostPersons = 4096 // beyond this, float32 counts lose too many digits
		leastCells  = 2000 // answers that repay waking a thread
		cellsPerRow = 4    // answers that repay clearing and adding up a row of counts
		enough      = 16
	)
	persons := len(l.Data.Answers)
	count := min(enough, l.Data.Cells/max(leastCells, cellsPerRow*l.Rows()))
	count = max(1, count+count%2)
	l.blockSize = max(1, min(mostPersons, (persons+count-1)/count))
	for from := 0; from < persons; from += l.blockSize {
		l.blocks = append(l.blocks, block{from: from, to: min(persons, from+l.blockSize)})
	}
}

// list sorts each person's answers by axis. Cursors is zero before and after.
func (l *Layout) list(b *block, cursors []int32) {
	cells := 0
	for _, answers := range l.Data.Answers[b.from:b.to] {
		cells += len(answers)
	}
	b.rows = make([]uint32, cells)
	b.starts = make([]int32, 1, b.to-b.from+1)
	var (
		axes []int
		end  int32
	)
	for _, answers := range l.Data.Answers[b.from:b.to] {
		axes = axes[:0]
		for _, cell := range answers {
			axis := l.AxisOf[cell.Item()]
			if cursors[axis] == 0 {
				axes = append(axes, axis)
			}
			cursors[axis]++
		}
		slices.Sort(axes)
		for _, axis := range axes {
			b.factors = append(b.factors, factor{axis: int32(axis), from: end, to: end + cursors[axis]})
			cursors[axis] = end
			end = b.factors[len(b.factors)-1].to
		}
		for _, cell := range answers {
			cursor := &cursors[l.AxisOf[cell.Item()]]
			b.rows[*cursor] = l.first[cell.Item()] + uint32(cell.Score())
			*cursor++
		}
		for _, axis := range axes {
			cursors[axis] = 0
		}
		b.starts = append(b.starts, int32(len(b.factors)))
	}
}

// Rows returns the number of rows in a table: one for each score of each item.
func (l *Layout) Rows() int { return int(l.first[len(l.first)-1]) }

// Item returns an item's rows of a table.
func (l *Layout) Item(t engine.Table, item int) engine.Table {
	return t.Rows(int(l.first[item]), int(l.first[item+1]-l.first[item]))
}

// Factors returns the number of factors of all persons, to which the cost of a pass is proportional.
func (l *Layout) Factors() (n int) {
	for _, b := range l.blocks {
		n += len(b.factors)
	}
	return n
}

func (l *Layout) afford(job *work.Job, points int) error {
	return AffordTables(job, l.Rows(), points, min(job.Threads, len(l.blocks)))
}

// AffordTables fails if so many rows of probabilities, their logarithms, the counts, and
// each worker's own counts would pass the job's limit on memory.
func AffordTables(job *work.Job, rows, points, workers int) error {
	return job.Afford(8*float64(points)*float64(rows)*float64(3+workers), "the model's tables")
}

// site is the normal stand-in for a factor, exp(shift·t − precision·t²/2), in the grid's standard units.
type site struct{ shift, precision float64 }

const siteBytes = 16

// Sites holds every person's sites from one pass to the next. When the model
// has changed little, a sweep or two then brings them up to date.
type Sites struct{ blocks [][]site }

// NewSites returns sites that say nothing yet.
func (l *Layout) NewSites() *Sites {
	s := &Sites{blocks: make([][]site, len(l.blocks))}
	for i, b := range l.blocks {
		s.blocks[i] = make([]site, len(b.factors))
	}
	return s
}

// Clone returns a copy of the sites.
func (s *Sites) Clone() *Sites {
	clone := &Sites{}
	for _, block := range s.blocks {
		clone.blocks = append(clone.blocks, slices.Clone(block))
	}
	return clone
}

// Set makes the sites the same as others of the same layout.
func (s *Sites) Set(others *Sites) {
	for i, block := range others.blocks {
		copy(s.blocks[i], block)
	}
}
