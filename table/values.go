package table

import (
	"math"
	"slices"

	"github.com/clustwise/clustwise/internal/platform/dates"
	"github.com/clustwise/clustwise/internal/platform/text"
)

// A cellErrorHandler receives the error of an invalid cell. If it returns nil, the cell is read as missing.
type cellErrorHandler func(row int, err error) error

func returnCellError(_ int, err error) error { return err }

// readValues returns the value of each cell, NaN if it is missing; the slice may be the column's own. unseenRows
// lists the rows whose category is none of the levels.
func (v *Variable) readValues(c *Column, onError cellErrorHandler) (values []float64, unseenRows []int, err error) {
	switch {
	case v.Kind != Numeric:
		return v.readLevels(c, onError)
	case v.Role == RoleDate:
		values, err = v.parseCells(c, newDateCellParser(c, v.DateOrder), "is not a date", onError)
	case v.Role == RoleDuration:
		values, err = v.parseCells(c, newDurationCellParser(c), "is not a duration", onError)
	default:
		values, err = v.readNumbers(c, onError)
	}
	return replaceCodes(values, v.MissingCodes), nil, err
}

func (v *Variable) readNumbers(c *Column, onError cellErrorHandler) ([]float64, error) {
	if v.Role == RoleLatitude || v.Role == RoleLongitude {
		return v.parseCells(c, func(i int) (float64, bool) {
			degrees := c.Numbers[i]
			return degrees, math.Abs(degrees) <= getMaxDegrees(v.Role) || slices.Contains(v.MissingCodes, degrees)
		}, "is not a "+string(v.Role)+" in degrees", onError)
	}
	err := c.checkNumbers()
	if err == nil {
		return c.Numbers, nil
	}
	values, cellErr := v.parseCells(c, func(i int) (float64, bool) {
		return c.Numbers[i], !math.IsNaN(c.Numbers[i]) && !math.IsInf(c.Numbers[i], 0)
	}, "is not a finite number", onError)
	if cellErr != nil && v.MissingLabels == nil {
		return nil, err // Its message has the remedies.
	}
	return values, cellErr
}

// A cellParser returns the value of a row's cell, and whether the cell is valid.
type cellParser func(row int) (value float64, ok bool)

func newDateCellParser(c *Column, order string) cellParser {
	parser := newDateParser(order)
	return func(i int) (float64, bool) {
		if number := c.Numbers[i]; !math.IsNaN(number) {
			return parseNumericDate(number)
		}
		days, ok := parser.parse(c.Cell(i))
		if !ok && len(c.Cell(i)) == len("yyyymmdd") {
			return dates.FromCompact(ParseNumber(c.Cell(i)))
		}
		return days, ok
	}
}

func newDurationCellParser(c *Column) cellParser {
	return func(i int) (float64, bool) {
		if number := c.Numbers[i]; !math.IsNaN(number) {
			return number, !math.IsInf(number, 0)
		}
		return parseDuration(c.Cell(i))
	}
}

func (v *Variable) parseCells(
	c *Column, parse cellParser, problem string, onError cellErrorHandler,
) ([]float64, error) {
	values := make([]float64, c.Len())
	for i := range values {
		value, ok := parse(i)
		if !ok {
			value = math.NaN()
			if cell := c.Cell(i); !MissingNumber(cell) && !slices.Contains(v.MissingLabels, cell) {
				if err := onError(i, c.newCellError(i, problem)); err != nil {
					return nil, err
				}
			}
		}
		values[i] = value
	}
	return values, nil
}

// A levelMatch is the outcome of looking up a cell among a variable's levels.
type levelMatch struct {
	value               float64
	isUnseen, isInvalid bool
}

func (v *Variable) readLevels(c *Column, onError cellErrorHandler) (values []float64, unseenRows []int, err error) {
	matchOfText, matchOfNumber := make(map[string]levelMatch, len(v.Levels)), map[float64]levelMatch{}
	indexOfLevel, indexOfKey := make(map[string]int, len(v.Levels)), map[string]int{}
	for index, level := range v.Levels {
		indexOfLevel[level] = index
		if v.Role != "" {
			indexOfKey[normaliseLevel(level)] = index
		}
	}
	values = make([]float64, c.Len())
	for i, number := range c.Numbers {
		var match levelMatch
		var isCached bool
		isPlainNumber := (c.Text == nil || c.Text[i] == "") && !math.IsNaN(number)
		if isPlainNumber {
			match, isCached = matchOfNumber[number]
		} else {
			match, isCached = matchOfText[c.Cell(i)]
		}
		if !isCached {
			match = v.matchLevel(c, i, indexOfLevel, indexOfKey)
			if isPlainNumber {
				matchOfNumber[number] = match
			} else {
				matchOfText[c.Cell(i)] = match
			}
		}
		if match.isInvalid {
			if err := onError(i, c.newCellError(i, "is none of the levels "+text.List(v.Levels))); err != nil {
				return nil, nil, err
			}
		}
		if match.isUnseen {
			unseenRows = append(unseenRows, i)
		}
		values[i] = match.value
	}
	return values, unseenRows, nil
}

// matchLevel looks up row i of c. An unseen category gets the value len(Levels) if it can be compared with the others,
// and is otherwise missing.
func (v *Variable) matchLevel(c *Column, i int, indexOfLevel, indexOfKey map[string]int) levelMatch {
	cell := c.Category(i)
	if v.Role == RoleCheckbox {
		if cell == "" || parseYesNo(cell) == 0 && cell != v.Levels[1] {
			return levelMatch{value: 0}
		}
		return levelMatch{value: 1}
	}
	for _, spelling := range []string{c.Cell(i), formatNumber(c.Numbers[i])} {
		if index, ok := indexOfLevel[spelling]; ok {
			return levelMatch{value: float64(index)}
		}
	}
	if index, ok := indexOfKey[normaliseLevel(cell)]; ok {
		return levelMatch{value: float64(index)}
	}
	switch {
	case cell == "", v.Kind != Categorical && MissingNumber(cell), slices.Contains(v.MissingLabels, cell):
		return levelMatch{value: math.NaN()}
	case v.Kind == YesNo && !math.IsNaN(parseYesNo(cell)):
		return levelMatch{value: parseYesNo(cell)}
	case v.Kind == Categorical && (v.Indicators == nil || v.HasPooledLevels):
		return levelMatch{value: float64(len(v.Levels)), isUnseen: true}
	case v.Kind == Ordinal:
		if index := slices.IndexFunc(v.Levels, func(level string) bool { return Matches(level, cell) }); index >= 0 {
			return levelMatch{value: float64(index)}
		}
	}
	return levelMatch{value: math.NaN(), isUnseen: v.Role != "", isInvalid: v.Role == ""}
}

// transformValues applies the variable's transform to the values of column c.
func (v *Variable) transformValues(c *Column, values []float64, onError cellErrorHandler) ([]float64, error) {
	if v.Transform == "" {
		return values, nil
	}
	log, bound, remedy := math.Log, 0.0, "; Options.Log1p takes log(1+x), which allows zeros"
	if v.Transform == "log1p" {
		log, bound, remedy = math.Log1p, -1, ""
	}
	logs := make([]float64, len(values))
	for i, x := range values {
		if x <= bound {
			if err := onError(i, c.newCellError(i, "has no logarithm"+remedy)); err != nil {
				return nil, err
			}
		}
		logs[i] = log(x)
	}
	return logs, nil
}
