package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/index"
	"github.com/clustwise/clustwise/internal/platform/text"
)

func describeNoisePolicy(policy string) string {
	if policy == clustwise.Assign {
		return "The noise policy is assign: each noise row joins its nearest cluster before a clustering is scored."
	}
	return "The noise policy is penalise: a score leaves out the noise rows, and is then made worse by their share."
}

// listSearchCaveats says where the indexes' winners should not be trusted, from the evidence in the search.
func listSearchCaveats(s *clustwise.SearchResult) (sentences []string) {
	var groups subjectGroups
	for _, listCaveats := range []func(*clustwise.SearchResult, clustwise.Ranking) []string{
		listRecoveryCaveats, listFlagCaveats, listNoiseCaveats, listEdgeCaveats,
	} {
		for _, ranking := range s.Rankings {
			for _, caveat := range listCaveats(s, ranking) {
				groups.add(ranking.Index.Name, caveat)
			}
		}
	}
	for _, group := range groups {
		sentences = append(sentences, preventBreaks("By "+strings.Join(group.subjects, ", ")+", "+group.text))
	}
	return append(sentences, listDisagreementCaveats(s)...)
}

// findBias completes the sentence "It favours ...", or returns "".
func findBias(indexName string) string {
	for _, x := range index.All() {
		if x.Name == indexName {
			return x.Bias
		}
	}
	return ""
}

// listRecoveryCaveats reports a winner that is far from the best match with the known classes.
func listRecoveryCaveats(s *clustwise.SearchResult, ranking clustwise.Ranking) []string {
	const minShortfall = 0.15
	winner := s.Point(ranking.Overall.Best)
	if winner == nil || winner.ARI == nil {
		return nil
	}
	best := slices.MaxFunc(s.Points, func(a, b clustwise.SearchPoint) int {
		return cmp.Compare(*cmp.Or(a.ARI, new(0.0)), *cmp.Or(b.ARI, new(0.0)))
	})
	if best.ARI == nil || *best.ARI-*winner.ARI < minShortfall {
		return nil
	}
	caveat := fmt.Sprintf(
		"the winner (%s, K = %d) has an ARI of only %.2f with the known classes, where %s reaches %.2f.",
		winner.Method, winner.K, *winner.ARI, best.Method, *best.ARI)
	if bias := findBias(ranking.Index.Name); bias != "" {
		caveat += " This index favours " + bias + "."
	}
	return []string{caveat}
}

func listFlagCaveats(s *clustwise.SearchResult, ranking clustwise.Ranking) []string {
	top := s.Point(cmp.Or(ranking.Overall.Unfiltered, ranking.Overall.Best))
	if top == nil || len(top.Flags) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the very best score goes to a %s clustering from %s: %s. "+
		"That makes the clusters look tight and far apart without showing any structure.",
		top.Flags[0], top.Method, top.Flags[0].Meaning())}
}

func listNoiseCaveats(s *clustwise.SearchResult, ranking clustwise.Ranking) []string {
	winner := s.Point(ranking.Overall.Best)
	switch {
	case winner == nil || ranking.Overall.Assigned == "":
		return nil
	case winner.Noise == 0:
		return []string{"another clustering would win if noise rows joined their nearest cluster."}
	}
	return []string{fmt.Sprintf("the winner calls %.2g%% of the rows noise, and loses once they join their "+
		"nearest cluster. Leaving out the hard rows gains more than the penalty takes back.", 100*winner.Noise)}
}

func listEdgeCaveats(s *clustwise.SearchResult, ranking clustwise.Ranking) []string {
	winner := s.Point(ranking.Overall.Best)
	if winner == nil || len(winner.Edges()) == 0 {
		return nil
	}
	var edges []string
	for _, edge := range winner.Edges() {
		edges = append(edges, "the "+edge.Edge+" "+edge.Param)
	}
	return []string{fmt.Sprintf("the winner has %s that %s tried, "+
		"so the grid may have decided it rather than the table.", text.JoinWords(edges, "and"), winner.Method)}
}

// listDisagreementCaveats reports the two indexes whose winners are least alike, if they differ a lot.
func listDisagreementCaveats(s *clustwise.SearchResult) []string {
	const maxARI = 0.5
	if len(s.Agreement) == 0 {
		return nil
	}
	pair := slices.MinFunc(s.Agreement, func(a, b clustwise.Pair) int { return cmp.Compare(a.ARI, b.ARI) })
	if pair.ARI >= maxARI {
		return nil
	}
	caveat := fmt.Sprintf(
		"The winners of %s and %s differ a lot (ARI %.2f), so the choice of index decides the answer.",
		pair.A, pair.B, pair.ARI)
	if biasA, biasB := findBias(pair.A), findBias(pair.B); biasA != "" && biasB != "" && biasA != biasB {
		caveat += fmt.Sprintf(" %s favours %s, and %s favours %s.", pair.A, biasA, pair.B, biasB)
	}
	return []string{caveat}
}
