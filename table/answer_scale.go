package table

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/clustwise/clustwise/internal/platform/text"
)

// unipolarScales lists answers in ascending order; | separates synonyms.
var unipolarScales = []string{
	"never<almost never|very rarely<rarely|seldom<occasionally|once in a while<sometimes<about half the time<" +
		"often|frequently|regularly<very often|very frequently<usually|most of the time|mostly<" +
		"almost always<always|all the time",
	"never<rarely|less often<less than once a year<yearly|annually|once a year<twice a year<" +
		"a few times a year|several times a year<quarterly|every 3 months<less than once a month<" +
		"monthly|once a month<fortnightly|twice a month<a few times a month|several times a month<" +
		"less than once a week<weekly|once a week<twice a week<a few times a week|several times a week<" +
		"daily|every day|once a day<twice a day<several times a day",
	"never<once<twice<three times<four times<five times<more than five times",
	"terrible|awful<very poor|very bad<poor|bad<below average<fair<average|ok|okay|neutral|acceptable|satisfactory<" +
		"above average<good<very good<great<excellent<outstanding",
	"none<very low|vlow<low<medium low<medium|med|mid|middle|moderate|normal|average<medium high<high<" +
		"very high|vhigh<critical|extreme",
	"none|absent|normal<minimal<mild|slight<moderate<severe<very severe|profound",
	"not at all|none<very little<a little|slightly<somewhat|some<moderately|a moderate amount<quite a bit<" +
		"a lot|very|very much<extremely|a great deal|completely",
	"much worse<worse<somewhat worse|slightly worse<same|the same|about the same|no change<" +
		"somewhat better|slightly better<better<much better",
	"definitely not<probably not<maybe|possibly|might or might not<probably|probably yes<definitely|definitely yes",
	"xxs<xs<s<m<l<xl<xxl|2xl<xxxl|3xl",
	"tiny<very small|extra small<small<medium|med<large|big<very large|extra large<huge",
	"beginner|novice<intermediate<advanced<expert",
	"bronze<silver<gold<platinum<diamond",
	"none|no formal education<primary|primary school|elementary<some high school|less than high school<" +
		"secondary|secondary school|high school<some college|some college or associate<associate<" +
		"tertiary|college|bachelor|bachelors|bachelor's<graduate<master|masters|master's|postgraduate|post graduate<" +
		"doctorate|phd|doctoral",
	"zero|none<one<two<three<four<five<six<seven<eight<nine<ten<eleven<twelve",
}

