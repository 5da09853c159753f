"""Stagecraft pipelines, with your own Go functions, as stages of Spark ML."""

from stagecraft import StagecraftError

from ._stages import StagecraftEstimator, StagecraftModel

__all__ = ["StagecraftError", "StagecraftEstimator", "StagecraftModel"]

# Saved stages name their class, which must not tie them to the package's layout.
StagecraftEstimator.__module__ = StagecraftModel.__module__ = __name__
