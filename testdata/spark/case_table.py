"""The cases. All data is invented."""

# The tables are laid out by hand.
# fmt: off

from __future__ import annotations

import random
from typing import Any

from spec import (
    BOTH,
    INF,
    NAN,
    Case,
    Column,
    Sparse,
    Stage,
    bools,
    column,
    doubles,
    floats,
    ints,
    nested,
    predictor,
    stage,
    strings,
    sweep,
    tokens,
    vectors,
)

SPACES = {"text": strings(
    "Hello World", "  leading", "trailing  ", "a  b   c", "tab\tsep\nline\r\nend", "", " ",
    "vt\x0bff\x0cfs\x1cend", "nb\u00a0sp em\u2003sp wide\u3000sp nel\u0085x ls\u2028x", "ONE")}
UNICODE = {"text": strings(
    "İSTANBUL ILIK ılık", "ΟΔΥΣΣΕΥΣ ΣΟΦΟΣ. Σ ΑΣ1", "東京 タワー 서울 a", "🙂 ok🙂 👍🏽 𐐀𐐁",
    "STRAßE GROẞ", "café cafe\u0301 NAÏVE", "Привет, МИР ٣٤ 42", "ǅ \u212a ﬁn")}
CODE = {"text": strings(
    "parseHTTPResponse2xx", "a,b;;c,,", "price: $12.50, tax $3", "bookkeeper aardvark", "",
    'say "hi there" to \'them\'', "x.y|z a+b", "one\r\ntwo\n\nthree\u00a0four\n")}
WORDS = {"words": tokens(
    "The quick brown fox", "I don't think IT is", "a a a b", "", "solo", "to be or not to be",
    "can't cannot could would won't", "she's he'll we'd ought s t")}
# Term counts 9, 7, 6, 4, 3, 2, 1; document counts 5, 6, 2, 4, 3, 1, 1.
DOCS = {"words": tokens(
    "ant ant ant bee cow cow cow cow", "ant bee bee dog", "ant ant bee eel", "bee dog 猫 猫",
    "ant bee cow cow dog eel", "ant ant bee dog eel Ant", "")}
NEW_DOCS = {"words": tokens(
    "ant bee cow dog eel 猫 Ant", "yak yak yak ant", "", "yak", "bee bee cow cow cow dog", "ANT")}
RECORDS = {
    "d": doubles(1.5, -2, 0, 1e7, 1e-4, 3), "i": ints(1, 2, 0, -4, 5, 1),
    "f": floats(0.1, 2.5, 0, -1.25, 1e10, 3), "b": bools(True, False, True, True, False, False),
    "l": column("bigint", 10, 2**53 + 1, 0, -1, 7, 10), "s": strings("a", "b", "", "東京", "🙂", "a")}
HOLES = {
    "x": doubles(1, None, 4, NAN, 4, 10, -1, 2.5, 1, 7),
    "y": doubles(None, 20, 30, 40, NAN, -1, 60, 75, 80, 80)}
COLOURS = {"c": strings("red", "blue", "red", "green", "blue", "Zinc", "amber", "red", "")}
NEW_COLOURS = {"c": strings("blue", "violet", None, "red", "RED", "", "amber")}
# Components: varied, constant, all zero, mostly negative.
DENSE = {"v": vectors(
    [1, 5, 0, -8], [2.5, 5, 0, -1], [-3, 5, 0, 0], [10, 5, 0, -4.5], [0, 5, 0, 2], [7, 5, 0, -3],
    [4.25, 5, 0, -20])}
SPARSE = {"v": vectors(
    Sparse(4, {0: 2, 3: -1}), Sparse(4, {}), Sparse(4, {1: 4}), [1, 0, 0, 3],
    Sparse(4, {0: 0, 1: -6, 3: 8}), Sparse(4, {0: 5, 1: 1.5}), Sparse(4, {0: 3}))}
PROBES = {"v": vectors(
    [1, 5, 0, -8], [100, 6, 1, 50], [-50, -5, -2, 0.125], Sparse(4, {}), Sparse(4, {1: 5, 2: 3}),
    [0, 0, 0, 0])}
WITH_NAN = {"v": vectors(
    [1, NAN, 2, 4], [NAN, NAN, 2, -1], [3, NAN, NAN, 6], [-7, NAN, 2, 0.5],
    Sparse(4, {1: NAN, 2: 2}), [12, NAN, 2, 3])}
LEVELS = {"v": vectors(
    [-1, 0.5, 3, 7], [0, 1.5, 1, 7], [1, 2.5, 3, 7], Sparse(4, {1: 3.5, 2: 2, 3: 7}),
    [-1, 4.5, 1, 7], [1, 5.5, 9, 7])}
NEW_LEVELS = {"v": vectors(
    [1, 9, 3, 7], [2, 9, 3, 7], Sparse(4, {2: 1, 3: 7}), [0, 0.5, 4, 8], [-1, -1, 9, 7])}
CLOUD = {"v": vectors(
    [2, 0, 3, 14], [4, 1, 0, 6], [6, -2, 1, 9], [1, 5, 2, -3], Sparse(4, {0: 9, 3: 2}),
    [-3, 2, 2.5, 0], [0, 7, -1, 11], Sparse(4, {1: -4, 2: 1}))}
TARGETS = {
    "k": doubles(0, 0, 0, 1, 1, 2, 2, 2, 2, 5), "j": ints(3, 4, 3, 4, 3, 4, 3, 3, 3, 4),
    "label": doubles(1, 0, 1, 0, 0, 1, 1, 1, 0, 1),
    "amount": doubles(1.5, 3, 8, -2, 4, 10, 12.5, 9, 0, 40)}
FIVE = {"x": doubles(0, 1, 2, 1, 0)}


def shoppers(seed: int, rows: int, step: float = 1.0) -> dict[str, Column]:
    """Labelled rows. With step=0.5, visits lands exactly on thresholds learnt with step=1."""
    rng = random.Random(seed)
    lift = {"basic": -1.5, "plus": 1.5, "pro": -0.5, "team": 2.0}
    plan = [list(lift)[i % 4] for i in range(rows)]
    visits = [step * rng.randrange(int(8 / step)) for _ in plan]
    spend = [round(rng.uniform(0, 9), 2) for _ in plan]
    score = [round(lift[p] + 0.5 * v - 0.4 * s + rng.uniform(-1, 1), 3)
             for p, v, s in zip(plan, visits, spend)]
    return {
        "plan": strings(*plan), "region": strings(*(rng.choice("NSW") for _ in plan)),
        "visits": doubles(*visits), "spend": doubles(*spend), "score": doubles(*score),
        "label": doubles(*(s > 0.3 for s in score)),
        "tier": doubles(*((s > -0.8) + (s > 1.2) for s in score))}


TRAIN = shoppers(1, 40)
SCORE = shoppers(2, 14, step=0.5)
UNLABELLED = {name: SCORE[name] for name in ("plan", "region", "visits", "spend")}
REVIEWS = {
    "text": strings(
        "Great kettle boils fast", "The lid broke and it leaks", "Fast delivery and great price",
        "It leaks and the handle broke", "Lovely café style kettle", "Slow noisy and overpriced",
        "great great value 👍", "Not worth the price at all"),
    "label": doubles(1, 0, 1, 0, 1, 0, 1, 0)}
NEW_REVIEWS = {"text": strings(
    "great lid", "It  broke fast", "", "entirely unseen words", "CAFÉ kettle 👍", "leaks leaks")}

