package response

// Covariate is a column that describes persons.
type Covariate struct {
	// Role is the option that named the column, such as covariates or cluster.
	Role string
	// Name is the column's own name.
	Name string
	// Values holds each person's value. One that is missing has the kind None.
	Values []ID
	// Numeric says that every value is missing, an Integer or a Real.
	Numeric bool
}

// CovariatesFor returns the columns that an option named, in the order in which it named them.
func (d *Data) CovariatesFor(role string) []Covariate {
	var found []Covariate
	for _, covariate := range d.Covariates {
		if covariate.Role == role {
			found = append(found, covariate)
		}
	}
	return found
}