// translatedScales lists, like unipolarScales, the scales of frequency, agreement, satisfaction, quality and level in
// German, French, Spanish, Portuguese, Italian and Dutch.
//
//nolint:misspell // The words are not English.
var translatedScales = []string{
	"nie|niemals<fast nie|sehr selten<selten<gelegentlich<manchmal<oft|häufig<sehr oft|sehr häufig<meistens<" +
		"fast immer<immer",
	"stimme überhaupt nicht zu|stimme gar nicht zu|trifft überhaupt nicht zu|trifft gar nicht zu<" +
		"stimme nicht zu|trifft nicht zu<stimme eher nicht zu|trifft eher nicht zu<" +
		"neutral|teils/teils|teils teils|weder noch|unentschieden<stimme eher zu|trifft eher zu<stimme zu|trifft zu<" +
		"stimme voll zu|stimme voll und ganz zu|stimme völlig zu|trifft voll zu|trifft voll und ganz zu",
	"sehr unzufrieden<unzufrieden<eher unzufrieden<neutral|teils/teils|teils teils|weder noch<eher zufrieden<" +
		"zufrieden<sehr zufrieden",
	"sehr schlecht|ungenügend<schlecht|mangelhaft<ausreichend<mittel|mittelmäßig|befriedigend<gut<sehr gut<" +
		"ausgezeichnet",
	"sehr niedrig|sehr gering<niedrig|gering|klein<mittel<hoch|groß<sehr hoch",

	"jamais<presque jamais<rarement<parfois|de temps en temps<souvent<très souvent<presque toujours<toujours",
	"pas du tout d'accord|tout à fait en désaccord<pas d'accord|en désaccord<plutôt pas d'accord|plutôt en désaccord<" +
		"neutre|ni d'accord ni pas d'accord|ni d'accord ni en désaccord<plutôt d'accord<d'accord<tout à fait d'accord",
	"très insatisfait|pas du tout satisfait<insatisfait|pas satisfait<plutôt insatisfait|peu satisfait<neutre<" +
		"plutôt satisfait|assez satisfait<satisfait<très satisfait",
	"très mauvais<mauvais<passable<moyen<bon|bien<très bon|très bien<excellent",
	"très faible<faible|bas|petit<moyen<élevé|fort|grand<très élevé",

	"nunca<casi nunca<rara vez|raramente|pocas veces<a veces|algunas veces|ocasionalmente<" +
		"a menudo|frecuentemente|con frecuencia<casi siempre<siempre",
	"totalmente en desacuerdo|muy en desacuerdo<en desacuerdo<algo en desacuerdo<" +
		"neutral|neutro|indiferente|ni de acuerdo ni en desacuerdo<algo de acuerdo<de acuerdo<muy de acuerdo<" +
		"totalmente de acuerdo",
	"muy insatisfecho|nada satisfecho<insatisfecho<poco satisfecho<neutral|neutro|ni satisfecho ni insatisfecho<" +
		"satisfecho<muy satisfecho",
	"muy malo|muy mala<malo|mala<regular<bueno|buena<muy bueno|muy buena<excelente",
	"muy bajo|muy baja<bajo|baja<medio|media<alto|alta<muy alto|muy alta",

	"nunca<quase nunca<raramente<às vezes|algumas vezes|ocasionalmente<frequentemente|muitas vezes<quase sempre<sempre",
	"discordo totalmente<discordo<discordo parcialmente<neutro|indiferente|não concordo nem discordo|" +
		"nem concordo nem discordo<concordo parcialmente<concordo<concordo totalmente",
	"muito insatisfeito<insatisfeito<pouco satisfeito<neutro|indiferente<satisfeito<muito satisfeito",
	"péssimo|muito ruim|muito mau<ruim|mau<regular|razoável<bom<muito bom<ótimo<excelente",
	"muito baixo|muito baixa<baixo|baixa<médio|média<alto|alta<muito alto|muito alta",

	"mai<quasi mai<raramente<a volte|qualche volta|talvolta<spesso<molto spesso<quasi sempre<sempre",
	"per niente d'accordo|fortemente in disaccordo|completamente in disaccordo<in disaccordo<poco d'accordo<" +
		"neutrale|neutro|né d'accordo né in disaccordo<abbastanza d'accordo<d'accordo<molto d'accordo<" +
		"completamente d'accordo|fortemente d'accordo",
	"molto insoddisfatto|per niente soddisfatto<insoddisfatto<poco soddisfatto<neutrale|neutro<" +
		"abbastanza soddisfatto<soddisfatto<molto soddisfatto",
	"pessimo<scarso|insufficiente<sufficiente<discreto<buono<molto buono<ottimo<eccellente",
	"molto basso|molto bassa<basso|bassa<medio|media<alto|alta<molto alto|molto alta",

	"nooit<bijna nooit<zelden<soms|af en toe<regelmatig<vaak<meestal<bijna altijd<altijd",
	"helemaal oneens|helemaal mee oneens|zeer oneens<oneens|mee oneens<neutraal<eens|mee eens<" +
		"helemaal eens|helemaal mee eens|zeer eens",
	"zeer ontevreden<ontevreden<neutraal<tevreden<zeer tevreden",
	"zeer slecht<slecht<matig<voldoende|redelijk<goed<zeer goed<uitstekend",
	"zeer laag<laag<gemiddeld|midden<hoog<zeer hoog",
}