NUMERIC = [stage("VectorAssembler", ["visits", "spend"], "features")]
INDEXED = [stage("StringIndexer", "plan", "p"), stage("StringIndexer", "region", "r")]
CATEGORICAL = [*INDEXED, stage("VectorAssembler", ["p", "r", "visits", "spend"], "features")]
SPLIT = [stage("Tokenizer", "text", "words")]


def one_hot(kind: str = "OneHotEncoder") -> list[Stage]:
    return [*INDEXED, stage(kind, ["p", "r"], ["pv", "rv"]),
            stage("VectorAssembler", ["pv", "rv", "visits", "spend"], "features")]


def regex(prefix: str, *patterns: str, gaps: bool, shortest: int = 1) -> list[Stage]:
    return sweep("RegexTokenizer", "text", prefix, pattern=list(patterns), gaps=[gaps],
                 toLowercase=[False], minTokenLength=[shortest])


TEXT = [
    Case("tokenizer-whitespace", "Each ASCII space splits; only trailing empty tokens go.",
         SPLIT, SPACES, keep_crc=True),
    Case("tokenizer-unicode", "Lower-casing is Java's: dotted İ and final sigma are special.",
         SPLIT, UNICODE),
    Case("regextokenizer-whitespace", "The default pattern, with empty tokens dropped and kept.",
         [stage("RegexTokenizer", "text", "default"),
          *sweep("RegexTokenizer", "text", "t", minTokenLength=[0, 3], toLowercase=BOTH)], SPACES),
    Case("regextokenizer-unicode", "\\w and \\d are ASCII, and length counts UTF-16 units.",
         [*sweep("RegexTokenizer", "text", "gap", pattern=[r"\W+", r"\s+"], minTokenLength=[2]),
          *regex("match", r"\w+", r"\d+", r"\p{L}+", r".", gaps=False)], UNICODE),
    Case("regextokenizer-matching", "With gaps=false whole matches are tokens, after lower-casing.",
         sweep("RegexTokenizer", "text", "t", gaps=[False], toLowercase=BOTH,
               pattern=[r"[A-Z][a-z]+", r"(\d+)\.(\d+)|\w+", r"(?i)\b[a-c]\w*?k"]), CODE),
    Case("regextokenizer-empty-matches", "Patterns that can match the empty string.",
         [*regex("gap", "", r"[,;]", r",*", gaps=True, shortest=0),
          *regex("match", r"[a-z]*", gaps=False, shortest=0)], CODE),
    Case("regextokenizer-java-lookaround", "Lookahead and lookbehind, which RE2 lacks.",
         [*regex("gap", r"(?<=[a-z])(?=[A-Z])", r"(?=[,;])", gaps=True),
          *regex("match", r"(?<=\$)\d+(?!\d*\.)", r"(?<![a-z])[a-z]", gaps=False)], CODE),
    Case("regextokenizer-java-backtracking", "Backreferences, possessive and atomic groups.",
         regex("t", r"(\w)\1", r"""(?<q>["']).*?\k<q>""", r"[a-z]++r|\d++", r"(?>boo|book)ke+|a+",
               gaps=False), CODE),
    Case("regextokenizer-java-classes", "Java's class syntax: intersections, scripts, \\h, (?U).",
         [*regex("match", r"[a-z&&[^aeiou]]+", r"\p{Alpha}+", r"\p{IsHan}+|\p{InGreek}+",
                 r"(?U)\w+", r"\p{javaUpperCase}+", r"\w+$", gaps=False),
          *regex("gap", r"\h+", r"\R", r"\Q|\E|\p{Punct}", gaps=True)],
         {"text": strings(*UNICODE["text"].values, *CODE["text"].values)}),
    Case("stopwords-english", "The built-in English list, with and without case sensitivity.",
         sweep("StopWordsRemover", "words", "t", caseSensitive=BOTH), WORDS),
    Case("stopwords-locale", "The locale decides how I and İ are lower-cased.",
         sweep("StopWordsRemover", "words", "t", locale=["en_US", "tr"],
               stopWords=[["ılık", "İçin", "σοφος", "の"]]),
         {"words": tokens("ILIK ılık ilik", "için İÇİN IÇIN", "ΣΟΦΟΣ σοφοσ", "猫 の 手", "the")}),
    Case("stopwords-multi", "Two columns at once; empty and null tokens survive.",
         [stage("StopWordsRemover", ["a", "b"], ["a2", "b2"], stopWords=["x", "The"])],
         {"a": column("array<string>", ["x", None, "y"], ["", "the"], [], ["X"], ["x ", "z"]),
          "b": tokens("the end", "x x", "THE y", "", "z")}),
    Case("ngram", "Rows shorter than n give nothing; empty tokens are joined like any other.",
         [*SPLIT, stage("NGram", "words", "default"), *sweep("NGram", "words", "n", n=[1, 3, 5])],
         SPACES),
    Case("hashingtf-sizes", "Default, power-of-two and odd sizes, as counts and as flags.",
         [stage("HashingTF", "words", "default"),
          *sweep("HashingTF", "words", "h", numFeatures=[1, 8, 1000], binary=BOTH)], WORDS),
    Case("hashingtf-bytes", "Murmur3 over UTF-8 with every tail length, high bytes and null.",
         [stage("HashingTF", "words", "h")],
         {"words": column("array<string>", [""], ["a", "ab", "abc", "abcd", "abcde"], ["é", "aé"],
                          ["東", "東京", "東京都"], ["🙂", "a🙂"], [None, "null"])}),
    Case("hashingtf-numbers", "Terms that are not strings are hashed by their binary value.",
         [stage("HashingTF", c, c + "_h") for c in "ildfb"],
         {"i": column("array<int>", [1, 1], [0], [-1], [2**31 - 1], []),
          "l": column("array<bigint>", [1, 1], [0], [-1], [2**40], []),
          "d": column("array<double>", [1.0, 1.0], [0.0], [-0.0], [NAN, 0.1], []),
          "f": column("array<float>", [1.0, 1.0], [0.0], [-0.0], [NAN, 0.1], []),
          "b": column("array<boolean>", [True, True], [False], [True, False], [], [])}),
    Case("countvectorizer-vocabulary", "Terms rank by total count; minDF and maxDF prune first.",
         [stage("CountVectorizer", "words", "default"),
          *sweep("CountVectorizer", "words", "min", minDF=[3, 0.5]),
          *sweep("CountVectorizer", "words", "max", maxDF=[4, 0.75, 1], vocabSize=[3])],
         NEW_DOCS, DOCS),
    Case("countvectorizer-mintf", "A fractional minTF counts unknown tokens in the row's length.",
         sweep("CountVectorizer", "words", "c", minTF=[2, 0.25, 0.3], binary=BOTH), NEW_DOCS, DOCS),
    Case("idf", "Only positive values count as occurrences; minDocFreq zeroes rare terms.",
         sweep("IDF", "v", "w", minDocFreq=[0, 3]), PROBES, SPARSE),
    Case("featurehasher-types", "Numbers hash by column name; strings and booleans by name=value.",
         [stage("FeatureHasher", list(RECORDS), "default"),
          *sweep("FeatureHasher", list(RECORDS), "h", numFeatures=[4, 101])], RECORDS),
    Case("featurehasher-categorical", "Categorical numbers are printed as Java prints their type.",
         [stage("FeatureHasher", list("difl"), "h", categoricalCols=list("difl"))], RECORDS),
    Case("featurehasher-nulls", "Nulls are left out and NaN is kept.",
         [stage("FeatureHasher", ["x", "s", "b"], "h", numFeatures=64)],
         {"x": doubles(None, NAN, 0, 2, None), "s": strings("a", None, "", "null", None),
          "b": bools(True, False, None, True, None)}),
]

