"""Times stagecraft.Features beside ColumnTransformer on `tabular`: time_features.py BINARY PIPELINE TABLE.

Both take the same pandas frame and give a CSR matrix, so our time includes starting the binary and both transfers.
"""

import sys
from functools import partial
from pathlib import Path

import pandas as pd

from time_sklearn import tabular
from timing import SMALL_ROWS, report

sys.path.insert(0, str(Path(__file__).parents[2] / "python" / "src"))

from stagecraft import Features


def main(binary: str, pipeline: str, path: str) -> None:
    table = pd.read_parquet(path)
    for who, stage in ("sklearn", tabular()), ("stagecraft", Features(binary, pipeline)):
        report("Features", who, len(table), partial(stage.fit_transform, table), lambda output: [abs(output).sum()])
        report("Features/small", who, 1, partial(stage.fit_transform, table[:SMALL_ROWS]))


if __name__ == "__main__":
    main(*sys.argv[1:])
