"""Trains 500 trees on 50 features, and times XGBoost's and LightGBM's C APIs on them: time_boosters.py DIR.

It saves the models and the rows for the Go side. Each library scores on one thread. The arguments of every
call are made beforehand, so Python adds only the call itself, which is about a microsecond.
"""

import ctypes
import importlib
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from timing import report, workloads

# These are untyped here, because the script reaches the C libraries through their private names.
lightgbm: Any = importlib.import_module("lightgbm")
xgboost: Any = importlib.import_module("xgboost")

TREES, FEATURES, TRAINING_ROWS, ROWS, SINGLE_ROWS = 500, 50, 20_000, 10_000, 1024

Scorer = Callable[[Any], Callable[[], Any]]  # prepares the call that scores some rows


def table(rows: int, seed: int) -> tuple[Any, Any]:
    """Returns features of which a tenth are missing, and a noisy label that depends on all of them."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, FEATURES))
    y = x @ np.linspace(1, 0.1, FEATURES) + 2 * np.sin(3 * x[:, 0]) + x[:, 1] * x[:, 2] + random.normal(size=rows)
    x[random.random(x.shape) < 0.1] = np.nan
    return x, y


def xgboost_scorer(path: Path, depth: int) -> Scorer:
    """Returns XGBoost's in-place prediction on float32 rows, which serves one row and many."""
    if not path.exists():
        xgboost.train({"max_depth": depth, "eta": 0.05}, xgboost.DMatrix(*table(TRAINING_ROWS, 1)), TREES).save_model(
            path
        )
    booster, library, proxy = xgboost.Booster({"nthread": 1}, model_file=path), xgboost.core._LIB, ctypes.c_void_p()
    booster.set_param("nthread", 1)
    library.XGProxyDMatrixCreate(ctypes.byref(proxy))
    settings = {"type": 0, "training": False, "iteration_begin": 0, "iteration_end": 0, "strict_shape": False}
    config = json.dumps({**settings, "missing": float("nan"), "cache_id": 0}).encode()

    def prepare(rows: Any) -> Callable[[], Any]:
        rows = rows.astype(np.float32)
        shape, dimensions, out = ctypes.POINTER(ctypes.c_uint64)(), ctypes.c_uint64(), ctypes.POINTER(ctypes.c_float)()
        results = ctypes.byref(shape), ctypes.byref(dimensions), ctypes.byref(out)
        arguments = booster.handle, json.dumps(rows.__array_interface__).encode(), config, proxy, *results

        def call(_kept: Any = (rows, booster)) -> Any:
            library.XGBoosterPredictFromDense(*arguments)
            return out

        return call

    return prepare


def lightgbm_scorer(path: Path) -> Scorer:
    """Returns LightGBM's fast call for one row, and its call for a matrix."""
    if not path.exists():
        lightgbm.train({"verbose": -1}, lightgbm.Dataset(*table(TRAINING_ROWS, 1)), TREES).save_model(path)
    booster, library, fast = lightgbm.Booster(model_file=path), lightgbm.basic._LIB, ctypes.c_void_p()
    normal, doubles, one_thread, length = 0, 1, b"num_threads=1", ctypes.byref(ctypes.c_int64())
    library.LGBM_BoosterPredictForMatSingleRowFastInit(
        booster._handle, normal, 0, -1, doubles, FEATURES, one_thread, ctypes.byref(fast)
    )

    def prepare(rows: Any) -> Callable[[], Any]:
        out, data = (ctypes.c_double * len(rows))(), ctypes.c_void_p(rows.ctypes.data)
        function = library.LGBM_BoosterPredictForMatSingleRowFast
        arguments: tuple[Any, ...] = fast, data, length, out
        if len(rows) > 1:
            function = library.LGBM_BoosterPredictForMat
            arguments = booster._handle, data, doubles, len(rows), FEATURES, 1, normal, 0, -1, one_thread, length, out

        def call(_kept: Any = (rows, booster)) -> Any:
            function(*arguments)
            return out

        return call

    return prepare


def measure(name: str, prepare: Scorer, rows: Any) -> None:
    report(name, "c-api", ROWS, prepare(rows), lambda out: [sum(map(abs, out[:ROWS]))])
    calls = [prepare(rows[i : i + 1]) for i in range(SINGLE_ROWS)]
    report(name + "/row", "c-api", SINGLE_ROWS, lambda: [call() for call in calls])


def main(folder: str) -> None:
    models = Path(folder, "boosters")
    models.mkdir(exist_ok=True)
    rows, _ = table(ROWS, 2)
    rows.astype("<f8").tofile(models / "rows.bin")
    scorers: dict[str, Callable[[], Scorer]] = {
        "xgboost-depth-6": lambda: xgboost_scorer(models / "xgboost-depth-6.ubj", 6),
        "xgboost-depth-8": lambda: xgboost_scorer(models / "xgboost-depth-8.ubj", 8),
        "lightgbm": lambda: lightgbm_scorer(models / "lightgbm.txt"),
    }
    for workload in workloads(folder):
        if workload["name"] in scorers:
            measure(workload["name"], scorers[workload["name"]](), rows)


if __name__ == "__main__":
    main(sys.argv[1])
