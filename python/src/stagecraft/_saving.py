"""Saves a scikit-learn pipeline as one model for Go, once Go has given the same answers."""

import csv
import io
import json
import os
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from . import _sklearn, _worker
from ._features import Features, StrPath
from ._worker import StagecraftError

_LABEL_TYPES = {"b": "boolean", "i": "int64", "u": "int64", "f": "double"}


@dataclass
class _Export:
    """A predictor's file, and what `append` must be told of it."""

    content: bytes
    flags: list[str] = field(default_factory=list)
    tolerance: float = 1e-12  # of an answer, relative to it and to the largest of its column


def save_model(whole: Any, path: StrPath, *, check: Any) -> None:
    """Save a fitted pipeline of Features and a predictor as one model file.

    A fitted search, such as GridSearchCV, stands for its best pipeline. Nothing is written, and
    StagecraftError is raised, unless Go gives Python's predictions and probabilities on the rows of check.
    """
    whole = getattr(whole, "best_estimator_", whole)
    features, predictor = _parts(whole)
    rows = features._served_table(check)
    if len(rows) == 0:
        raise StagecraftError("check has no rows to compare the answers on")
    labels = _label_flags(predictor)
    export = _export(predictor, features.sparse_output_)
    expected = {"prediction": whole.predict(check)}
    if hasattr(whole, "predict_proba"):
        expected["probability"] = whole.predict_proba(check)

    binary = os.path.abspath(features.binary)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "features").write_bytes(features.model_)
        Path(folder, "predictor").write_bytes(export.content)
        with pa.ipc.new_file(os.path.join(folder, "check.arrow"), rows.schema) as writer:
            writer.write_table(rows.unify_dictionaries())
        flags = [f"--features={features.features_col}", *export.flags, *labels]
        _command(binary, folder, "append", "features", "predictor", "-o", "whole", *flags)
        _command(binary, folder, "transform", "whole", "check.arrow", "--select", ",".join(expected), "-o", "go.arrow")
        answers = pa.ipc.open_file(Path(folder, "go.arrow").read_bytes()).read_all()
        content = Path(folder, "whole").read_bytes()
    for name, wanted in expected.items():
        is_label = name == "prediction" and is_classifier(predictor)
        _compare(name, _to_numpy(answers[name]), np.asarray(wanted), None if is_label else export.tolerance)
    _worker.call(binary, ["save", f"--path={os.fspath(path)}"], [content])


def _parts(whole: Any) -> tuple[Features, Any]:
    steps = [step for _, step in whole.steps] if isinstance(whole, Pipeline) else [whole]
    steps = [step for step in steps if step not in (None, "passthrough")]
    if len(steps) != 2 or not isinstance(steps[0], Features):
        found = ", ".join(type(step).__name__ for step in steps)
        raise StagecraftError(
            f"want a pipeline of Features and a predictor, but got {found}; make any other step a stage in Go"
        )
    check_is_fitted(steps[0])
    check_is_fitted(steps[1])
    return steps[0], steps[1]


def _label_flags(predictor: Any) -> list[str]:
    if not is_classifier(predictor):
        return []
    if isinstance(predictor.classes_, list):
        raise StagecraftError("a classifier with several targets is not supported")
    labels = np.array(predictor.classes_.tolist())  # which finds the type of labels that were held as objects
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL, lineterminator="").writerow(labels.tolist())
    return [f"--labels={line.getvalue()}", f"--label-type={_LABEL_TYPES.get(labels.dtype.kind, 'string')}"]


def _export(predictor: Any, is_sparse: bool) -> _Export:
    libraries = {base.__module__.partition(".")[0] for base in type(predictor).__mro__}
    if "xgboost" in libraries:
        flags = ["--best-iteration", _missing_flag(predictor.missing, is_sparse)]
        return _Export(bytes(predictor.get_booster().save_raw("ubj")), flags, tolerance=1e-6)  # it computes in float32
    if "lightgbm" in libraries:
        return _Export(predictor.booster_.model_to_string().encode())
    kind, state = _sklearn.export(predictor)
    return _Export(json.dumps({"format": 2, "stages": [{"kind": kind, "params": {}, "state": state}]}).encode())


def _missing_flag(missing: float | None, is_sparse: bool) -> str:
    if missing is None or np.isnan(missing):
        return "--sparse" if is_sparse else "--dense"
    if not is_sparse:
        return f"--missing={float(missing)}"
    if missing == 0:
        return "--sparse"
    raise StagecraftError(f"XGBoost's missing={missing} on a sparse matrix is not supported; set sparse_threshold=0")


def _command(binary: str, folder: str, *arguments: str) -> None:
    done = subprocess.run([binary, *arguments], cwd=folder, capture_output=True, errors="replace", check=False)
    if done.returncode != 0:
        raise StagecraftError(done.stderr.strip() or f"{binary} {arguments[0]} ended with status {done.returncode}")


def _to_numpy(column: pa.ChunkedArray) -> Any:
    """Return a column's values or, as a predictor's vectors are dense, a row of values for each."""
    values = column.combine_chunks()
    if pa.types.is_struct(values.type):
        return values.field("values").flatten().to_numpy().reshape(len(values), -1)
    return values.to_numpy(zero_copy_only=False)


def _compare(name: str, go: Any, python: Any, tolerance: float | None) -> None:
    go, python = go.reshape(len(go), -1), python.reshape(len(python), -1)
    if go.shape != python.shape:
        raise StagecraftError(f"Go's {name} has the shape {go.shape}, and Python's {python.shape}; nothing was saved")
    if tolerance is None:
        agrees = go == python
    else:
        largest = np.abs(python[np.isfinite(python)]).max(initial=0)
        agrees = np.isclose(go, python, rtol=tolerance, atol=tolerance * largest, equal_nan=True)
    if len(wrong := np.flatnonzero(~agrees.all(axis=1))) > 0:
        row = wrong[0]
        raise StagecraftError(
            f"Go's {name} differs from Python's on {len(wrong)} of {len(go)} rows, so nothing was saved. "
            f"At position {row} it is {go[row].tolist()}, and not {python[row].tolist()}"
        )
