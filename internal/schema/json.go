package schema

import (
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"io"
)

// Format is the version of a stored [Result].
const Format = 1

// WriteJSON stores the result.
func (r *Result) WriteJSON(w io.Writer) error { return json.NewEncoder(w).Encode(r) }

// ReadResult reads a stored result.
func ReadResult(from io.Reader) (*Result, error) {
	var r Result
	singlePass := json.ReportErrorsWithLegacySemantics(false) // Otherwise all input is buffered and validated first.
	err := jsonv2.UnmarshalRead(from, &r, json.DefaultOptionsV1(), singlePass)
	switch {
	case r.Format > Format:
		return nil, fmt.Errorf("the result has format %d and needs a newer clustwise; this one reads up to %d",
			r.Format, Format)
	case err != nil:
		return nil, fmt.Errorf("not a clustwise result: %w", err)
	case r.Format < 1 || len(r.Clusterings) == 0:
		return nil, errors.New("not a clustwise result: it has no format or no clustering")
	}
	for _, c := range r.Clusterings {
		if len(c.Labels) != r.Data.Rows {
			return nil, fmt.Errorf("the result is damaged: %q has %d labels for %d rows",
				c.Name, len(c.Labels), r.Data.Rows)
		}
		if c.Representation < 0 || c.Representation > len(r.Representations) {
			return nil, fmt.Errorf("the result is damaged: %q has representation %d of %d",
				c.Name, c.Representation, len(r.Representations))
		}
	}
	return &r, nil
}
