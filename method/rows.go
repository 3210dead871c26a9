package method

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Rows reads a parameter that lists k different rows out of n, counted from 1 as in "3,17,40". It
// returns them counted from 0, or nil if the parameter is not given.
func (p Params) Rows(param Param, n, k int) (rows []int, err error) {
	list := p.Text(param)
	if list == "" {
		return nil, nil
	}
	for item := range strings.SplitSeq(list, ",") {
		row, err := strconv.Atoi(strings.TrimSpace(item))
		if err != nil || row < 1 || row > n || slices.Contains(rows, row-1) {
			return nil, fmt.Errorf("%s must be different rows from 1 to %d, and has %q", param.Name, n, item)
		}
		rows = append(rows, row-1)
	}
	if len(rows) != k {
		return nil, fmt.Errorf("%s has %d rows, but K is %d", param.Name, len(rows), k)
	}
	return rows, nil
}
