package reader

import (
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// role is a part that a column can have. The option of the same name chooses the column.
type role struct {
	key string
	// usual are the names by which the column is found with no option. Without them the role is optional.
	usual source.Names
	// several says that the option lists columns or GLOB patterns.
	several bool
	// store is set for a role that describes the person, and not the answer. It
	// puts the column's one value for each person into the responses.
	store func(*trait, *response.Data) error
	// optional says that a person's value may be missing, in some rows or in all.
	optional bool
}

// The roles that describe an answer.
var (
	personRole = &role{key: personOption.Key, usual: source.Persons}
	itemRole   = &role{key: itemOption.Key, usual: source.Items}
	scoreRole  = &role{key: scoreOption.Key, usual: source.Scores}
	orderRole  = &role{key: orderOption.Key}
	raterRole  = &role{key: raterOption.Key}
)

// roles lists every role. To add one that describes persons, add a row here,
// and declare an option of that name in the functions that use it. Those with
// several columns come last, so that their patterns pass over the others' columns.
var roles = []*role{
	personRole, itemRole, scoreRole, orderRole, raterRole,
	{key: countOption.Key, store: (*trait).storeCounts},
	{key: weightOption.Key, store: (*trait).storeWeights},
	{key: "group", store: (*trait).storeGroups},
	{key: "match", store: (*trait).storeComplete},
	{key: "cluster", store: (*trait).storeCovariate, optional: true},
	{key: "zone", store: (*trait).storeCovariate, optional: true},
	{key: "half", store: (*trait).storeCovariate, optional: true},
	{key: "covariates", store: (*trait).storeCovariate, optional: true, several: true},
	{key: "replicates", store: (*trait).storeCovariate, optional: true, several: true},
}

// typed returns the value of the role's option, or the empty text.
func (r *role) typed(options option.Values) string { return option.Spec{Key: r.key}.Typed(options) }
