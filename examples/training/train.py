"""Trains XGBoost on the Go features, and saves the whole model: train.py BINARY MODEL.json.

The data is UCI's Wine (Forina and others, CC BY 4.0), as scikit-learn ships it.
"""

import sys
from pathlib import Path

from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from xgboost import XGBClassifier

from stagecraft import Features, save_model

binary, output = sys.argv[1:]
wines, cultivars = load_wine(return_X_y=True, as_frame=True)
train, test, train_y, test_y = train_test_split(wines, cultivars, stratify=cultivars, random_state=0)

features = Features(binary, Path(__file__).with_name("pipeline.json"))
whole = make_pipeline(features, XGBClassifier(n_estimators=30, max_depth=3)).fit(train, train_y)
print(f"accuracy on {len(test)} held-out wines: {whole.score(test, test_y):.2f}")
save_model(whole, output, check=wines)