SCALARS = [
    Case("binarizer-scalars", "Strictly above the threshold is 1; null and NaN are 0.",
         [stage("Binarizer", "x", "default"), *sweep("Binarizer", "x", "b", threshold=[4, -1])],
         HOLES),
    Case("binarizer-vectors", "A negative threshold turns implicit zeros into ones.",
         sweep("Binarizer", "v", "b", threshold=[0, 2, -1.5]), SPARSE),
    Case("binarizer-multi", "Per-column and shared thresholds over a double and a vector.",
         [stage("Binarizer", ["d", "v"], ["d1", "v1"], thresholds=[1.5, 0.125]),
          stage("Binarizer", ["d", "v"], ["d2", "v2"], threshold=2)],
         {"d": RECORDS["d"], **PROBES}),
    Case("bucketizer-edges", "Buckets are closed on the left, the last on both sides; -0.0 < 0.0.",
         [stage("Bucketizer", "x", "open", splits=[-INF, -1, 0, 2.5, INF]),
          stage("Bucketizer", "i", "closed", splits=[0, 2, 5]),
          stage("Bucketizer", "f", "widened", splits=[0, 0.1, 0.7, 1])],
         {"x": doubles(-INF, -1, -0.0, 0, 2.4999, 2.5, INF, None),
          "i": ints(0, 1, 2, 3, 5, 4, None, 0), "f": floats(0, 0.1, 0.7, 1, 0.5, 0.8, 0.05, None)}),
    Case("bucketizer-keep", "NaN gets an extra bucket while null stays null.",
         [stage("Bucketizer", "x", "b", splits=[-1, 2, 4, 10], handleInvalid="keep")], HOLES),
    Case("bucketizer-multi-skip", "A null or NaN in either column drops the row.",
         [stage("Bucketizer", ["x", "y"], ["bx", "by"], handleInvalid="skip",
                splitsArray=[[-INF, 2, 5, INF], [-5, 50, 78, 80]])], HOLES),
    Case("quantilediscretizer-buckets", "Exact quantiles of double and int columns.",
         [*sweep("QuantileDiscretizer", "spend", "q", numBuckets=[2, 3, 5, 10], relativeError=[0]),
          stage("QuantileDiscretizer", "n", "qn", numBuckets=7, relativeError=0)],
         {"spend": TRAIN["spend"], "n": ints(*range(40, 0, -1))}),
    Case("quantilediscretizer-ties", "Repeated splits collapse, even for a constant column.",
         [stage("QuantileDiscretizer", c, "q" + c, numBuckets=4, relativeError=0) for c in "tkz"],
         {"t": doubles(0, 1, 1.5, 2, 9, 99), "k": doubles(2, 3, 4, 3, -9, 3),
          "z": doubles(-1, -0.0, 0, 0.5, 1, 2)},
         {"t": doubles(1, 1, 1, 1, 1, 2, 2, 9), "k": doubles(*[3] * 8),
          "z": doubles(-1, -0.0, -0.0, -0.0, 0, 0, 0, 1)}),
    Case("quantilediscretizer-keep", "Fitting ignores null and NaN; NaN gets an extra bucket.",
         [stage("QuantileDiscretizer", ["x", "y"], ["qx", "qy"], numBuckets=3, relativeError=0,
                handleInvalid="keep")], HOLES),
    Case("quantilediscretizer-skip", "One column and the default two buckets, dropping gaps.",
         [stage("QuantileDiscretizer", "y", "q", relativeError=0, handleInvalid="skip")], HOLES),
    Case("quantilediscretizer-multi-skip", "Each column has its own count and its own valid rows.",
         [stage("QuantileDiscretizer", ["x", "y"], ["qx", "qy"], numBucketsArray=[2, 4],
                relativeError=0, handleInvalid="skip")], HOLES),
    Case("imputer-strategies", "The median is a data value and a tied mode is the smallest.",
         [stage("Imputer", ["x", "y"], ["x_" + s, "y_" + s], strategy=s, relativeError=0)
          for s in ("mean", "median", "mode")], HOLES),
    Case("imputer-missing-value", "With another missingValue, null is still filled and NaN is not.",
         sweep("Imputer", "x", "m", missingValue=[-1], strategy=["median", "mode", "mean"],
               relativeError=[0]), HOLES),
    Case("imputer-types", "The output keeps the input's type, so an integer mean is truncated.",
         [stage("Imputer", list("ilf"), ["i2", "l2", "f2"])],
         {"i": ints(1, 2, None, 4, 4), "l": column("bigint", -1, -2, -4, None, -4),
          "f": floats(0.1, NAN, 0.2, 0.7, None)}, rtol=1e-7,
         fit_differs="Our fit gives doubles for integers, so that the mean keeps its fraction."),
    Case("imputer-in-place", "The output column may be the input column.",
         [stage("Imputer", ["x", "y"], ["x", "y"])], HOLES),
]

ORDERS = ["frequencyDesc", "frequencyAsc", "alphabetDesc", "alphabetAsc"]
CATEGORIES = [
    Case("stringindexer-orders", "All four orders; frequency ties are always broken ascending.",
         sweep("StringIndexer", "c", "i", stringOrderType=ORDERS), COLOURS),
    Case("stringindexer-unicode", "Label order where UTF-8 and UTF-16 order disagree.",
         sweep("StringIndexer", "c", "i", stringOrderType=ORDERS),
         {"c": strings("🙂", "～", "é", "e\u0301", "Z", "a", "東", " a", "a ", "\u00a0", "İ")}),
    Case("stringindexer-keep", "Unseen labels and null share one extra index.",
         [stage("StringIndexer", "c", "i", handleInvalid="keep")], NEW_COLOURS, COLOURS),
    Case("stringindexer-multi-skip", "A row goes if any column is unseen or null.",
         [stage("StringIndexer", ["a", "b"], ["ai", "bi"], handleInvalid="skip")],
         {"a": strings("x", "q", "y", None, "z", "y"), "b": strings("u", "u", "q", "v", "v", "u")},
         {"a": strings("x", "y", "y", None, "z"), "b": strings("u", None, "v", "v", None)}),
    Case("stringindexer-doubles", "Doubles become Java's text, as in 1.0E7; NaN is never a label.",
         [stage("StringIndexer", "x", "i", stringOrderType="alphabetAsc", handleInvalid="keep"),
          stage("IndexToString", "i", "label")],
         {"x": doubles(1, 10, 2, -0.0, 0, 0.001, 0.0001, 9999999, 1e7, 123456789.125, 0.1 + 0.2,
                       1e21, -1.5e-10, NAN, INF, -INF)}),
    Case("stringindexer-types", "Int, long and float inputs are indexed as their text.",
         [stage("StringIndexer", list("ilf"), ["ii", "li", "fi"]),
          *(stage("IndexToString", c + "i", c + "_label") for c in "ilf")], RECORDS),
    Case("indextostring-labels", "Explicit labels; a fractional index is truncated.",
         [stage("IndexToString", c, c + "_label", labels=["zero", "", "二"]) for c in "xi"],
         {"x": doubles(0, 1, 2, 1.9, -0.5), "i": ints(2, 1, 0, 0, 2)}),
    Case("indextostring-metadata", "Labels come from the metadata of an indexer or a bucketizer.",
         [stage("StringIndexer", "c", "i", handleInvalid="keep"), stage("IndexToString", "i", "s"),
          stage("Bucketizer", "i", "b", splits=[-INF, 1, 2.5, INF]),
          stage("IndexToString", "b", "range")], NEW_COLOURS, COLOURS),
    Case("onehot-multi", "Without metadata the size is the largest index plus one.",
         [stage("OneHotEncoder", ["k", "j"], ["k1", "j1"]),
          stage("OneHotEncoder", ["k", "j"], ["k2", "j2"], dropLast=False)], TARGETS),
    Case("onehot-keep", "Keep adds a category for invalid values, which dropLast then drops.",
         sweep("OneHotEncoder", "x", "o", handleInvalid=["keep"], dropLast=BOTH),
         {"x": doubles(0, 1, 2, 3, 50, -1, 1.5)}, FIVE),
    Case("onehot-after-indexer-keep", "The indexer's unknown label counts although never seen.",
         [stage("StringIndexer", "c", "i", handleInvalid="keep"),
          *sweep("OneHotEncoder", "i", "o", handleInvalid=["error", "keep"], dropLast=BOTH)],
         NEW_COLOURS, {"c": strings("red", "blue", "red", "green", "amber")}),
    Case("onehot-after-buckets", "Sizes come from bucket and binary metadata, not from the data.",
         [stage("Bucketizer", "x", "b", splits=[0, 1, 5, 10, 20]), stage("OneHotEncoder", "b", "o"),
          stage("Binarizer", "x", "big", threshold=9),
          stage("OneHotEncoder", "big", "flag", dropLast=False)],
         {"x": doubles(0, 3, 7, 12, 20)}, FIVE),
    Case("targetencoder-binary", "Binary targets with and without smoothing.",
         sweep("TargetEncoder", "k", "t", smoothing=[0, 1, 7.5]), TARGETS),
    Case("targetencoder-continuous", "Continuous targets over two columns.",
         [stage("TargetEncoder", ["k", "j"], [f"k{s}", f"j{s}"], labelCol="amount",
                targetType="continuous", smoothing=s) for s in (0, 2)], TARGETS),
    Case("targetencoder-keep", "Null is a category, unseen values get the prior, null labels go.",
         sweep("TargetEncoder", "k", "t", handleInvalid=["keep"], smoothing=[0, 2]),
         {"k": doubles(0, 1, None, 2, 9)},
         {"k": doubles(0, 0, 1, None, None, None, 1, 2),
          "label": doubles(1, 0, 1, 0, 0, 1, None, None)}),
]

