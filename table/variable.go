package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/clustwise/clustwise/internal/platform/dates"
	"github.com/clustwise/clustwise/internal/platform/text"
)

// A Kind says how a variable's cells compare.
type Kind string

// The kinds of variable.
const (
	Numeric     Kind = "numeric"
	Ordinal     Kind = "ordinal"
	Categorical Kind = "categorical"
	YesNo       Kind = "yes/no"
)

// The values of Variable.Format.
const (
	dateFormat    = "yyyy-mm-dd"
	timeFormat    = "yyyy-mm-dd hh:mm:ss"
	minutesFormat = "m:ss"
	hoursFormat   = "h:mm:ss"
)

// A Variable is a column that takes part in the clustering. A cell's value is its number or, if there are levels,
// its index among them. Unless the variable has Indicators or a Sphere, its one coordinate is
// (transform(value) - Center) / Spread.
type Variable struct {
	Name      string   `json:"name"`
	Kind      Kind     `json:"kind"`
	Levels    []string `json:"levels,omitempty"`    // The categories, unless the kind is Numeric.
	Transform string   `json:"transform,omitempty"` // "log" or "log1p".
	Mean      float64  `json:"mean"`                // Of the observed cells, after the transform.
	Center    float64  `json:"center"`
	Spread    float64  `json:"spread"`
	Weight    float64  `json:"weight"`

	Role          Role      `json:"role,omitempty"`           // Empty unless it was inferred or is in Options.Roles.
	MissingCodes  []float64 `json:"missing_codes,omitempty"`  // Values that are read as missing.
	MissingLabels []string  `json:"missing_labels,omitempty"` // Text that is read as missing.
	DateOrder     string    `json:"date_order,omitempty"`     // "dmy", "mdy" or "ymd", if it matters.
	Format        string    `json:"format,omitempty"`         // How a date or duration is shown.
	Sphere        *Sphere   `json:"sphere,omitempty"`
	Skip          *Skip     `json:"skip,omitempty"`

	// Indicators gives the index of each level's indicator coordinate, which is 1 / Spread in the rows of that level
	// and otherwise 0. Of two indicators only the second is a coordinate. A category with a Skip has two more entries:
	// for unseen levels, and for cells that do not apply.
	Indicators      []int     `json:"indicators,omitempty"`
	Shares          []float64 `json:"shares,omitempty"`            // The share of rows of each indicator.
	HasPooledLevels bool      `json:"has_pooled_levels,omitempty"` // The last indicator stands for all rare levels.
}

// FormatValue returns a value, as [Prepared.Values] gives it or a mean of such, in the user's notation.
func (v *Variable) FormatValue(value float64) string {
	switch {
	case math.IsNaN(value):
		return ""
	case v.Levels != nil:
		return v.Levels[min(max(int(math.Round(value)), 0), len(v.Levels)-1)]
	case v.Role == RoleDate:
		return dates.Format(value, v.Format == timeFormat)
	case v.Role == RoleDuration:
		return formatDuration(value, v.Format == hoursFormat)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 12, 64), 64)
	return formatNumber(rounded)
}

// newVariable sets a column's kind and levels from the options and its cells, without inferring a role.
func newVariable(c *Column, r request, isText bool) (Variable, error) {
	v := Variable{Name: c.Name, Kind: Numeric, Spread: 1, Weight: 1}
	if r.hasWeight {
		v.Weight = r.weight
	}
	switch {
	case r.isOrdinal && len(r.levels) > 0:
		v.Kind, v.Levels = Ordinal, r.levels
	case r.isOrdinal && isText:
		return v, newUnknownOrderError(c)
	case r.isOrdinal:
		v.Kind, v.Levels = Ordinal, c.listNumericLevels()
		return v, c.checkNumbers()
	case (isText || r.isCategorical) && c.isYesNo():
		v.Kind, v.Levels = YesNo, []string{"no", "yes"}
	case isText || r.isCategorical:
		v.Kind = Categorical
	case r.isLog && r.isLog1p:
		return v, fmt.Errorf("column %s is in both Options.Log and Options.Log1p", text.Quote(c.Name))
	case r.isLog:
		v.Transform = "log"
	case r.isLog1p:
		v.Transform = "log1p"
	}
	return v, nil
}

func newUnknownOrderError(c *Column) error {
	return fmt.Errorf("column %s is text, so its order must be given: Options.Ordinal='%s=low<middle<high' with its "+
		"levels %s", text.Quote(c.Name), text.Printable(c.Name), text.List(c.listLevels()))
}

func (c *Column) listNumericLevels() []string {
	var levels []string
	for _, v := range slices.Compact(sortObserved(c.Numbers)) {
		levels = append(levels, formatNumber(v))
	}
	return levels
}

// fitScaling sets Mean, Center and Spread from the transformed values of the fitted rows, which it overwrites. It
// returns the variance of the scaled values before weighting, and whether robust scaling had to use the standard
// deviation.
func (v *Variable) fitScaling(values []float64, scale, metric string) (variance float64, isFallback bool) {
	if v.Kind == Categorical || v.Kind == YesNo && metric == Gower {
		return 0, false
	}
	s := summarise(values)
	v.Mean = s.mean
	switch {
	case v.Sphere != nil:
	case scale == Standard:
		v.Center, v.Spread = s.mean, s.sd
	case scale == Range:
		v.Center, v.Spread = s.low, s.high-s.low
	case scale == Robust:
		v.Center, v.Spread = computeMedianAndIQR(values, s.mean)
		isFallback = v.Spread == 0 && s.sd > 0
		if isFallback {
			v.Spread = s.sd
		}
	}
	v.Spread = cmp.Or(v.Spread, 1)
	if v.Sphere == nil {
		variance = (s.sd / v.Spread) * (s.sd / v.Spread)
	}
	switch metric { // The weight multiplies the column's term in the distance.
	case Euclidean:
		v.Spread /= math.Sqrt(v.Weight)
	case Manhattan:
		v.Spread /= v.Weight
	}
	return variance, isFallback
}
