package table

import (
	"slices"
	"strings"
	"unicode"

	"github.com/clustwise/clustwise/internal/platform/text"
)

// Words of column names, in lower case.
var (
	measurementWords = text.NewWordSet(`age year years month months week weeks day days hour hours minute minutes
		seconds time temperature temp dose weight height length width depth size price cost amount income salary
		revenue sales spend score rating grade level count total quantity qty distance speed rate tenure duration x y
		z`)
	// A name with one of these words is an aggregate, whatever else it contains: "phone_calls", "orders per id".
	aggregateWords = text.NewWordSet(`n count counts total sum mean avg average median per by of has is`)
	priceWords     = text.NewWordSet(`price cost fee amount charge fare msrp`)
	entityWords    = text.NewWordSet(`sample order invoice customer cust client account acct member patient
		subject participant respondent student employee case record row line serial ticket receipt transaction policy
		card store item part batch lot specimen sequence seq reference ref tracking document contract user household
		visitor subscriber donor`)
	numberWords     = text.NewWordSet(`number no nr num nbr key index idx code`)
	counterWords    = text.NewWordSet(`counter sequence seq trial replicate rep repetition run plot obs observation`)
	identifierWords = text.NewWordSet(`id uuid guid identifier userid customerid`)
	postcodeWords   = text.NewWordSet(`zip zipcode postcode postalcode postal plz postleitzahl pincode fips`)
	telephoneWords  = text.NewWordSet(`phone telephone tel mobile cellphone fax msisdn phonenumber telefon
		telefono teléfono téléphone telefone`)
	contactWords  = text.NewWordSet(`cell contact whatsapp`)
	codeWords     = text.NewWordSet(`ssn iban isbn ean upc gtin barcode sku imei`)
	categoryWords = text.NewWordSet(`code category type region country ethnicity state province district
		department occupation race religion`)
	dateWords      = text.NewWordSet(`date datum fecha dob birthdate birthday`)
	latitudeWords  = text.NewWordSet(`lat latitude latitud gpslat geolat`)
	longitudeWords = text.NewWordSet(`lon lng long longitude longitud gpslon gpslng gpslong geolon geolng`)
)

// Whole column names, without separators, in the exports of survey tools. The second set has names that other
// tables use too, and counts only beside one of the first.
var (
	surveyToolNames = text.NewWordSet(`responseid collectorid recordeddate distributionchannel userlanguage
		recipientlastname recipientfirstname recipientemail externalreference externaldatareference submitdate
		startlanguage datestamp surveyweight samplingweight`)
	surveyMetadataNames = text.NewWordSet(`startdate enddate starttime completiontime lastmodifiedtime status
		responsetype progress finished durationinseconds ipaddress ipaddr locationlatitude locationlongitude
		locationaccuracy lastpage seed qrecaptchascore`)
)

// A columnName is a column's name as lower-case words.
type columnName []string

// splitName splits at each character that is not a letter, and between a lower-case and an upper-case letter.
// It also splits a last word such as "clientnum".
func splitName(name string) columnName {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	words := strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
	if last := len(words) - 1; last >= 0 {
		return append(words[:last], splitEntityCompound(words[last])...)
	}
	return words
}

// splitEntityCompound splits a word that concatenates an entity word and a suffix such as "number" or "id".
func splitEntityCompound(word string) []string {
	const maxSuffixLength = len("number")
	for i := max(1, len(word)-maxSuffixLength); i < len(word); i++ {
		if entity, suffix := word[:i], word[i:]; (numberWords[suffix] || suffix == "id") && entityWords[entity] {
			return []string{entity, suffix}
		}
	}
	return []string{word}
}

func (n columnName) join() string { return strings.Join(n, "") }

func (n columnName) contains(set text.WordSet) bool {
	return slices.ContainsFunc(n, func(word string) bool { return set[word] })
}

func (n columnName) endsWith(set text.WordSet) bool { return len(n) > 0 && set[n[len(n)-1]] }

// denotes reports whether the name ends with a word of the set, perhaps followed by one such as "number" or "code".
func (n columnName) denotes(set text.WordSet) bool {
	return !n.contains(aggregateWords) && (n.endsWith(set) || n.endsWith(numberWords) && n[:len(n)-1].endsWith(set))
}

// isIdentifier reports whether the name is that of an identifier even if its values repeat.
func (n columnName) isIdentifier() bool {
	if len(n) == 0 || n.contains(aggregateWords) {
		return false
	}
	return n.endsWith(identifierWords) || n[0] == "id" && !n.contains(measurementWords)
}

// isEntityNumber reports whether the name is one such as "invoice" or "invoice number".
func (n columnName) isEntityNumber() bool {
	return n.denotes(entityWords) && (len(n) == 1 || n.endsWith(numberWords))
}

func (n columnName) isPostcode() bool {
	return n.denotes(postcodeWords) || strings.HasSuffix(n.join(), "postalcode") ||
		strings.HasSuffix(n.join(), "postcode")
}

// isSurveyExport reports whether a column's name shows that a survey tool wrote the table.
func (t *Table) isSurveyExport() bool {
	const maxLeadingColumns = 20
	return slices.ContainsFunc(t.Columns[:min(len(t.Columns), maxLeadingColumns)], func(c *Column) bool {
		name := splitName(c.Name).join()
		return surveyToolNames[name] || name == "completiontime" && t.findByName("Start time") != nil
	})
}