PARTS = {"x": doubles(1, None, 3, NAN, 5, 6), "i": ints(1, 2, None, 4, 5, 6),
         "v": vectors([1, 2], [3, 4], Sparse(2, {1: 5}), [0, 0], None, [NAN, 7])}
RAGGED = {"v": vectors([1, 2], [1, 2, 3], None, Sparse(2, {0: 4}), Sparse(5, {}), [5, 6])}
NAMED = {"num_attrs": 4, "attrs": {"numeric": [{"idx": i, "name": n} for i, n in enumerate("wxyz")]}}
VECTORS = [
    Case("assembler-types", "Numbers, booleans and dense or sparse vectors, in the order given.",
         [stage("VectorAssembler", ["b", "v", "l", "f", "i", "d"], "all"),
          stage("VectorAssembler", ["all", "v"], "again")], {**RECORDS, **PROBES}),
    Case("assembler-keep", "Null becomes NaN, as many times as the size hint says.",
         [stage("VectorSizeHint", "v", size=2, handleInvalid="optimistic"),
          stage("VectorAssembler", list(PARTS), "all", handleInvalid="keep")], PARTS),
    Case("assembler-skip", "Null and scalar NaN drop the row; NaN inside a vector does not.",
         [stage("VectorSizeHint", "v", size=2, handleInvalid="optimistic"),
          stage("VectorAssembler", list(PARTS), "all", handleInvalid="skip")], PARTS),
    Case("assembler-sizes-from-stages", "Keep needs sizes, which upstream stages supply.",
         [stage("HashingTF", "words", "h", numFeatures=3), stage("CountVectorizer", "words", "c"),
          stage("IDF", "c", "w"), stage("Normalizer", "w", "n"), stage("MaxAbsScaler", "h", "m"),
          stage("VectorAssembler", list("hcwnm"), "all", handleInvalid="keep")], NEW_DOCS, DOCS),
    Case("sizehint-skip", "Null and wrongly sized vectors are dropped.",
         [stage("VectorSizeHint", "v", size=2, handleInvalid="skip"),
          stage("VectorAssembler", ["v"], "all")], RAGGED),
    Case("slicer-indices", "The output follows the order of the indices.",
         sweep("VectorSlicer", "v", "s", indices=[[1], [0, 3], [3, 0, 1]]), SPARSE),
    Case("slicer-names", "Names are built by the encoder and assembler; indices come first.",
         [*one_hot(), stage("VectorSlicer", "features", "named", names=["spend", "pv_plus"]),
          stage("VectorSlicer", "features", "both", names=["pv_basic"], indices=[5, 3]),
          stage("VectorAssembler", ["visits", "named"], "outer"),
          stage("VectorSlicer", "outer", "deep", names=["named_spend"])], UNLABELLED),
    Case("metadata-in-parquet", "Attribute metadata in the Parquet footer is honoured.",
         [stage("VectorSlicer", "v", "s", names=["z", "w"]), stage("IndexToString", "x", "label"),
          stage("OneHotEncoder", "x", "o")],
         {"v": Column("vector", DENSE["v"].values[:5], NAMED),
          "x": Column("double", FIVE["x"].values, {"type": "nominal", "vals": list("abcde")})}),
    Case("vectorindexer-categories", "Zero is always category 0 and the rest ascend.",
         [stage("VectorIndexer", "v", "default"),
          *sweep("VectorIndexer", "v", "i", maxCategories=[2, 3, 4])], LEVELS),
    Case("vectorindexer-keep", "An unseen value gets the next index of its feature.",
         [stage("VectorIndexer", "v", "i", maxCategories=4, handleInvalid="keep")],
         NEW_LEVELS, LEVELS),
    Case("vectorindexer-skip", "A row with an unseen value is dropped.",
         [stage("VectorIndexer", "v", "i", maxCategories=4, handleInvalid="skip")],
         NEW_LEVELS, LEVELS),
    Case("standardscaler-dense", "Sample deviation; a constant component scales to zero.",
         sweep("StandardScaler", "v", "s", withMean=BOTH, withStd=BOTH), PROBES, DENSE),
    Case("standardscaler-sparse", "Implicit zeros count; the default does not centre.",
         [stage("StandardScaler", "v", "default"), stage("StandardScaler", "v", "s", withMean=True)],
         SPARSE),
    Case("standardscaler-nan", "A NaN in the fit data spoils its whole component.",
         sweep("StandardScaler", "v", "s", withMean=BOTH), WITH_NAN,
         fit_differs="Our fit passes over NaN, as scikit-learn's does."),
    Case("minmaxscaler-range", "Nothing is clipped; a constant component maps to the midpoint.",
         [stage("MinMaxScaler", "v", "default"), stage("MinMaxScaler", "v", "s", min=-2, max=5)],
         PROBES, DENSE),
    Case("minmaxscaler-nan", "NaN is ignored when fitting and kept when transforming.",
         [stage("MinMaxScaler", "v", "s")], WITH_NAN),
    Case("maxabsscaler", "Nothing is clipped; an all-zero component is left as it is.",
         [stage("MaxAbsScaler", "v", "s")], PROBES, SPARSE),
    Case("maxabsscaler-nan", "NaN is ignored when fitting and kept when transforming.",
         [stage("MaxAbsScaler", "v", "s")], WITH_NAN),
    Case("robustscaler-options", "Centring, scaling and other quantiles; a zero range gives zero.",
         [*sweep("RobustScaler", "v", "s", withCentering=BOTH, withScaling=BOTH, relativeError=[0]),
          stage("RobustScaler", "v", "wide", lower=0.1, upper=0.6, relativeError=0)],
         PROBES, DENSE),
    Case("robustscaler-sparse-nan", "Quantiles count implicit zeros and ignore NaN.",
         sweep("RobustScaler", "v", "s", withCentering=BOTH, relativeError=[0]),
         {"v": vectors(*SPARSE["v"].values, [NAN, 2, 0, 6], [9, NAN, NAN, 4])}),
    Case("normalizer", "Several norms; a zero vector is unchanged and sizes may differ by row.",
         [stage("Normalizer", "v", "default"), *sweep("Normalizer", "v", "n", p=[1, 2.5, INF])],
         {"v": vectors(*PROBES["v"].values, [-3], [1, NAN], [1e100, -1e100])}),
    Case("elementwiseproduct", "Dense and sparse vectors times a weight vector.",
         [stage("ElementwiseProduct", "v", "e", scalingVec=[2, 0, -1, 0.5])], PROBES),
    Case("polynomialexpansion", "Spark's order of terms, for dense and sparse vectors.",
         [stage("PolynomialExpansion", "v", "default"),
          *sweep("PolynomialExpansion", "v", "p", degree=[1, 3, 4])],
         {"v": vectors([2, 3, 5], [-1.5, 0, 7], Sparse(3, {1: 3}), Sparse(3, {0: 2, 2: 5}),
                       Sparse(3, {}))}),
    Case("interaction-numeric", "Products of scalars and vectors, the last input varying fastest.",
         [stage("VectorAssembler", ["d", "i"], "a"), stage("VectorAssembler", list("fil"), "c"),
          stage("Interaction", ["a", "c"], "ac"), stage("Interaction", ["i", "f", "a"], "ifa")],
         RECORDS),
    Case("interaction-nominal", "Nominal inputs, alone or inside a vector, are one-hot expanded.",
         [*INDEXED, stage("Interaction", ["p", "spend"], "ps"), stage("Interaction", ["p", "r"], "pr"),
          stage("VectorAssembler", ["visits", "r"], "a"), stage("Interaction", ["a", "spend"], "as")],
         UNLABELLED),
    Case("interaction-metadata", "VectorIndexer marks components nominal; products get names.",
         [*INDEXED, stage("VectorAssembler", ["spend", "visits"], "v"),
          stage("VectorIndexer", "v", "i", maxCategories=8), stage("Interaction", ["i", "spend"], "x"),
          stage("Interaction", ["p", "visits"], "pv"),
          stage("VectorSlicer", "pv", "s", names=["p_pro:visits", "p_basic:visits"])],
         shoppers(3, 10), TRAIN),
    Case("dct", "The orthonormal DCT-II and its inverse, at several lengths.",
         sweep("DCT", "v", "d", inverse=BOTH),
         {"v": vectors([3], [1, -1], [0, 1, -2], Sparse(4, {2: 5}), [2, 2, 2, 2, 2],
                       [8, 1, 0, -4, 2.5, 7, 3], Sparse(8, {}))}),
    Case("pca", "Components come from the covariance, but the projection is not centred.",
         sweep("PCA", "v", "p", k=[1, 2, 4]), PROBES, CLOUD,
         rtol=1e-7, atol=1e-9, sign_free=["p0", "p1", "p2"]),
    Case("pca-constant", "A constant and an all-zero component do not disturb the leading ones.",
         [stage("PCA", "v", "p", k=2)], PROBES, DENSE, rtol=1e-7, atol=1e-9, sign_free=["p"]),
    Case("variancethreshold", "Features stay if their sample variance exceeds the threshold.",
         sweep("VarianceThresholdSelector", None, "s", featuresCol=["v"],
               varianceThreshold=[0, 2.2, 5]), PROBES,
         {"v": vectors([1, 5, 0, 0], [2, 5, 0, 10], Sparse(4, {0: 3, 1: 5}), [4, 5, 1, -10],
                       [5, 5, 0, 0])}),
    Case("pipeline-text", "From raw text to normalised TF-IDF of words and bigrams.",
         [*SPLIT, stage("StopWordsRemover", "words", "kept"), stage("NGram", "kept", "pairs"),
          stage("HashingTF", "kept", "tf", numFeatures=64), stage("IDF", "tf", "tfidf"),
          stage("HashingTF", "pairs", "tf2", numFeatures=32, binary=True),
          stage("VectorAssembler", ["tfidf", "tf2"], "all"), stage("Normalizer", "all", "unit")],
         NEW_REVIEWS, REVIEWS),
    Case("pipeline-skip-then-fit", "Later stages are fitted only on rows that earlier ones keep.",
         [stage("Imputer", "y", "y2"), stage("VectorAssembler", ["x", "y2"], "v", handleInvalid="skip"),
          stage("StandardScaler", "v", "s", withMean=True)], HOLES, keep_crc=True),
]

