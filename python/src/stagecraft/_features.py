"""The scikit-learn transformer."""

import json
import os
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted

from . import _tables, _worker

StrPath = str | os.PathLike[str]

_BATCH_ROWS = 1 << 16


class Features(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A transformer that fits and runs a Stagecraft pipeline in your own Go binary.

    It takes a pandas, Polars or Arrow table, or an array whose columns are then called x0, x1 and so on.
    It gives the vectors of one column as a matrix of doubles.

    Parameters
    ----------
    binary : path
        The program that calls cli.Main. It is not looked up in PATH.
    pipeline : path or dict
        A pipeline file, which each fit reads, or its content.
    features_col : str
        The column of vectors to return.
    sparse_threshold : float
        The output is a CSR matrix if a smaller share than this of the training rows' values is not zero,
        and otherwise a NumPy array. With 0 it is always an array.
    folds, seed : int
        How fit_transform deals rows into folds for a TargetEncoder's out-of-fold values.

    Attributes
    ----------
    model_ : bytes
        The content of the fitted model's file.
    sparse_output_ : bool
        Whether the output is a CSR matrix.
    n_features_in_, feature_names_in_
        The number of the columns at the fit, and their names if they had any.
    """

    def __init__(
        self,
        binary: StrPath,
        pipeline: StrPath | Mapping[str, Any],
        *,
        features_col: str = "features",
        sparse_threshold: float = 0.3,
        folds: int = 5,
        seed: int = 0,
    ) -> None:
        self.binary = binary
        self.pipeline = pipeline
        self.features_col = features_col
        self.sparse_threshold = sparse_threshold
        self.folds = folds
        self.seed = seed

    def fit(self, X: Any, y: Any = None) -> "Features":
        """Fit the pipeline. If it reads a label that X lacks, y is that column."""
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit the pipeline and return the rows' features, with out-of-fold values from any TargetEncoder."""
        names = _tables.column_names(X)
        data = _as_array(X) if names is None else X
        table = _tables.to_arrow(data, names or _numbered(data.shape[1]))
        forms = [] if y is None else _tables.target_forms(y)
        for number, form in enumerate(forms):
            check_consistent_length(range(len(table)), range(len(form)))
            table = table.append_column(f"stagecraft:y{number}", form)
        options = [f"--folds={self.folds}", f"--seed={self.seed}", f"--targets={len(forms)}"]
        if isinstance(target := getattr(y, "name", None), str):
            options.append(f"--target={target}")
        (model, description), parts = self._run(["fit-matrix", *options], self._pipeline_content(), table, heading=2)

        described = json.loads(description)
        self.model_ = model
        self._inputs: list[str] = described["inputs"]
        self._slots: list[str] = described["slots"]
        self.n_features_in_ = data.shape[1]
        if names is not None:
            self.feature_names_in_ = np.array(names, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        matrix = _tables.to_csr(parts, len(table), len(self._slots))
        is_thin = matrix.nnz < self.sparse_threshold * len(table) * len(self._slots)
        self.sparse_output_ = bool(is_thin) and not self._gives_frames()
        return matrix if self.sparse_output_ else matrix.toarray()

    def transform(self, X: Any) -> Any:
        """Return the rows' features, as serving gives them. A table's columns are found by name."""
        table = self._served_table(X)
        _, parts = self._run(["matrix"], self.model_, table, heading=0)
        matrix = _tables.to_csr(parts, len(table), len(self._slots))
        return matrix if self.sparse_output_ else matrix.toarray()

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Any:
        """Return the slots' names, as `transform --expand` writes them."""
        check_is_fitted(self)
        if input_features is not None and len(input_features) != self.n_features_in_:
            raise ValueError(f"input_features should have length equal to the {self.n_features_in_} columns of the fit")
        known = getattr(self, "feature_names_in_", None)
        if input_features is not None and known is not None and list(input_features) != list(known):
            raise ValueError("input_features is not equal to feature_names_in_")
        return np.array(self._slots, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def _served_table(self, X: Any) -> pa.Table:
        """Return the columns that the fitted model reads."""
        check_is_fitted(self)
        if (names := _tables.column_names(X)) is not None:
            return _tables.without_empty_types(_tables.to_arrow(X, names, self._inputs))
        array = _as_array(X)
        if array.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {array.shape[1]} features, but Features is expecting {self.n_features_in_} features as input."
            )
        names = list(getattr(self, "feature_names_in_", _numbered(self.n_features_in_)))
        return _tables.without_empty_types(_tables.to_arrow(array, names, self._inputs))

    def _gives_frames(self) -> bool:
        """Report whether set_output or the global setting asks for data frames, which cannot be sparse."""
        chosen = getattr(self, "_sklearn_output_config", {}).get("transform", get_config()["transform_output"])
        return bool(chosen != "default")

    def _pipeline_content(self) -> bytes:
        if isinstance(self.pipeline, Mapping):
            return json.dumps(dict(self.pipeline)).encode()
        (content,) = _worker.call(os.path.abspath(self.binary), ["load-pipeline", f"--path={os.fspath(self.pipeline)}"])
        return content

    def _run(
        self, step: Sequence[str], stages: bytes, table: pa.Table, heading: int
    ) -> tuple[list[bytes], _tables.MatrixParts]:
        """Return the first messages of a step's reply, and the matrix that follows them."""
        arguments = [*step, f"--features={self.features_col}"]
        with _worker.start(os.path.abspath(self.binary), arguments, [stages]) as worker:
            worker.send_table(table, _BATCH_ROWS)
            replies = worker.each_reply()
            first, parts = list(islice(replies, heading)), _tables.gather(replies)
            if len(first) < heading or len(parts.counts) < len(table) * np.int32().itemsize:
                raise _worker.Ended
        return first, parts


def _as_array(X: Any) -> Any:
    """Return a 2-D array. Rows in lists keep each value's type, which NumPy would turn into text."""
    return check_array(X, dtype=object if isinstance(X, list) else None, ensure_all_finite=False)


def _numbered(count: int) -> list[str]:
    return [f"x{place}" for place in range(count)]
