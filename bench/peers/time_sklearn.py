"""Times scikit-learn on the workloads that it has stages for: time_sklearn.py DIR.

Its input is already in the form that it works on: arrays, sparse matrices and lists.
"""

import pickle
import sys
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow.parquet as pq
import scipy.fft
import scipy.sparse
from sklearn import cluster, ensemble, linear_model, naive_bayes, neural_network, preprocessing, svm, tree
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfTransformer
from sklearn.feature_selection import SelectKBest, VarianceThreshold
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from timing import SMALL_ROWS, report, workloads

TRAINING_ROWS = 50_000
NUMBERS = [f"n{i}" for i in range(6)]
LABELS = [f"c{i}" for i in range(4)]


def scaled() -> Any:
    return make_pipeline(SimpleImputer(), preprocessing.StandardScaler())


def tabular() -> Any:
    one_hot = preprocessing.OneHotEncoder(handle_unknown="ignore")
    return ColumnTransformer([("n", scaled(), NUMBERS), ("c", one_hot, LABELS)])


def text() -> Any:
    hashing = HashingVectorizer(n_features=2**18, stop_words="english", alternate_sign=False, norm=None)
    return make_pipeline(hashing, TfidfTransformer(norm=None))


def function(f: Callable[[Any], Any]) -> Any:
    return preprocessing.FunctionTransformer(f)


# By workload: the column to feed, the stage, and whether its output has the same sum as ours.
STAGES: dict[str, tuple[str, Any, bool]] = {
    "tabular": ("*", tabular(), True),
    "mostly-null": ("*", tabular(), True),
    "text": ("text", text(), False),  # it has its own tokeniser and stop words
    "long-foreign-text": ("text", text(), False),
    "1000-columns": ("*", scaled(), True),
    "million-labels": ("c", preprocessing.OrdinalEncoder(), True),
    "HashingTF": ("words", FeatureHasher(2**18, input_type="string", alternate_sign=False), True),
    "CountVectorizer": ("words", CountVectorizer(analyzer=lambda words: words), True),
    "IDF": ("tf", TfidfTransformer(norm=None), False),  # it adds 1 to each weight
    "FeatureHasher": ("x c", FeatureHasher(2**18, alternate_sign=False), True),
    "StringIndexer": ("c", preprocessing.OrdinalEncoder(), False),  # it orders labels alphabetically
    "OneHotEncoder": ("index", preprocessing.OneHotEncoder(drop=[49]), True),
    "TargetEncoder": ("index", preprocessing.TargetEncoder(smooth=0.0), True),
    "Binarizer": ("x", preprocessing.Binarizer(threshold=50), True),
    "Bucketizer": ("x", function(lambda x: np.digitize(x, np.arange(20, 90, 10))), True),
    "QuantileDiscretizer": ("x", preprocessing.KBinsDiscretizer(10, encode="ordinal"), True),
    "Imputer": ("gaps", SimpleImputer(), True),
    "StandardScaler": ("v", preprocessing.StandardScaler(), True),
    "MinMaxScaler": ("v", preprocessing.MinMaxScaler(), True),
    "MaxAbsScaler": ("v", preprocessing.MaxAbsScaler(), True),
    "RobustScaler": ("v", preprocessing.RobustScaler(with_centering=False), True),
    "Normalizer": ("v", preprocessing.Normalizer(), True),
    "PolynomialExpansion": ("v", preprocessing.PolynomialFeatures(include_bias=False), True),
    "DCT": ("v", function(lambda v: scipy.fft.dct(v, norm="ortho")), True),
    "PCA": ("v", PCA(3), False),  # it centres its output
    "VarianceThresholdSelector": ("v", VarianceThreshold(1.5), True),
}