ERRORS = [
    Case("error-missing-column", "The input column does not exist.",
         [stage("StandardScaler", "w", "s")], DENSE, error=("fit", "[FIELD_NOT_FOUND]")),
    Case("error-output-exists", "The output column already exists.",
         [stage("Tokenizer", "s", "d")], RECORDS, error=("transform", "Output column d already")),
    Case("error-tokenizer-type", "Tokenizer needs strings.",
         [stage("Tokenizer", "x", "t")], FIVE, error=("transform", "Input type must be")),
    Case("error-ngram-zero", "n must be at least 1.",
         [stage("NGram", "words", "n", n=0), stage("CountVectorizer", "n", "c")], WORDS,
         error=("fit", "parameter n given invalid value")),
    Case("error-bucketizer-splits", "Splits must strictly increase.",
         [stage("Bucketizer", "x", "b", splits=[0, 1, 1, 2]), stage("OneHotEncoder", "b", "o")], FIVE,
         error=("fit", "parameter splits given invalid value")),
    Case("error-bucketizer-nan", "NaN is an error by default.",
         [stage("Bucketizer", "x", "b", splits=[-INF, 0, INF])], HOLES,
         error=("transform", "Bucketizer encountered NaN")),
    Case("error-bucketizer-range", "A value outside the splits is an error even with keep.",
         [stage("Bucketizer", "x", "b", splits=[0, 1, 1.5], handleInvalid="keep")], FIVE,
         error=("transform", "Feature value 2.0 out of")),
    Case("error-imputer-all-missing", "There is no value to impute from.",
         [stage("Imputer", "x", "m")], {"x": doubles(None, NAN, None, NAN, None)},
         error=("fit", "surrogate cannot be computed")),
    Case("error-stringindexer-unseen", "An unseen label is an error by default.",
         [stage("StringIndexer", "c", "i")], {"c": strings("red", "blue", "pink", "red", "")},
         COLOURS, error=("transform", "Unseen label")),
    Case("error-stringindexer-null", "Null is ignored by fit but is an error in transform.",
         [stage("StringIndexer", "c", "i")], NEW_COLOURS,
         error=("transform", "StringIndexer encountered NULL")),
    Case("error-onehot-unseen", "An index beyond those fitted is an error by default.",
         [stage("OneHotEncoder", "x", "o")], {"x": doubles(0, 1, 2, 3, 0)}, FIVE,
         error=("transform", "Unseen value")),
    Case("error-onehot-fraction", "Fit accepts only whole, non-negative indices.",
         [stage("OneHotEncoder", "x", "o")], {"x": doubles(0, 1, 1.5, 2, 0)},
         error=("fit", "Values from column x must be indices")),
    Case("error-targetencoder-unseen", "An unseen category is an error by default.",
         [stage("TargetEncoder", "k", "t")], {"k": doubles(0, 1, 2, 3, 5)}, TARGETS,
         error=("transform", "Unseen value")),
    Case("error-assembler-nan", "A scalar NaN is an error by default.",
         [stage("VectorAssembler", ["x"], "v")], {"x": doubles(1, 2, NAN, 4, 5)},
         error=("transform", "Encountered NaN")),
    Case("error-assembler-string", "Strings cannot be assembled.",
         [stage("VectorAssembler", ["d", "s"], "v")], RECORDS,
         error=("transform", "Data type string of column s")),
    Case("error-assembler-keep-no-size", "Keep refuses a vector column of unknown size.",
         [stage("VectorAssembler", ["v"], "all", handleInvalid="keep")], DENSE,
         error=("transform", "Can not infer column lengths")),
    Case("error-sizehint-mismatch", "A vector of another size is an error by default.",
         [stage("VectorSizeHint", "v", size=3), stage("Normalizer", "v", "n")], DENSE,
         error=("transform", "VectorSizeHint Expecting a vector of size")),
    Case("error-slicer-unknown-name", "No feature has the name.",
         [*NUMERIC, stage("VectorSlicer", "features", "s", names=["age"])], UNLABELLED,
         error=("transform", "getFeatureIndicesFromNames found no feature")),
    Case("error-vectorindexer-unseen", "An unseen category is an error by default.",
         [stage("VectorIndexer", "v", "i", maxCategories=4)], NEW_LEVELS, LEVELS,
         error=("transform", "VectorIndexer encountered invalid value")),
    Case("error-elementwiseproduct-size", "The weights and the vector differ in size.",
         [stage("ElementwiseProduct", "v", "e", scalingVec=[1, 2])], DENSE,
         error=("transform", "vector sizes do not match")),
    Case("error-minmaxscaler-size", "The vector is not of the fitted size.",
         [stage("MinMaxScaler", "v", "s")], {"v": vectors(*[[1.0, 2.0]] * 5)}, DENSE,
         error=("transform", "Number of features must be")),
    Case("error-pca-k", "k exceeds the number of features.",
         [stage("PCA", "v", "p", k=5)], CLOUD, error=("fit", "source vector size")),
]

