package study

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/internal/candidates"
	"github.com/clustwise/clustwise/internal/numeric/stats"
	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/partition"
)

// A Search is the experiment of Van Craenendonck and Blockeel (2015): on each data set, every method
// runs over its grid and each index picks the clustering that it scores best.
type Search struct {
	Indexes []Index     `json:"indexes"` // Their values here are raw.
	Winners []Winner    `json:"winners"`
	Points  []GridPoint `json:"points,omitempty"` // Of the data sets with known classes.

	// Contests has two for each index: without the flagged clusterings, then with them.
	Contests []Contest `json:"contests,omitempty"`
	// BestARI is the mean over data sets of the highest ARI anywhere on the grids.
	BestARI *float64 `json:"best_ari,omitempty"`
}

// A Winner is one method's best clustering of one data set by one index.
type Winner struct {
	Dataset     string `json:"dataset"`
	Index       string `json:"index"`
	WithFlagged bool   `json:"with_flagged"` // Lopsided, noisy and fragmented clusterings took part.
	Method      string `json:"method"`
	Overall     bool   `json:"overall"` // It is the index's pick among all methods.

	Clustering string           `json:"clustering"` // Its name in the data set's own result.
	K          int              `json:"k"`
	Score      float64          `json:"score"`
	ARI        *float64         `json:"ari,omitempty"`
	Flags      []partition.Flag `json:"flags,omitempty"`
	// TiedMethods lists, for an overall winner, the other methods whose best score is the same.
	TiedMethods []string `json:"tied_methods,omitempty"`
}

// A GridPoint is one of the distinct clusterings that a method gave for a data set.
type GridPoint struct {
	Dataset    string             `json:"dataset"`
	Method     string             `json:"method"`
	Clustering string             `json:"clustering"`
	Flagged    bool               `json:"flagged,omitempty"`
	Scores     map[string]float64 `json:"scores"`
	ARI        float64            `json:"ari"`
}

// A Contest sums up one index's picks over the data sets.
type Contest struct {
	Index       string             `json:"index"`
	WithFlagged bool               `json:"with_flagged"`
	Datasets    int                `json:"datasets"`           // Those on which it picked one.
	Flagged     int                `json:"flagged"`            // Those on which its pick is flagged.
	Wins        map[string]float64 `json:"wins"`               // By method. Methods that tie share a win.
	MeanARI     *float64           `json:"mean_ari,omitempty"` // Of its picks.
}

// newSearchRecord extracts from the result of [clustwise.Search] what the statistics need.
func (d *datasetJob) newSearchRecord(result *clustwise.Result) *record {
	search, grids := &Search{}, result.Search
	for _, ranking := range grids.Rankings {
		x := ranking.Index
		search.Indexes = append(search.Indexes,
			Index{Name: x.Name, Kind: KindRaw, Title: x.Title, Meaning: x.Meaning, SmallerBetter: !x.Larger})
		for _, withFlagged := range []bool{false, true} {
			search.Winners = append(search.Winners, d.listWinners(grids, ranking, withFlagged)...)
		}
	}
	scored := filter(grids.Points, func(p clustwise.SearchPoint) bool { return p.ARI != nil && p.Unscorable == "" })
	getPartitionKey := func(p clustwise.SearchPoint) [2]string { return [2]string{p.Method, cmp.Or(p.SameAs, p.Name)} }
	for _, equalPoints := range indexing.GroupBy(scored, getPartitionKey) {
		p, scores := equalPoints[0], map[string]float64{}
		for name, score := range p.Scores {
			if score != nil {
				scores[name] = *score
			}
		}
		search.Points = append(search.Points, GridPoint{d.Name, p.Method, p.Name, len(p.Flags) > 0, scores, *p.ARI})
	}
	r := &record{Dataset: d.describeDataset(result), Search: search}
	// A method has failed only if its whole grid has.
	for _, skipped := range indexing.GroupBy(result.Skipped, func(s clustwise.Skipped) string { return s.Method }) {
		if !slices.ContainsFunc(grids.Points, func(p clustwise.SearchPoint) bool {
			return p.Method == skipped[0].Method
		}) {
			r.Failures = append(r.Failures, d.newMethodFailure(skipped[0]))
		}
	}
	return r
}

func (d *datasetJob) listWinners(grids *clustwise.SearchResult, ranking clustwise.Ranking, withFlagged bool) []Winner {
	getPoint := func(w clustwise.Winners) *clustwise.SearchPoint {
		if withFlagged {
			return grids.Point(cmp.Or(w.Unfiltered, w.Best))
		}
		return grids.Point(w.Best)
	}
	overall := getPoint(ranking.Overall)
	var winners []Winner
	for _, w := range ranking.ByMethod {
		p := getPoint(w)
		if overall != nil && overall.Method == w.Method {
			p = overall // The two can differ only in a tie.
		}
		if p != nil {
			score, _ := p.Scores.Get(ranking.Index.Name)
			winners = append(winners, Winner{
				Dataset: d.Name, Index: ranking.Index.Name, WithFlagged: withFlagged, Method: w.Method,
				Overall: p == overall, Clustering: p.Name, K: p.K, Score: score, ARI: p.ARI, Flags: p.Flags,
			})
		}
	}
	return winners
}

