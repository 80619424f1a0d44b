package report

type practiceItem struct{ Name, Reason string }

func (w *writer) choosePractice() ([][]practiceItem, error) {
	return make([][]practiceItem, len(w.data.Persons)), nil
}