FOREST: dict[str, Any] = {"numTrees": 4, "maxDepth": 3}
BOOST: dict[str, Any] = {"maxIter": 4, "maxDepth": 2}
NESTED = [nested(*INDEXED, nested(stage("OneHotEncoder", "p", "pv"))),
          stage("VectorAssembler", ["pv", "r", "spend"], "features"),
          nested(stage("LogisticRegression", regParam=0.1))]
LOAD = [
    Case("load-countvectorizer-ties", "The saved vocabulary fixes the order of tied terms.",
         [*SPLIT, stage("CountVectorizer", "words", "c")], NEW_REVIEWS, REVIEWS),
    Case("load-chisqselector", "Features chosen by rank and by p-value.",
         [*INDEXED, stage("VectorAssembler", ["r", "visits", "p"], "features"),
          stage("ChiSqSelector", None, "top", numTopFeatures=2),
          stage("ChiSqSelector", None, "fpr", selectorType="fpr", fpr=0.05)], UNLABELLED, TRAIN),
    Case("load-univariatefeatureselector", "Features chosen by ANOVA and by F-value.",
         [*one_hot(),
          stage("UnivariateFeatureSelector", None, "anova", featureType="continuous",
                labelType="categorical", selectionThreshold=3),
          stage("UnivariateFeatureSelector", None, "fvalue", featureType="continuous",
                labelType="continuous", labelCol="score", selectionMode="percentile",
                selectionThreshold=0.3)], UNLABELLED, TRAIN),
    Case("load-word2vec", "The mean of word vectors, where unknown words count as zero.",
         [*SPLIT, stage("Word2Vec", "words", "w", vectorSize=4, minCount=1)],
         NEW_REVIEWS, REVIEWS, rtol=1e-6, atol=1e-8),
    Case("load-minhashlsh", "One hash for each table, from the non-zero positions.",
         [stage("MinHashLSH", "v", "h", numHashTables=3)],
         {"v": vectors(*(v for v in SPARSE["v"].values if v != Sparse(4, {})))}, rtol=0),
    Case("load-bucketedrandomprojectionlsh", "Projections are floored into buckets.",
         [stage("BucketedRandomProjectionLSH", "v", "h", numHashTables=3, bucketLength=1.5)],
         PROBES),
    Case("load-rformula", "Strings, interactions and a numeric label.",
         [stage("RFormula", formula="score ~ plan + visits + region:spend")], SCORE, TRAIN),
    Case("load-rformula-unlabelled", "No intercept, a dot, and a string label absent when scoring.",
         [stage("RFormula", formula="region ~ . - score - label - tier - 1", labelCol="y")],
         {name: SCORE[name] for name in ("plan", "visits", "spend")}, TRAIN),
    Case("load-rformula-string-label", "A string label is indexed when it is present.",
         [stage("RFormula", formula="region ~ plan * spend", labelCol="y")], SCORE, TRAIN),
    Case("load-linearregression", "Least squares, elastic net and Huber models.",
         [*one_hot(), stage("LinearRegression", labelCol="score"),
          predictor("LinearRegression", "net", labelCol="score", regParam=0.4, elasticNetParam=1,
                    fitIntercept=False),
          predictor("LinearRegression", "huber", labelCol="score", loss="huber", maxIter=10)],
         UNLABELLED, TRAIN),
    Case("load-logistic-binomial", "Raw prediction, probability and prediction for two classes.",
         [*one_hot(), stage("LogisticRegression", regParam=0.05)], UNLABELLED, TRAIN, keep_crc=True),
    Case("load-logistic-multinomial", "Softmax with dense and with sparse coefficients.",
         [*one_hot(), stage("LogisticRegression", labelCol="tier", regParam=0.05),
          predictor("LogisticRegression", "l1", labelCol="tier", regParam=0.17, elasticNetParam=1),
          predictor("LogisticRegression", "two", family="multinomial", regParam=0.1)],
         UNLABELLED, TRAIN),
    Case("load-logistic-thresholds", "Thresholds move the prediction; an empty name drops a column.",
         [*NUMERIC, predictor("LogisticRegression", "one", threshold=0.75),
          predictor("LogisticRegression", "pair", thresholds=[0.8, 0.2]),
          predictor("LogisticRegression", "three", labelCol="tier", thresholds=[0.5, 0.1, 0.4]),
          stage("LogisticRegression", rawPredictionCol="", probabilityCol="")], UNLABELLED, TRAIN),
    Case("load-linearsvc", "The threshold applies to the margin.",
         [*NUMERIC, stage("LinearSVC", regParam=0.1, maxIter=10),
          predictor("LinearSVC", "strict", regParam=0.1, maxIter=10, threshold=0.8)],
         UNLABELLED, TRAIN),
    Case("load-perceptron", "Sigmoid hidden layers and a softmax, over two and three classes.",
         [*NUMERIC, stage("MultilayerPerceptronClassifier", layers=[2, 4, 2], maxIter=10),
          predictor("MultilayerPerceptronClassifier", "deep", layers=[2, 5, 4, 3], labelCol="tier",
                    maxIter=10)], UNLABELLED, TRAIN),
    Case("load-naivebayes", "Multinomial, complement, Gaussian and Bernoulli models.",
         [*one_hot(), stage("Binarizer", "features", "bits", threshold=0.5),
          *(predictor("NaiveBayes", t, modelType=t, labelCol="tier")
            for t in ("multinomial", "complement")),
          stage("VectorAssembler", ["visits", "spend"], "real"),
          predictor("NaiveBayes", "gaussian", modelType="gaussian", featuresCol="real"),
          predictor("NaiveBayes", "bernoulli", modelType="bernoulli", featuresCol="bits")],
         UNLABELLED, TRAIN),
    Case("load-decisiontree-classifier", "Categorical splits, class counts and leaf indices.",
         [*CATEGORICAL, stage("DecisionTreeClassifier", labelCol="tier", maxDepth=4, leafCol="leaf")],
         UNLABELLED, TRAIN),
    Case("load-decisiontree-regressor", "NaN and unseen categories go right; leaves have variances.",
         [stage("StringIndexer", "plan", "p", handleInvalid="keep"),
          stage("VectorAssembler", ["p", "visits", "spend"], "features", handleInvalid="keep"),
          stage("DecisionTreeRegressor", labelCol="score", maxDepth=3, varianceCol="variance")],
         {"plan": strings("basic", "plus", "pro", "team", "new", None, "team", "basic"),
          "visits": doubles(0, 3.5, NAN, 7, 2, 6, None, 4.5),
          "spend": doubles(1, NAN, 4, 8, 2, 7, 0, None)}, TRAIN),
    Case("load-randomforest-classifier", "Each tree votes with its normalised class counts.",
         [*CATEGORICAL, stage("RandomForestClassifier", labelCol="tier", **FOREST),
          predictor("RandomForestClassifier", "biased", thresholds=[0.23, 0.77], **FOREST)],
         UNLABELLED, TRAIN),
    Case("load-randomforest-regressor", "The mean of trees with categorical splits.",
         [*CATEGORICAL, stage("RandomForestRegressor", labelCol="score", leafCol="leaves", **FOREST)],
         UNLABELLED, TRAIN),
    Case("load-gbt-classifier", "The probability is the logistic of twice the margin.",
         [*CATEGORICAL, stage("GBTClassifier", **BOOST)], UNLABELLED, TRAIN),
    Case("load-gbt-regressor", "A weighted sum of trees, the first with weight 1.",
         [*CATEGORICAL, stage("GBTRegressor", labelCol="score", stepSize=0.3, **BOOST)],
         UNLABELLED, TRAIN),
    Case("load-kmeans", "The nearest centre by Euclidean and by cosine distance.",
         [*NUMERIC, stage("KMeans", k=3), predictor("KMeans", "cos", k=3, distanceMeasure="cosine")],
         UNLABELLED, TRAIN),
    Case("load-nested-jvm", "Pipelines inside pipelines, as Scala saves them.",
         NESTED, UNLABELLED, TRAIN, jvm_writer=True),
    Case("load-nested-python", "Pipelines inside pipelines, as PySpark saves them.",
         NESTED, UNLABELLED, TRAIN),
]

