// Package form sorts persons by the set of items that they took. Total scores
// can be compared within such a set, a form, and never between two.
package form

import (
	"slices"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Form lists the persons who answered the same items, each equally often.
type Form []int32

// All returns the forms of the persons who have an answer and a weight.
func All(job *work.Job, data *response.Data) ([]Form, error) {
	if err := job.Afford(120*float64(len(data.Answers)), "sorting the persons by the items they took"); err != nil {
		return nil, err
	}
	signatures := make([]signature, len(data.Answers))
	err := job.Ranges(len(signatures), 2048, func(_, from, to int) {
		for person := from; person < to; person++ {
			signatures[person] = sign(data.Answers[person])
		}
	})
	if err != nil {
		return nil, err
	}
	return Partition(data, func(person int) signature { return signatures[person] }), nil
}

// Partition groups the persons who have an answer and a weight by their keys.
func Partition[K comparable](data *response.Data, key func(person int) K) (parts []Form) {
	index := map[K]int{}
	for person, answers := range data.Answers {
		if len(answers) == 0 || data.Weight(person) == 0 {
			continue
		}
		k := key(person)
		i, known := index[k]
		if !known {
			i = len(parts)
			index[k] = len(parts)
			parts = append(parts, nil)
		}
		parts[i] = append(parts[i], int32(person))
	}
	return parts
}

// signature is two sums of hashes of the items, so that their order does not
// matter. At 128 bits, different sets do not collide in practice.
type signature [2]uint64

func sign(answers []response.Cell) signature {
	var first, second uint64
	for _, cell := range answers {
		hash := mix(uint64(cell.Item()))
		first = first + hash
		second = second + mix(hash)
	}
	return signature{first, second}
}

// mix is one step of the SplitMix64 generator.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Heads returns how many observed persons one stands for: their count, but not their sampling weight.
func Heads(data *response.Data, person int) float64 {
	if data.Sampled {
		return 1
	}
	return data.Weight(person)
}

// Heads returns the number of persons who took the form.
func (f Form) Heads(data *response.Data) (n float64) {
	for _, person := range f {
		n += Heads(data, int(person))
	}
	return n
}

// Weight returns the sum of the persons' weights.
func (f Form) Weight(data *response.Data) (sum float64) {
	for _, person := range f {
		sum += data.Weight(int(person))
	}
	return sum
}

// Variance returns the variance of a weighted sum over the persons, of values
// with variance 1. That is Σw² under sampling weights, and Σw under counts.
func (f Form) Variance(data *response.Data) (sum float64) {
	for _, person := range f {
		weight := data.Weight(int(person))
		sum += weight * weight / Heads(data, int(person))
	}
	return sum
}

// Everyone lists the persons who have an answer and a weight, whatever they took.
func Everyone(data *response.Data) Form {
	return slices.Concat(Partition(data, func(int) bool { return true })...)
}

// ByGroup divides the persons by their groups, and leaves out the groups that have none.
func (f Form) ByGroup(data *response.Data) (parts []Form) {
	if data.Group == nil && len(f) > 0 {
		return []Form{f}
	}
	index := map[int]int{}
	for _, person := range f {
		group := data.GroupOf(int(person))
		if _, known := index[group]; !known {
			index[group] = len(parts)
			parts = append(parts, nil)
		}
		parts[index[group]] = append(parts[index[group]], person)
	}
	return parts
}

// Items lists the form's items in rising order, each once, in the memory of room.
func (f Form) Items(data *response.Data, room []int) []int {
	items := room[:0]
	for _, cell := range data.Answers[f[0]] {
		items = append(items, cell.Item())
	}
	slices.Sort(items)
	return slices.Compact(items)
}

// Total returns the sum of a person's scores.
func Total(answers []response.Cell) (total int) {
	for _, cell := range answers {
		total += cell.Score()
	}
	return total
}