// merge appends the search of one data set.
func (s *Search) merge(other *Search) {
	s.Indexes = other.Indexes
	s.Winners = append(s.Winners, other.Winners...)
	s.Points = append(s.Points, other.Points...)
}

func (s *Summary) summariseSearch(search Search) {
	search.Winners, search.Contests = slices.Clone(search.Winners), nil
	s.Search = &search
	s.Methods = listDistinct(search.Winners, func(w Winner) string { return w.Method })
	order := slices.Concat(candidates.ListSearchMethods(), s.Methods)
	slices.SortStableFunc(s.Methods, func(a, b string) int { return slices.Index(order, a) - slices.Index(order, b) })
	for _, x := range search.Indexes {
		search.Contests = append(search.Contests, s.scoreContest(x, false), s.scoreContest(x, true))
	}
	var bestValues []float64
	for _, points := range indexing.GroupBy(search.Points, func(p GridPoint) string { return p.Dataset }) {
		best := slices.MaxFunc(points, func(a, b GridPoint) int { return cmp.Compare(a.ARI, b.ARI) })
		bestValues = append(bestValues, best.ARI)
	}
	if len(bestValues) > 0 {
		search.BestARI = new(stats.Mean(bestValues))
	}
	s.Findings = slices.Concat(
		newFindings("The data sets", s.describeDatasets()),
		newFindings("Which method each index favours", s.describeContests()),
		newFindings("How near the picks come to the known classes", search.describePicks()))
}

// scoreContest sums up the winners of index x over the data sets, and sets their TiedMethods.
func (s *Summary) scoreContest(x Index, withFlagged bool) Contest {
	var entries []*Winner
	for i, w := range s.Search.Winners {
		if w.Index == x.Name && w.WithFlagged == withFlagged {
			entries = append(entries, &s.Search.Winners[i])
		}
	}
	c := Contest{Index: x.Name, WithFlagged: withFlagged}
	var scoreTable []methodScores
	var ariValues []float64
	for _, winners := range indexing.GroupBy(entries, func(w *Winner) string { return w.Dataset }) {
		scores := methodScores{}
		for _, w := range winners {
			scores[w.Method] = w.Score
		}
		scoreTable = append(scoreTable, scores)
		for _, w := range filter(winners, func(w *Winner) bool { return w.Overall }) {
			w.TiedMethods = filter(findBest(s.Methods, scores, x.SmallerBetter), func(m string) bool {
				return m != w.Method
			})
			if len(w.Flags) > 0 {
				c.Flagged++
			}
			if w.ARI != nil {
				ariValues = append(ariValues, *w.ARI)
			}
		}
	}
	c.Datasets, c.Wins = len(scoreTable), countWins(s.Methods, scoreTable, x.SmallerBetter)
	if len(ariValues) > 0 {
		c.MeanARI = new(stats.Mean(ariValues))
	}
	return c
}

func (s *Summary) describeContests() (sentences []string) {
	formatLeaders := func(c Contest) string {
		best := findBest(s.Methods, c.Wins, false)
		return fmt.Sprintf("%s (%.3g of %d)", text.JoinWords(best, "and"), c.Wins[best[0]], c.Datasets)
	}
	for pair := range slices.Chunk(s.Search.Contests, 2) {
		switch unflagged, all := pair[0], pair[1]; {
		case all.Datasets == 0:
			sentences = append(sentences, all.Index+" has no value for any clustering.")
		case unflagged.Datasets == 0:
			sentences = append(sentences, all.Index+" has only flagged clusterings to pick from.")
		default:
			sentences = append(sentences, fmt.Sprintf("Among all clusterings, %s picks a flagged one on %d of %s, "+
				"and the most wins go to %s. Without the flagged ones they go to %s.",
				all.Index, all.Flagged, text.Count(all.Datasets, "data set"), formatLeaders(all),
				formatLeaders(unflagged)))
		}
	}
	return sentences
}

func (s *Search) describePicks() (sentences []string) {
	for pair := range slices.Chunk(s.Contests, 2) {
		if unflagged, all := pair[0], pair[1]; unflagged.MeanARI != nil && all.MeanARI != nil {
			sentences = append(sentences, fmt.Sprintf(
				"The picks of %s have a mean ARI of %.2f, or %.2f if flagged clusterings may win.",
				all.Index, *unflagged.MeanARI, *all.MeanARI))
		}
	}
	if s.BestARI != nil {
		sentences = append(sentences,
			fmt.Sprintf("Choosing the best clustering on the grids in hindsight gives %.2f.", *s.BestARI))
	}
	return sentences
}