# Models of the same shape as Spark's. Their training differs, so their outputs do.
MODELS: dict[str, Any] = {
    "UnivariateFeatureSelector": SelectKBest(k=3),
    "LinearRegression": linear_model.LinearRegression(),
    "LogisticRegression": linear_model.LogisticRegression(),
    "LinearSVC": svm.LinearSVC(),
    "NaiveBayes": naive_bayes.MultinomialNB(),
    "MultilayerPerceptronClassifier": neural_network.MLPClassifier((16,), activation="logistic", max_iter=3),
    "KMeans": cluster.KMeans(8),
    "DecisionTreeClassifier": tree.DecisionTreeClassifier(max_depth=5),
    "DecisionTreeRegressor": tree.DecisionTreeRegressor(max_depth=5),
    "RandomForestClassifier": ensemble.RandomForestClassifier(20, max_depth=5, n_jobs=-1),
    "RandomForestRegressor": ensemble.RandomForestRegressor(20, max_depth=5, n_jobs=-1),
    "GBTClassifier": ensemble.GradientBoostingClassifier(n_estimators=20, max_depth=5),
    "GBTRegressor": ensemble.GradientBoostingRegressor(n_estimators=20, max_depth=5),
}


def load(path: str, column: str) -> Any:
    if column == "*":
        return pq.read_table(path).to_pandas()
    table = pq.read_table(path, columns=column.split())
    if table.num_columns > 1:
        return table.to_pylist()
    values = table[column].combine_chunks()
    if column in ("text", "words"):
        return values.to_pylist()
    if column == "tf":
        indices = values.field("indices")
        parts = (values.field("values").flatten().to_numpy(), indices.flatten().to_numpy(), indices.offsets.to_numpy())
        return scipy.sparse.csr_array(parts, shape=(len(values), 2**18))
    flat = values.field("values").flatten() if column == "v" else values
    return flat.to_numpy(zero_copy_only=False).reshape(len(values), -1).copy()


def fit_and_transform(stage: Any, data: Any, labels: Any) -> Any:
    # With labels, fit_transform would cross-validate, which Spark does not.
    return stage.fit_transform(data) if labels is None else stage.fit(data, labels[: len(data)]).transform(data)


def time_stage(name: str, path: str) -> None:
    column, stage, agrees = STAGES[name]
    data, labels = load(path, column), None
    if name == "TargetEncoder":
        labels = load(path, "label").ravel()
    rows, digest = data.shape[0] if column == "tf" else len(data), lambda output: [abs(output).sum()]
    report(name, "sklearn", rows, partial(fit_and_transform, stage, data, labels), digest if agrees else None)
    if name in ("tabular", "text"):
        report(f"{name}/row", "sklearn", 1, partial(stage.transform, data[:1]))
    if name != "OneHotEncoder":  # the category to drop is not among so few rows
        report(f"{name}/small", "sklearn", 1, partial(fit_and_transform, stage, data[:SMALL_ROWS], labels))


def time_model(name: str, path: str) -> None:
    data, labels = load(path, "v"), load(path, "label").ravel()
    model = MODELS[name].fit(data[:TRAINING_ROWS], labels[:TRAINING_ROWS])
    score = model.predict if hasattr(model, "predict") else model.transform
    report(name, "sklearn", len(data), partial(score, data))
    report(f"{name}/small", "sklearn", 1, partial(score, data[:SMALL_ROWS]))


def time_vocabulary(path: str) -> None:
    words = [f"word{i}" for i in range(2**18)]
    model = CountVectorizer(vocabulary=words).fit([""])

    def save() -> None:
        with open(path, "wb") as file:
            pickle.dump(model, file)

    def restore() -> Any:
        with open(path, "rb") as file:
            return pickle.load(file)

    report("save-vocabulary", "sklearn", 2**18, save)
    report("load-vocabulary", "sklearn", 2**18, restore, lambda read: [read.transform([" ".join(words)]).sum()])


def main(folder: str) -> None:
    warnings.simplefilter("ignore")
    for workload in workloads(folder):
        name, path = workload["name"], f"{folder}/{workload['table']}.parquet"
        if name in STAGES:
            time_stage(name, path)
        elif name in MODELS:
            time_model(name, path)
        elif name == "vocabulary":
            time_vocabulary(f"{folder}/vocabulary.pickle")


if __name__ == "__main__":
    main(sys.argv[1])