// bipolarScales lists the negative and the positive pole of answers that take an adverb.
var bipolarScales = [][2]string{
	{"disagree", "agree"}, {"dissatisfied", "satisfied"}, {"unsatisfied", "satisfied"}, {"unlikely", "likely"},
	{"unimportant", "important"}, {"unhappy", "happy"}, {"difficult", "easy"}, {"negative", "positive"},
	{"uncomfortable", "comfortable"}, {"uninterested", "interested"}, {"oppose", "support"}, {"dislike", "like"},
	{"useless", "useful"}, {"unfamiliar", "familiar"}, {"unconcerned", "concerned"}, {"ineffective", "effective"},
	{"unhelpful", "helpful"}, {"inaccurate", "accurate"}, {"untrue", "true"}, {"unconfident", "confident"},
}

// adverbsByIntensity lists the adverbs of bipolar answers in ascending order; the empty one is the bare answer.
const adverbsByIntensity = "slightly|a little<somewhat|tend to|rather|mildly<moderately|fairly<mostly|quite<<" +
	"very|strongly|highly<extremely|completely|totally"

// getAnswerScales returns, for each scale, the rank of each normalised answer.
var getAnswerScales = sync.OnceValue(func() (scales []map[string]float64) {
	parseScale := func(scale string) map[string]float64 {
		ranks := map[string]float64{}
		for rank, synonyms := range strings.Split(scale, "<") {
			for answer := range strings.SplitSeq(synonyms, "|") {
				ranks[normaliseAnswer(answer)] = float64(rank + 1)
			}
		}
		return ranks
	}
	for _, scale := range slices.Concat(unipolarScales, translatedScales) {
		scales = append(scales, parseScale(scale))
	}
	for _, poles := range bipolarScales {
		negative, positive := poles[0], poles[1]
		ranks := map[string]float64{
			"neutral": 0, "neither": 0, "undecided": 0, "neither " + positive + " nor " + negative: 0,
			"neither " + negative + " nor " + positive: 0, "neither " + positive + " or " + negative: 0,
			"not very " + positive: -0.5, "not so " + positive: -0.5, "not too " + positive: -0.5,
			"not " + positive: -5.5, "not at all " + positive: -10, "not " + positive + " at all": -10,
		}
		for adverb, intensity := range parseScale(adverbsByIntensity) {
			for pole, rank := range map[string]float64{negative: -intensity, positive: intensity} {
				ranks[strings.TrimSpace(adverb+" "+pole)], ranks[strings.TrimSpace(pole+" "+adverb)] = rank, rank
			}
		}
		scales = append(scales, ranks)
	}
	return scales
})

// answerNormaliser also removes words that leave a rank unchanged, and endings such as that of "satisfait(e)".
var answerNormaliser = strings.NewReplacer("_", " ", "-", " ", "’", "'", ".", "", "ß", "ss",
	" per ", " a ", " or less", "", " degree", "", "(e)", "", "(a)", "", "o/a", "o")

// normaliseAnswer returns the key of an answer in the scales, which is in lower case and has no accents.
func normaliseAnswer(cell string) string {
	unaccented := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(cell))
	return strings.Join(strings.Fields(answerNormaliser.Replace(unaccented)), " ")
}

// isNonAnswer reports whether a cell declines to give a value on a scale.
func isNonAnswer(cell string) bool {
	switch normaliseAnswer(cell) {
	case "don't know", "dont know", "do not know", "i don't know", "dk", "not sure", "unsure", "no opinion",
		"no answer", "no response", "refused", "declined", "skipped", "prefer not to say", "prefer not to answer",
		"does not apply", "can't say", "not stated",
		"weiss nicht", "keine angabe", "ne sait pas", "je ne sais pas", "sans avis", "sans opinion", "no sabe", "no se",
		"ns/nc", "no aplica", "nao sei", "nao sabe", "nao se aplica", "non so", "non sa", "weet niet", "geen mening":
		return true
	}
	return MissingNumber(cell) && !strings.EqualFold(cell, "none")
}

var negativeWords = text.NewWordSet(`no none never not false nein nie keine non jamais aucun
	nunca ninguno não mai nee nooit`)

// isNegativeAnswer reports whether a cell is an answer such as "No", "Never" or "Do not drive".
func isNegativeAnswer(cell string) bool {
	words := splitName(strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(cell), "do "), "did "))
	return len(words) > 0 && negativeWords[words[0]] && !isNonAnswer(cell)
}
