package method

// A Mixture holds the fitted parameters of a Gaussian, t or skew-t mixture.
//
// A covariance matrix is given by the rows of its lower triangle, or by its variances if it is
// diagonal. For t and skew-t components it is the scale matrix.
type Mixture struct {
	// Columns lists the modelled columns if constant ones were left out. All parameters cover these only.
	Columns    []int       `json:"columns,omitempty"`
	Components []Component `json:"components"`
	Spread                 // Set if all components have the same, in place of their own.
}

// A Spread is a full or a diagonal covariance matrix.
type Spread struct {
	Covariance [][]float64 `json:"covariance,omitempty"`
	Variances  []float64   `json:"variances,omitempty"`
}

// A Component is one cluster of a mixture.
type Component struct {
	Weight float64   `json:"weight"`
	Mean   []float64 `json:"mean"` // For a skew t, the location.
	Spread
	DF   float64   `json:"df,omitempty"` // Degrees of freedom; 0 for a Gaussian.
	Skew []float64 `json:"skew,omitempty"`
}
