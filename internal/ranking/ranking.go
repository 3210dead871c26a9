// Package ranking orders the clusterings of one table under each aim, and picks the best.
package ranking

import (
	"context"
	"slices"

	"github.com/clustwise/clustwise/index"
	"github.com/clustwise/clustwise/internal/calibrate"
	"github.com/clustwise/clustwise/partition"
)

// Input holds the clusterings of one table.
type Input struct {
	Clusterings []Clustering // At least one.
	Ks          []int        // The numbers of clusters that were tried.
	Indexes     []index.Info
	Pools       []calibrate.Pool
	Seed        uint64

	// IsShortlist says that the clusterings were chosen to differ, so that their agreement is no evidence for a K.
	IsShortlist bool
}

// A Clustering is one of those to rank.
type Clustering struct {
	Name     string
	Method   string              // Empty if it is not known.
	ChoosesK bool                // Its method chooses K.
	Labels   partition.Partition // Of the fitted rows.
	Evidence *Evidence           // Nil if the ranker could not judge it.
	calibrate.Profile
}

// A Result holds each aim's ranking and pick. It refers to clusterings by name.
type Result struct {
	Aim        string          `json:"aim"`   // The aim that the user chose.
	Picks      map[string]Pick `json:"picks"` // By aim.
	Aims       []Aim           `json:"aims"`
	Criteria   []index.Info    `json:"criteria"`   // What an aim can weigh besides the indexes.
	Candidates []Entry         `json:"candidates"` // In the order of the clusterings.
}

// Rank orders the clusterings under each aim.
func Rank(ctx context.Context, in Input, o Options) (Result, error) {
	entries, err := in.buildEntries(ctx, o)
	if err != nil {
		return Result{}, err
	}
	r := Result{
		Aim: o.getAimName(), Aims: o.listAims(), Criteria: ListCriteria(), Candidates: entries, Picks: map[string]Pick{},
	}
	for i := range r.Aims {
		aim := &r.Aims[i]
		if aim.Name != Custom && len(r.ListUnavailable(aim.Weights)) == len(aim.Weights)-1 {
			delete(aim.Weights, support) // It only chooses K, so it must not decide an aim alone.
		}
		aim.Ranking = rankEntries(entries, aim.Weights)
		if pick, found := in.pickBest(entries, *aim); found {
			r.Picks[aim.Name] = pick
		}
	}
	return r, nil
}

// Pick returns the name of the clustering that the chosen aim recommends, or "" if there is none.
func (r *Result) Pick() string { return r.Picks[r.Aim].Name }

// ListPicks returns the names of the aims' picks, in no particular order.
func (r *Result) ListPicks() (names []string) {
	for _, pick := range r.Picks {
		names = append(names, pick.Name)
	}
	return names
}

// GetAim returns the named aim, which must be one of r.Aims.
func (r *Result) GetAim(name string) Aim {
	return r.Aims[slices.IndexFunc(r.Aims, func(aim Aim) bool { return aim.Name == name })]
}

// GetEntry returns the entry of the named clustering, which must have been ranked.
func (r *Result) GetEntry(name string) Entry {
	return r.Candidates[slices.IndexFunc(r.Candidates, func(e Entry) bool { return e.Name == name })]
}

// ListUnavailable names the weighted indexes for which no clustering has a calibrated value.
func (r *Result) ListUnavailable(w Weights) []string {
	return slices.DeleteFunc(w.ListNames(), func(name string) bool {
		return isCriterion(name) || slices.ContainsFunc(r.Candidates, func(e Entry) bool {
			_, defined := e.Values[name]
			return defined
		})
	})
}
