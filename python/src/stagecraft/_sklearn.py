"""Writes scikit-learn's predictors as the kinds LinearModel and TreeEnsemble."""

from typing import Any

import numpy as np
from sklearn import dummy, ensemble, linear_model, svm, tree
from sklearn.base import is_classifier

from ._worker import StagecraftError

State = dict[str, Any]

_FORESTS = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
_LINKS = {"IdentityLink": "identity", "LogLink": "exp"}


def export(predictor: Any) -> tuple[str, State]:
    """Return the kind and the state of the stage that gives a fitted predictor's answers."""
    if isinstance(predictor, tree.DecisionTreeClassifier | tree.DecisionTreeRegressor):
        kind, state = "TreeEnsemble", _forest(predictor, [predictor])
    elif isinstance(predictor, _FORESTS):
        kind, state = "TreeEnsemble", _forest(predictor, predictor.estimators_)
    elif isinstance(predictor, ensemble.GradientBoostingClassifier | ensemble.GradientBoostingRegressor):
        kind, state = "TreeEnsemble", _boosted(predictor)
    elif isinstance(predictor, ensemble.HistGradientBoostingClassifier | ensemble.HistGradientBoostingRegressor):
        kind, state = "TreeEnsemble", _histogram_boosted(predictor)
    elif _is_linear(predictor):
        kind, state = "LinearModel", _linear(predictor)
    else:
        raise StagecraftError(
            f"{type(predictor).__name__} is not supported; use XGBoost, LightGBM, or scikit-learn's linear models, "
            "decision trees, random forests, extra trees or gradient boosting"
        )
    if is_classifier(predictor):
        state["classes"] = len(predictor.classes_)
    if hasattr(predictor, "feature_names_in_"):
        state["featureNames"] = predictor.feature_names_in_.tolist()
    return kind, state


def _is_linear(predictor: Any) -> bool:
    is_of_package = any(base.__module__.startswith("sklearn.linear_model.") for base in type(predictor).__mro__)
    return (is_of_package or isinstance(predictor, svm.LinearSVC | svm.LinearSVR)) and hasattr(predictor, "coef_")


def _linear(predictor: Any) -> State:
    stored = predictor.coef_
    coefficients = np.atleast_2d(stored.toarray() if hasattr(stored, "toarray") else stored)
    intercepts = np.broadcast_to(predictor.intercept_, len(coefficients))
    state = {"coefficients": coefficients.tolist(), "intercepts": intercepts.tolist(), "refuseNaN": True}
    if not is_classifier(predictor):
        loss = getattr(predictor, "_base_loss", None)  # only the generalised linear models have one
        return state | ({"link": _LINKS[type(loss.link).__name__]} if loss else {})
    state["decision"] = "score"
    if isinstance(predictor, linear_model.LogisticRegression):
        state["link"] = "softmax" if len(coefficients) > 1 else "sigmoid"
    elif getattr(predictor, "loss", None) == "log_loss":
        state["link"] = "sigmoidShares" if len(coefficients) > 1 else "sigmoid"
    elif hasattr(predictor, "predict_proba"):
        raise StagecraftError(f"the probabilities of {predictor} are not supported; use the loss log_loss")
    return state


def _forest(predictor: Any, members: list[Any]) -> State:
    values = [member.tree_.value.reshape(member.tree_.node_count, -1) for member in members]
    state = {
        "features": predictor.n_features_in_,
        "base": [0.0] * values[0].shape[1],
        "trees": [_tree(member.tree_, value) for member, value in zip(members, values, strict=True)],
        "vectorLeaves": values[0].shape[1] > 1,
        "float32Inputs": True,
        "divisor": len(members),
    }
    return state | ({"link": "identity", "decision": "probability"} if is_classifier(predictor) else {})


def _boosted(predictor: Any) -> State:
    start = predictor.init_
    if start != "zero" and not isinstance(start, dummy.DummyClassifier | dummy.DummyRegressor):
        raise StagecraftError(f"gradient boosting that starts from {type(start).__name__} is not supported")
    base = predictor._raw_predict_init(np.zeros((1, predictor.n_features_in_))).ravel()
    state = {
        "features": predictor.n_features_in_,
        "base": base.tolist(),
        "trees": [
            _tree(member.tree_, predictor.learning_rate * member.tree_.value) | {"output": output}
            for stage in predictor.estimators_
            for output, member in enumerate(stage)
        ],
        "float32Inputs": True,
        "refuseNaN": True,
    }
    if not is_classifier(predictor):
        return state
    if len(base) > 1:
        return state | {"link": "softmax", "decision": "score"}
    return state | {"link": "sigmoid", "decision": "nonNegative", "scale": 2 if predictor.loss == "exponential" else 1}


def _tree(nodes: Any, values: Any) -> State:
    return {
        "left": nodes.children_left.tolist(),
        "right": nodes.children_right.tolist(),
        "feature": np.maximum(nodes.feature, 0).tolist(),
        "threshold": _thresholds(nodes.threshold),
        "value": values.ravel().tolist(),
        "missingLeft": nodes.missing_go_to_left.astype(bool).tolist(),
    }


def _histogram_boosted(predictor: Any) -> State:
    slots = np.arange(predictor.n_features_in_)
    codings = []
    if predictor.is_categorical_ is not None:
        # The trees number the categorical columns first, and know a category by its place in the encoder.
        categorical = slots[predictor.is_categorical_]
        slots = np.concatenate([categorical, slots[~predictor.is_categorical_]])
        known = predictor._preprocessor.named_transformers_["encoder"].categories_
        for slot, values in zip(categorical.tolist(), known, strict=True):
            codings.append({"feature": slot, "values": values[~np.isnan(values)].tolist()})
    base = predictor._baseline_prediction.ravel()
    state = {
        "features": predictor.n_features_in_,
        "base": base.tolist(),
        "trees": [
            _histogram_tree(member, slots) | {"output": output}
            for iteration in predictor._predictors
            for output, member in enumerate(iteration)
        ],
        "codings": codings,
    }
    if is_classifier(predictor):
        return state | {"link": "softmax" if len(base) > 1 else "sigmoid", "decision": "score"}
    return state | {"link": _LINKS[type(predictor._loss.link).__name__]}


def _histogram_tree(member: Any, slots: Any) -> State:
    nodes = member.nodes
    is_leaf = nodes["is_leaf"].astype(bool)
    categories = {}
    for node in np.flatnonzero(nodes["is_categorical"].astype(bool) & ~is_leaf).tolist():
        words = member.raw_left_cat_bitsets[nodes["bitset_idx"][node]].astype("<u4")
        categories[node] = np.flatnonzero(np.unpackbits(words.view(np.uint8), bitorder="little")).tolist()
    return {
        "left": np.where(is_leaf, -1, nodes["left"].astype(int)).tolist(),
        "right": np.where(is_leaf, -1, nodes["right"].astype(int)).tolist(),
        "feature": slots[nodes["feature_idx"]].tolist(),
        "threshold": _thresholds(nodes["num_threshold"]),
        "value": nodes["value"].tolist(),
        "missingLeft": nodes["missing_go_to_left"].astype(bool).tolist(),
        "categories": categories,
    }


def _thresholds(values: Any) -> list[float | str]:
    """A split that only sets the missing values apart has an infinite threshold, which JSON holds as text."""
    return ["Infinity" if value == np.inf else value for value in values.tolist()]
