import json
import os
import re
import subprocess
import sys
import urllib.request
from pathlib import Path

from sklearn.datasets import load_wine

import stagecraft

EXAMPLE = Path(__file__).parents[3] / "examples" / "training"


def test_the_example_goes_from_a_go_function_to_a_server(tmp_path):
    app, model = tmp_path / "app", tmp_path / "wine.json"
    subprocess.run(["go", "build", "-o", app, "."], cwd=EXAMPLE, check=True)
    with_package = os.environ | {"PYTHONPATH": str(Path(stagecraft.__file__).parents[1])}
    subprocess.run([sys.executable, EXAMPLE / "train.py", app, model], env=with_package, check=True)

    wines, cultivars = load_wine(return_X_y=True, as_frame=True)
    rows = wines[["alcohol", "color_intensity", "proline", "flavanoids", "total_phenols"]].to_dict("records")
    serve = [app, "serve", model, "--select", "prediction", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(found[0] for line in server.stderr if (found := re.search(r"127\.0\.0\.1:\d+", line)))
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(f"http://{address}/v1/models/wine:predict", json.dumps({"instances": rows}).encode()) as r:
                predictions = [row["prediction"] for row in json.load(r)["predictions"]]
        finally:
            server.terminate()
    assert (cultivars == predictions).mean() > 0.95
