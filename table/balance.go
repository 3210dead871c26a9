package table

import (
	"context"
	"math"
	"slices"

	"github.com/clustwise/clustwise/internal/numeric/stats"
)

const (
	minBalanceWeight = 0.05

	// In a table of numbers with more variables, one two-valued variable cannot define the clusters.
	maxVariablesForBinaryTest = 50

	reasonUnrelated = "it is unrelated to the other columns"
)

// balanceVariables weights each variable that is not a plain quantity by its association with the others, relative to
// the mean association and at most 1. It removes discrete variables that are unrelated to the others, since at any
// weight their levels would split every cluster. A plain quantity with two values is removed or left unchanged.
func (p *Prepared) balanceVariables(ctx context.Context, requests map[*Column]request) error {
	isBalanced, isBinary := make([]bool, len(p.Variables)), make([]bool, len(p.Variables))
	for j := range p.Variables {
		v := &p.Variables[j]
		if r := requests[p.getColumn(v.Name)]; !r.hasWeight && !r.isOrdinal {
			isBalanced[j] = v.isBalanced()
			isBinary[j] = !isBalanced[j] && len(p.Variables) <= maxVariablesForBinaryTest && isBinaryCoded(p.values[j])
		}
	}
	if len(p.Variables) < 2 || !slices.Contains(isBalanced, true) && !slices.Contains(isBinary, true) {
		return nil
	}
	associations, isExhaustive, err := p.measureAssociations(ctx)
	if err != nil {
		return err
	}
	discountDuplicates(associations, func(j int) bool { return p.Variables[j].Kind != Numeric || isBinary[j] })
	informations, hasInformativeVariable := make([]float64, len(associations)), false
	for j, a := range associations {
		informations[j] = a.information
		hasInformativeVariable = hasInformativeVariable || a.isSignificant || !isBalanced[j] && !isBinary[j]
	}
	if !hasInformativeVariable {
		return nil
	}
	meanInformation := stats.Mean(informations)
	reasons := make([]string, len(p.Variables))
	for j, a := range associations {
		v, weight := &p.Variables[j], 0.0
		if a.isSignificant && meanInformation > 0 {
			weight = min(1, a.information/meanInformation)
		}
		isRemovable := isExhaustive && v.Role != RoleDate && !requests[p.getColumn(v.Name)].isRequired()
		switch {
		case isRemovable && (isBalanced[j] && weight < minBalanceWeight || isBinary[j] && !a.isSignificant):
			reasons[j] = reasonUnrelated
		case isBalanced[j]:
			v.Weight = max(weight, minBalanceWeight)
		}
	}
	p.removeVariables(reasons)
	return nil
}

// isBalanced reports whether the variable gets its weight from [Prepared.balanceVariables].
func (v *Variable) isBalanced() bool { return v.Kind != Numeric || v.Role == RoleDate }

// isBinaryCoded reports whether all values are 0 or 1, or all are 1 or 2.
func isBinaryCoded(values []float64) bool {
	isOther := func(v float64) bool { return v != 0 && v != 1 && v != 2 && !math.IsNaN(v) }
	return !slices.ContainsFunc(values, isOther) && !(slices.Contains(values, 0) && slices.Contains(values, 2))
}
