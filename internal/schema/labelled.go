package schema

import "slices"

// ListLabelledClusterings returns copies of the clusterings of r whose labels are exported: all, or of a search only
// the winners.
func ListLabelledClusterings(r *Result) []Clustering {
	if r.Search == nil {
		return slices.Clone(r.Clusterings)
	}
	var winners []Clustering
	for _, name := range r.Search.Winners() {
		if c := r.Clustering(name); c != nil {
			winners = append(winners, *c)
		}
	}
	return winners
}

// ListMixtures returns those of [ListLabelledClusterings] that have posterior probabilities.
func ListMixtures(r *Result) []Clustering {
	return slices.DeleteFunc(ListLabelledClusterings(r), func(c Clustering) bool {
		return c.Fit == nil || c.Fit.Posterior == nil && c.Fit.Mixture == nil
	})
}
