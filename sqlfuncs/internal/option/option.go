// Package option declares and checks the 'key=value' arguments of the SQL functions.
package option

// Spec declares an option.
type Spec struct {
	Key string
	// Shape shows what the value looks like, such as COLUMN or on|off.
	Shape   string
	Default string
	Help    string
	// Needs, unless empty, is the 'key=value|value' without which this option means nothing.
	Needs string
	// Check returns the value in its normal form. Nil takes any text.
	Check func(value string) (string, error)
}

// Meaning returns the help with the default and the condition, if there are any.
func (s Spec) Meaning() string {
	meaning := s.Help
	if s.Default != "" {
		meaning += " Default " + s.Default + "."
	}
	if s.Needs != "" {
		meaning += " Only with " + s.Needs + "."
	}
	return meaning
}
