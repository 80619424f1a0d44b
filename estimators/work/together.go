package work

import "cmp"

// Together runs unrelated tasks side by side, and returns the error of the first in the list that fails.
func (j *Job) Together(tasks ...func() error) error {
	errs := make([]error, len(tasks))
	cancelled := j.Each(len(tasks), func(_, i int) { errs[i] = tasks[i]() })
	return cmp.Or(append(errs, cancelled)...)
}
