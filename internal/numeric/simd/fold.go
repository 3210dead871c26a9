package simd

import (
	"math"
	"unsafe"

	"github.com/clustwise/clustwise/internal/platform/memory"
)

//go:generate go run -C ../../../tools/simdgen . fold

// A Summary describes the distances d from each of [Lanes] rows to a group of rows with weights w.
type Summary struct {
	Sum   [Lanes]float64 // Σ w·d
	Min   [Lanes]float64
	Max   [Lanes]float64
	Close [Lanes]float64 // Σ w·max(0, radius-d)
}

const summaryValues = 4 * Lanes

// NewSummaries returns n summaries that start on a cache line.
func NewSummaries(n int) []Summary { return viewAsSummaries(memory.Floats(n * summaryValues)) }

func viewAsSummaries(x []float64) []Summary {
	return unsafe.Slice((*Summary)(unsafe.Pointer(unsafe.SliceData(x))), len(x)/summaryValues)
}

func viewAsFloats(s []Summary) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*summaryValues)
}

// SummarizeGroups summarizes each group of a tile's columns in dst. Column j is tile[j*Lanes:] and has weights[j]. The
// result has the same bits at every level.
func (l Level) SummarizeGroups(dst []Summary, tile []float64, g Groups, weights []float64, radius float64) {
	summarizeGroups(l, viewAsFloats(dst[:g.Len()]), tile[:g.itemCount*Lanes], weights[:g.itemCount], g.items,
		g.ends, radius)
}

// MergeSummaries merges each group of parts into one summary in dst.
func (l Level) MergeSummaries(dst, parts []Summary, g Groups) {
	mergeSummaries(l, viewAsFloats(dst[:g.Len()]), viewAsFloats(parts[:g.itemCount]), g.items, g.ends)
}

// OtherGroupsSummary describes the distances from each of [Lanes] rows to several groups together.
type OtherGroupsSummary struct {
	Sum, Min, Close [Lanes]float64 // As in a [Summary].
	Mean            [Lanes]float64 // The least of the groups' Sum/size.
	Nearest         [Lanes]float64 // The first group that has it, or -1.
}

// SummarizeOthers merges groups into dst. A group is excluded from Mean in the lanes where its Min is +Inf.
func (l Level) SummarizeOthers(dst *OtherGroupsSummary, groups []Summary, sizes []float64) {
	summarizeOthers(l, unsafe.Slice(&dst.Sum[0], 5*Lanes), viewAsFloats(groups), sizes[:len(groups)])
}

func summarizeOthersGo(flatDst, groups, sizes []float64) {
	dst := (*OtherGroupsSummary)(unsafe.Pointer(&flatDst[0]))
	for i := range Lanes {
		dst.Sum[i], dst.Min[i], dst.Close[i], dst.Mean[i], dst.Nearest[i] = 0, math.Inf(1), 0, math.Inf(1), -1
		for k, size := range sizes {
			s := &viewAsSummaries(groups)[k]
			dst.Sum[i] += s.Sum[i]
			dst.Min[i] = min(dst.Min[i], s.Min[i])
			dst.Close[i] += s.Close[i]
			if mean := s.Sum[i] / size; mean < dst.Mean[i] && !math.IsInf(s.Min[i], 1) {
				dst.Mean[i], dst.Nearest[i] = mean, float64(k)
			}
		}
	}
}

func summarizeGroupsGo(dst, tile, weights []float64, items, ends []int32, radius float64) {
	forEachItem(viewAsSummaries(dst), items, ends, func(s *Summary, j int32) {
		for i, d := range tile[j*Lanes:][:Lanes] {
			s.Sum[i] = math.FMA(weights[j], d, s.Sum[i])
			s.Min[i], s.Max[i] = min(s.Min[i], d), max(s.Max[i], d)
			s.Close[i] = math.FMA(weights[j], max(0, radius-d), s.Close[i])
		}
	})
}

func mergeSummariesGo(dst, flatParts []float64, items, ends []int32) {
	parts := viewAsSummaries(flatParts)
	forEachItem(viewAsSummaries(dst), items, ends, func(s *Summary, j int32) {
		for i := range Lanes {
			s.Sum[i] += parts[j].Sum[i]
			s.Min[i], s.Max[i] = min(s.Min[i], parts[j].Min[i]), max(s.Max[i], parts[j].Max[i])
			s.Close[i] += parts[j].Close[i]
		}
	})
}

func forEachItem(dst []Summary, items, ends []int32, add func(s *Summary, item int32)) {
	var start int32
	for c, end := range ends {
		dst[c] = Summary{}
		for i := range Lanes {
			dst[c].Min[i] = math.Inf(1)
		}
		for _, item := range items[start:end] {
			add(&dst[c], item)
		}
		start = end
	}
}