GLM = "GeneralizedLinearRegression"
POSITIVE = {**TRAIN, "score": doubles(*(round(4 + s / 2, 3) for s in TRAIN["score"].values))}
FAR = {"visits": doubles(0, 3.5, 7, 9000, -9000, 2), "spend": doubles(1, 4, 0, 0, 0, 60)}
RATINGS = {"user": ints(1, 1, 2, 2, 7, 7, -3, -3), "item": ints(10, 20, 10, 30, 20, 30, 10, 2**31 - 1),
           "rating": doubles(5, 1, 4, 2, 3, 5, 1, 4)}
PAIRS = {"user": column("bigint", 1, 2, 99, -3, 7, 99), "item": doubles(30, 20, 10, 2**31 - 1, 40, 40)}
RIVALS: dict[str, dict[str, Any]] = {
    "LinearSVC": {"maxIter": 3}, "LogisticRegression": {"family": "multinomial", "maxIter": 3},
    "NaiveBayes": {"modelType": "gaussian"}, "DecisionTreeClassifier": {"maxDepth": 2},
    "RandomForestClassifier": {"numTrees": 2, "maxDepth": 2}, "GBTClassifier": {"maxIter": 2, "maxDepth": 2},
    "MultilayerPerceptronClassifier": {"layers": [2, 3, 2], "maxIter": 3}}
MEASURES = {name: SCORE[name] for name in ("visits", "spend")}
ONE_CLASS = {**TRAIN, "label": doubles(*[0] * 40)}
PATHS = {
    "a.b": doubles(1, 4, 2, 8), "c d": strings("x", "y", "x", "z"), "n": ints(3, 1, 2, 5),
    "s": column("struct<x:double,kind:string,in:struct<y:int,`p.q`:double>>",
                (1.5, "u", (1, 0.5)), (-2.0, "v", (2, 7.0)), (0.25, "u", (None, 2.0)), None)}
GAPPED = {"words": column("array<string>", ["a", None, "b", None], ["b", None], ["c", "b", "a", None], [])}
# Java 17 spells most of these with more digits than they need.
LONG_DIGITS = {"f": floats(2**30, 3e10, 2**-27, 1.17549435e-38, 2**87, 0.1, 123456792, 2**-12),
               "d": doubles(2e23, 1e23, 2**-44, 2**63, 2.82879384806159e17, 0.002, 5e-324, 2**60)}
