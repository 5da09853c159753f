package feature

import (
	"strings"

	"github.com/stagecraft/stagecraft/feature/internal/text"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Params of [StopWordsRemover].
var (
	StopWords     = params.New("stopWords", "words to remove", strings.Fields(englishStopWords))
	CaseSensitive = params.New("caseSensitive", "whether a token must match a stop word's case", false)
	Locale        = params.New("locale", `locale for lower-casing; as in Spark, only "tr", "az" and "lt", with no country, have rules of their own`, "en_US")
)

// StopWordsRemover drops the tokens that are stop words, by default Spark's English ones. Unless
// caseSensitive is set, it compares both in lower case. Other tokens keep their case, and null
// tokens stay.
var StopWordsRemover = stock.Register("StopWordsRemover", pipeline.NewTransformer(bindStopWordsRemover,
	oneOrManyColumns(StopWords, CaseSensitive, Locale)...))

// englishStopWords is Spark's list: the Snowball project's, as PostgreSQL ships it, with NLTK's additions.
const englishStopWords = `
i me my myself we our ours ourselves you your yours yourself yourselves he him his himself she her hers
herself it its itself they them their theirs themselves what which who whom this that these those am is are
was were be been being have has had having do does did doing a an the and but if or because as until while of
at by for with about against between into through during before after above below to from up down in out on
off over under again further then once here there when where why how all any both each few more most other
some such no nor not only own same so than too very s t can will just don should now i'll you'll he'll she'll
we'll they'll i'd you'd he'd she'd we'd they'd i'm you're he's she's it's we're they're i've we've you've
they've isn't aren't wasn't weren't haven't hasn't hadn't don't doesn't didn't won't wouldn't shan't shouldn't
mustn't can't couldn't cannot could here's how's let's ought that's there's what's when's where's who's why's
would`

func bindStopWordsRemover(b *pipeline.Binder) (pipeline.Kernel, error) {
	p := b.Params()
	inputs, outputs, err := columnPairs(p)
	if err != nil {
		return nil, err
	}
	for i, input := range inputs {
		b.Input(input, tokensType)
		b.Output(types.Field{Name: outputs[i], Type: tokensType})
	}
	return text.RemoveStopWords(StopWords.Get(p), CaseSensitive.Get(p), Locale.Get(p)), nil
}
