// Package graph holds the methods that cut a spanning tree or a neighbour graph: Genie, robust single linkage, ToMATo
// and Leiden. They need distances only.
//
// A vertex is a distinct row, weighted by its number of copies, so equal rows always share a cluster. Each structure
// is computed once for a space, and a further K costs one pass over the rows.
package graph

import (
	"context"
	"errors"
	"fmt"

	"github.com/clustwise/clustwise/method"
	"github.com/clustwise/clustwise/space"
)

// sampleRows is the size of the sample that is fitted in place of a large table.
const sampleRows = 10_000

// MaxEdges bounds rows × neighbours, and so the memory of a neighbour graph.
const MaxEdges = 20_000_000

// A FitFunc is the type of [method.Method.Fit].
type FitFunc = func(context.Context, *space.Space, method.Request) (*method.Fit, error)

// SampleIfLarge wraps fit so that it runs on a sample of a large table. Other rows join their nearest sampled row.
func SampleIfLarge(fit FitFunc) FitFunc {
	return func(ctx context.Context, s *space.Space, r method.Request) (*method.Fit, error) {
		if !s.IsLarge() || s.N() <= sampleRows {
			return fit(ctx, s, r)
		}
		sample := s.SampleForK(ctx, r.Seed, sampleRows, max(1, r.K))
		sampleFit, err := fit(ctx, sample.Space, r)
		if err != nil {
			return nil, err
		}
		return method.Extend(ctx, sample, sampleFit)
	}
}

// UsesApproximateNeighbours reports whether s is a large, wide Euclidean table whose rows can all be searched.
func UsesApproximateNeighbours(s *space.Space) bool {
	return s.IsLarge() && s.HasCoordinates() && isSearchableSize(s.N(), s.P())
}

// isSearchableSize reports whether the approximate search suits a table of this size. The limit on rows² × columns
// bounds the time for data without structure, where the search compares most pairs.
func isSearchableSize(rowCount, columnCount int) bool {
	const minColumns, maxRows, maxProducts = 12, 250_000, 4e12
	return rowCount > sampleRows && rowCount <= maxRows && columnCount >= minColumns &&
		float64(rowCount)*float64(rowCount)*float64(columnCount) <= maxProducts
}

// EstimateApproximateMemory is the [method.Method.EstimateMemory] of a method that uses [ApproximateIfLarge], at the
// default neighbour count.
func EstimateApproximateMemory(rowCount, columnCount int) int64 {
	const bytesPerRow = 1500 // The lists, their transpose, and the symmetric graph with its weights.
	if !isSearchableSize(rowCount, columnCount) {
		return 0
	}
	return bytesPerRow * int64(rowCount)
}

// ApproximateIfLarge is [SampleIfLarge] for a fit that needs only the neighbour graph of the distinct rows, with the
// given parameter as its neighbour count. If [UsesApproximateNeighbours], it fits all rows and reports the recall.
func ApproximateIfLarge(fit FitFunc, neighbours method.Param) FitFunc {
	return func(ctx context.Context, s *space.Space, r method.Request) (*method.Fit, error) {
		if !UsesApproximateNeighbours(s) {
			return SampleIfLarge(fit)(ctx, s, r)
		}
		result, err := fit(ctx, s, r)
		vertices := s.Deduplicate(ctx).Space
		if err != nil || !UsesApproximateNeighbours(vertices) {
			return result, err
		}
		g, err := BuildNeighbourGraph(ctx, vertices, r.Params.Int(neighbours))
		if err != nil {
			return nil, err
		}
		result.Approximation = fmt.Sprintf("approximate neighbours, with a recall of %.3f on a sample", g.Recall)
		return result, nil
	}
}

// BuildNeighbourGraph returns the exact or the approximate neighbour graph, within a limit on its size.
func BuildNeighbourGraph(ctx context.Context, s *space.Space, neighbourCount int) (*space.Graph, error) {
	if limit := MaxEdges / s.N(); min(neighbourCount, s.N()-1) > limit {
		return nil, method.Skip("neighbours is %d; with %d rows it can be at most %d", neighbourCount, s.N(), limit)
	}
	if UsesApproximateNeighbours(s) {
		return s.ApproximateNeighbourGraph(ctx, neighbourCount)
	}
	return s.NeighbourGraph(ctx, neighbourCount)
}

// declareShare declares a parameter in (0, 1].
func declareShare(name, defaultValue, help string) method.Param {
	param := method.Float(name, defaultValue, help)
	checkPositive := param.Check
	param.Check = func(value string) error {
		if checkPositive(value) != nil || (method.Params{name: value}).Float(param) > 1 {
			return errors.New("it must be a number above 0 and at most 1")
		}
		return nil
	}
	return param
}