MORE = [
    Case("load-als", "The product of a user's and an item's factors, and NaN for a stranger.",
         [stage("ALS", rank=3, maxIter=2, numUserBlocks=2, numItemBlocks=2)], PAIRS, RATINGS, rtol=0, atol=0),
    Case("load-als-drop", "Rows with an unknown user or item are dropped.",
         [stage("ALS", rank=11, maxIter=2, numUserBlocks=1, numItemBlocks=1, implicitPrefs=True,
                coldStartStrategy="Drop")], PAIRS, RATINGS, rtol=0, atol=0),
    Case("load-als-fraction", "An id must be a whole number.",
         [stage("ALS", rank=2, maxIter=1, numUserBlocks=1, numItemBlocks=1)],
         {"user": doubles(1.5), "item": ints(10)}, RATINGS, error=("transform", "ALS only supports")),
    Case("load-onevsrest-python", "A logistic model for each class, fitted from PySpark.",
         [*NUMERIC, stage("OneVsRest", labelCol="tier", classifier=stage("LogisticRegression", maxIter=3))],
         UNLABELLED, TRAIN),
    Case("load-onevsrest-kinds", "Each kind of classifier.",
         [*NUMERIC, *(predictor("OneVsRest", f"p{i}", labelCol="tier", rawPredictionCol=f"raw{i}",
                                classifier=stage(kind, **settings))
                      for i, (kind, settings) in enumerate(RIVALS.items()))],
         UNLABELLED, TRAIN, jvm_only=True),
    Case("load-onevsrest-scala", "Scala's prediction carries the labels; their source is absent.",
         [*NUMERIC, stage("StringIndexer", "region", "y"),
          stage("OneVsRest", labelCol="y", classifier=stage("LogisticRegression", maxIter=3)),
          stage("IndexToString", "prediction", "name")], MEASURES, TRAIN, jvm_only=True),
    Case("load-gaussianmixture", "Full and singular covariances; far from all clusters, each is as likely.",
         [*NUMERIC, stage("GaussianMixture", k=3, maxIter=4),
          stage("VectorAssembler", ["visits", "spend", "visits"], "twice"),
          stage("GaussianMixture", featuresCol="twice", predictionCol="p", probabilityCol="prob", maxIter=2)],
         FAR, TRAIN),
    Case("load-glm-links", "Each family and link, with means kept in the family's range.",
         [*NUMERIC,
          *(predictor(GLM, link, family="binomial", link=link, maxIter=3) for link in ("probit", "cloglog")),
          predictor(GLM, "logit", family="Binomial", maxIter=3, linkPredictionCol="eta"),
          *(predictor(GLM, family, family=family, labelCol="score", maxIter=3)
            for family in ("gaussian", "poisson", "gamma")),
          *(predictor(GLM, f"{family}_{link}", family=family, link=link, labelCol="score", maxIter=3)
            for family, link in (("gaussian", "log"), ("poisson", "sqrt"), ("gamma", "identity")))],
         FAR, POSITIVE),
    Case("load-glm-tweedie", "Powers choose the link, and an offset is added before it.",
         [*NUMERIC, stage("VectorAssembler", ["visits"], "one"),
          *(predictor(GLM, f"t{i}", family="tweedie", labelCol="score", maxIter=3, **powers)
            for i, powers in enumerate([{}, {"variancePower": 1.5}, {"variancePower": 1.0, "link": "sqrt"},
                                        {"variancePower": 1.2, "linkPower": 0.3}])),
          stage(GLM, featuresCol="one", labelCol="score", family="poisson", offsetCol="spend", maxIter=3,
                linkPredictionCol="eta")], FAR, POSITIVE),
    Case("load-stagecraft", "Our own model between two of Spark's stages.",
         [stage("StringIndexer", "plan", "p"),
          stage("StagecraftEstimator", stages=[
              stage("OneHotEncoder", "p", "pv"), stage("VectorAssembler", ["pv", "spend"], "features")]),
          stage("LogisticRegression", maxIter=4)], UNLABELLED, TRAIN),
    Case("load-gzip", "A cluster that compresses its output gzips the metadata.",
         [*NUMERIC, stage("LinearRegression", labelCol="score")], UNLABELLED, TRAIN, gzip=True),
    Case("load-countvectorizer-null", "A null token is a term like any other.",
         [stage("CountVectorizer", "words", "c"), stage("CountVectorizer", "words", "most", minTF=0.4)],
         GAPPED),
    Case("load-logistic-two-rows",
         "A multinomial model of two classes ignores threshold, but not thresholds.",
         [*NUMERIC, predictor("LogisticRegression", "one", family="multinomial", threshold=0.9, maxIter=4),
          predictor("LogisticRegression", "pair", family="multinomial", thresholds=[0.1, 0.9], maxIter=4)],
         UNLABELLED, TRAIN),
    Case("load-logistic-one-class",
         "With one class in training, only isMultinomial tells the two families apart.",
         [*NUMERIC, predictor("LogisticRegression", "many", family="multinomial"),
          predictor("LogisticRegression", "two")], UNLABELLED, ONE_CLASS),
    Case("load-stringindexer-digits", "Labels that Java 17 spelled from floats and doubles.",
         [stage("StringIndexer", ["f", "d"], ["fi", "di"])], LONG_DIGITS),
    Case("load-unlabelled-features", "No predictor names the label, and its source is absent.",
         [stage("StringIndexer", "region", "label", handleInvalid="skip"), *NUMERIC],
         MEASURES, {name: TRAIN[name] for name in UNLABELLED}),
    Case("load-unlabelled-shared", "One indexer makes a feature and the label, whose source is absent.",
         [stage("StringIndexer", ["plan", "region"], ["p", "y"]), stage("TargetEncoder", "p", "t"),
          stage("VectorAssembler", ["t", "spend"], "features"), stage("NaiveBayes", labelCol="y")],
         {name: SCORE[name] for name in ("plan", "spend")}, TRAIN),
    Case("regextokenizer-ampersand", "A single & in a class stands for itself, also with comments on.",
         regex("t", "(?x) [a&b]", "(?x) [ a &b ]+ # c", "(?x)[&a]", "(?x)[a&]", "(?x)[^&-a]", gaps=False),
         {"text": strings("a&b c", "R&D ab", "& &&", "")}),
    Case("columns-backticks", "Backticks quote a name, with or without a dot in it.",
         [stage("StringIndexer", "`c d`", "i"), stage("Binarizer", "`a.b`", "big", threshold=2.0),
          stage("Tokenizer", "`c d`", "words"),
          stage("VectorAssembler", ["`a.b`", "`n`", "`i`"], "v")], PATHS),
    Case("columns-nested", "A dot leads into a struct, and a null struct has null fields.",
         [stage("StringIndexer", "s.kind", "i", handleInvalid="keep"),
          stage("Bucketizer", "S.X", "b", splits=[-INF, 0, INF]),
          stage("VectorAssembler", ["s.x", "s.in.y", "`s`.in.`p.q`"], "v", handleInvalid="keep")], PATHS),
    Case("columns-imputer", "An Imputer's saved table has columns that are named after its inputs.",
         [stage("Imputer", ["s.x", "s.in.y", "`a.b`"], ["x", "y", "z"], strategy="median")], PATHS),
]


def older(prefix: str, encoder: str) -> list[Case]:
    """The same pipelines for each older Spark, which differ in how they are saved."""
    return [
        Case(f"{prefix}-text", "Hashed TF-IDF into naive Bayes; the hash depends on the version.",
             [*SPLIT, stage("StopWordsRemover", "words", "kept"),
              stage("HashingTF", "kept", "tf", numFeatures=64), stage("IDF", "tf", "features"),
              stage("CountVectorizer", "kept", "counts"), stage("NaiveBayes")],
             NEW_REVIEWS, REVIEWS),
        Case(f"{prefix}-logistic", "Indexing, encoding and scaling into logistic regression.",
             [*one_hot(encoder), stage("StandardScaler", "features", "scaled", withMean=True),
              stage("LogisticRegression", featuresCol="scaled", regParam=0.05)], UNLABELLED, TRAIN),
        Case(f"{prefix}-trees", "A forest, a boosted model and a tree with categorical splits.",
             [*CATEGORICAL, stage("RandomForestClassifier", labelCol="tier", **FOREST),
              stage("IndexToString", "prediction", "name", labels=["low", "mid", "high"]),
              predictor("GBTRegressor", "gbt", labelCol="score", **BOOST),
              predictor("DecisionTreeClassifier", "tree", maxDepth=3)], UNLABELLED, TRAIN),
        Case(f"{prefix}-numeric", "Imputing, bucketing, scaling and projecting into k-means.",
             [stage("Imputer", ["x", "y"], ["x2", "y2"]),
              stage("QuantileDiscretizer", "x2", "q", numBuckets=3),
              stage("VectorAssembler", ["x2", "y2", "q"], "v"), stage("MinMaxScaler", "v", "s"),
              stage("MaxAbsScaler", "v", "m"), stage("PCA", "s", "features", k=2),
              stage("KMeans", k=3)], HOLES),
        Case(f"{prefix}-formula", "A formula, feature indexing and linear regression.",
             [stage("RFormula", formula="score ~ plan + visits + spend", labelCol="y"),
              stage("VectorIndexer", "features", "indexed", maxCategories=2),
              stage("LinearRegression", featuresCol="indexed", labelCol="y")], SCORE, TRAIN),
    ]


def spark41() -> list[Case]:
    return [*TEXT, *SCALARS, *CATEGORIES, *VECTORS, *ERRORS, *LOAD, *MORE]


def spark35() -> list[Case]:
    return older("load-spark35", "OneHotEncoder")


def spark24() -> list[Case]:
    return older("load-spark24", "OneHotEncoderEstimator")
