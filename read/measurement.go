package read

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/table"
)

// attachedUnits may follow a number with no space. Other letters there make a code, such as 12A or 3rd.
var attachedUnits = text.NewWordSet(`kg g mg µg μg lb lbs oz km m cm mm µm μm nm ft mi m2 m² m3 m³ ha ml
	mL l ms s sec min h hr hrs yr yrs ° °C °F ℃ kWh kW mAh mV Hz kHz MHz GHz kB KB MB GB TB
	px dB kcal bpm rpm mph km/h m/s mmHg hPa kPa psi ppm cc hp`)

// splitMeasurement splits a cell such as "18611 kg" into its number and its unit. The unit of a bare number is "".
func splitMeasurement(raw string) (number cell, unit string, ok bool) {
	if whole := newCell(raw, Options{}); whole.isNumber() {
		return whole, whole.unit, true
	}
	unitStart := strings.IndexFunc(raw, func(r rune) bool { return unicode.IsLetter(r) || r == '°' || r == '℃' })
	if unitStart <= 0 {
		return number, "", false
	}
	number, unit = newCell(raw[:unitStart], Options{}), raw[unitStart:]
	isWord := len(unit) <= longCellBytes && !strings.ContainsAny(strings.TrimRight(unit, "23"), "0123456789,;:") &&
		strings.Count(unit, " ") <= 1 && !strings.EqualFold(unit, "am") && !strings.EqualFold(unit, "pm")
	hasLeadingZero := len(number.text) > 1 && number.text[0] == '0' && isDigit(number.text[1])
	isUnit := attachedUnits[unit] || raw[unitStart-1] == ' ' && isWord
	return number, unit, number.isNumber() && number.unit == "" && !hasLeadingZero && isUnit
}

// convertMeasurements gives numbers to the text columns whose cells are all numbers with one unit. The text is kept.
func (d *draft) convertMeasurements() error {
	var indexes []int
	var profiles []columnProfile
	for j, c := range d.columns {
		if c.Type != table.UndeclaredCells || isNumericColumn(c) {
			continue
		}
		profile, units := profileMeasurements(c)
		if len(units) > 1 && !slices.ContainsFunc(units, func(unit string) bool { return !attachedUnits[unit] }) {
			d.addNote("Column %s mixes the units %s, so it is text.", text.Quote(c.Name), text.List(units))
		}
		if len(units) != 1 || d.options.keepsText(c.Name) && !d.isTransposed {
			continue
		}
		indexes, profiles = append(indexes, j), append(profiles, profile)
		d.markEvidence.addColumn(&profile)
	}
	missingNumbers := d.options.getMissingNumbers(0)
	for k, j := range indexes {
		c := d.columns[j]
		s := style{decimalMark: d.markEvidence.chooseDecimalMark(&profiles[k]), unit: profiles[k].getUnit()}
		for row, raw := range c.Text {
			if !c.IsWord(row) {
				continue
			}
			number, _, _ := splitMeasurement(raw)
			if s.decimalMark == 0 && number.isAmbiguous() {
				return newAmbiguityError(raw, describeColumn(c.Name, j), number.formattedNumber)
			}
			c.Numbers[row] = s.getValue(number.formattedNumber)
			if slices.Contains(missingNumbers, c.Numbers[row]) {
				c.Numbers[row], c.Text[row] = math.NaN(), ""
			}
		}
	}
	return nil
}

// profileMeasurements returns the distinct units in c, or none if over 5% of its words are not measurements. Those
// few remain text, and preparing the table reports them.
func profileMeasurements(c *table.Column) (profile columnProfile, units []string) {
	bySingular := map[string]string{}
	for row, raw := range c.Text {
		if !c.IsWord(row) {
			continue
		}
		number, unit, ok := splitMeasurement(raw)
		if !ok || unit == "" {
			profile.words++
			if profile.words > 2+profile.numbers/20 {
				return profile, nil
			}
			continue
		}
		profile.addCell(number)
		if len(unit) > 2 { // "ms" is not the plural of "m".
			bySingular[strings.TrimSuffix(unit, "s")] = unit
		} else {
			bySingular[unit] = unit
		}
		if len(bySingular) > 8 {
			return profile, nil
		}
	}
	if 20*profile.words > profile.numbers {
		return profile, nil
	}
	return profile, slices.Sorted(maps.Values(bySingular))
}
