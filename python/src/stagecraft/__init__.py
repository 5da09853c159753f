"""Stagecraft pipelines, with your own Go functions, in scikit-learn."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._worker import StagecraftError

if TYPE_CHECKING:
    from ._features import Features
    from ._saving import save_model

__all__ = ["Features", "StagecraftError", "save_model"]

_MODULES = {"Features": "._features", "save_model": "._saving"}


def __getattr__(name: str) -> Any:
    """Import scikit-learn only on demand: a Spark driver uses this package's worker, and may lack it."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
