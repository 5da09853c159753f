"""The two stages of Spark ML."""

import os
from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from pyspark.ml import Estimator, Model
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.util import DefaultParamsReader, DefaultParamsWriter, MLReadable, MLReader, MLWritable, MLWriter
from pyspark.sql import DataFrame

from . import _jobs, _place

StrPath = str | os.PathLike[str]
_S = TypeVar("_S", bound="_Stage")

_CONTENT_KEY = "stagecraft"


def _to_path(value: StrPath) -> str:
    return os.fspath(value)


class _Stage(Params, MLWritable, MLReadable[Any]):
    """A binary, and the content of a model file or a pipeline file."""

    binary: Param[str] = Param(Params._dummy(), "binary", "the program that calls cli.Main, on the driver", _to_path)
    driverBinary: Param[str] = Param(
        Params._dummy(), "driverBinary", "its build for the driver, if that is not the executors' platform", _to_path
    )
    selectCols: Param[Sequence[str]] = Param(
        Params._dummy(), "selectCols", "the columns that a transform returns; all if empty", TypeConverters.toListString
    )

    _content: bytes

    def _open(
        self, step: str, binary: StrPath, path: StrPath, selectCols: Sequence[str], driverBinary: StrPath | None
    ) -> None:
        Params.__init__(self)
        self._setDefault(selectCols=[])
        self._set(binary=binary, selectCols=selectCols)
        if driverBinary is not None:
            self._set(driverBinary=driverBinary)
        (self._content,) = _place.call_on_driver(self._binaries()[1], [step, f"--path={os.fspath(path)}"])

    @classmethod
    def _holding(cls: type[_S], content: bytes) -> _S:
        """Return a stage whose params are still to be set."""
        stage = cls.__new__(cls)
        Params.__init__(stage)
        stage._content = content
        return stage

    def _binaries(self) -> tuple[str, str]:
        """Return the executors' binary and the driver's. Neither is looked up in PATH."""
        binary = self.getOrDefault(self.binary)
        driver = self.getOrDefault(self.driverBinary) if self.isDefined(self.driverBinary) else binary
        return os.path.abspath(binary), os.path.abspath(driver)

    def setBinary(self: _S, value: StrPath) -> _S:
        """Set the path of the binary, as after loading a stage on another machine."""
        return self._set(binary=value)

    def setDriverBinary(self: _S, value: StrPath) -> _S:
        """Set the path of the binary's build for the driver."""
        return self._set(driverBinary=value)

    def setSelectCols(self: _S, value: Sequence[str]) -> _S:
        """Set the columns that a transform returns. Others are not computed, and not sent unless they are read."""
        return self._set(selectCols=value)

    def write(self) -> MLWriter:
        return _Writer(self)

    @classmethod
    def read(cls: type[_S]) -> MLReader[_S]:
        return _Reader(cls)


class StagecraftModel(_Stage, Model):
    """A Transformer that runs a Stagecraft model in the given binary.

    The model is a file on the driver, or a directory that Spark saved, and is read at once.
    """

    def __init__(
        self, binary: StrPath, model: StrPath, *, selectCols: Sequence[str] = (), driverBinary: StrPath | None = None
    ) -> None:
        self._open("load-model", binary, model, selectCols, driverBinary)

    def saveModelFile(self, path: StrPath) -> None:
        """Write an ordinary model file on the driver, replacing any old one in one step."""
        _place.call_on_driver(self._binaries()[1], ["save", f"--path={os.fspath(path)}"], [self._content])

    def _transform(self, dataset: DataFrame) -> DataFrame:
        return _jobs.transform(dataset, self._content, self.getOrDefault(self.selectCols), *self._binaries())


class StagecraftEstimator(_Stage, Estimator[StagecraftModel]):
    """An Estimator that fits a Stagecraft pipeline in the given binary, and gives its params to the model.

    The pipeline is a file on the driver, and is read at once.
    """

    def __init__(
        self, binary: StrPath, pipeline: StrPath, *, selectCols: Sequence[str] = (), driverBinary: StrPath | None = None
    ) -> None:
        self._open("load-pipeline", binary, pipeline, selectCols, driverBinary)

    def _fit(self, dataset: DataFrame) -> StagecraftModel:
        content = _jobs.fit(dataset, self._content, self.getOrDefault(self.selectCols), *self._binaries())
        model = StagecraftModel._holding(content)
        model._resetUid(self.uid)  # as Spark's own models do, so that a param map fits both
        return self._copyValues(model)


class _Writer(MLWriter):
    def __init__(self, stage: _Stage) -> None:
        super().__init__()
        self._stage = stage

    def saveImpl(self, path: str) -> None:
        content = {_CONTENT_KEY: self._stage._content.decode()}
        DefaultParamsWriter.saveMetadata(self._stage, path, self.sparkSession, content)


class _Reader(MLReader[_S], Generic[_S]):
    def __init__(self, kind: type[_S]) -> None:
        super().__init__()
        self._kind = kind

    def load(self, path: str) -> _S:
        name = f"{self._kind.__module__}.{self._kind.__name__}"
        metadata = DefaultParamsReader.loadMetadata(path, self.sparkSession, name)
        stage = self._kind._holding(metadata[_CONTENT_KEY].encode())
        stage._resetUid(metadata["uid"])
        DefaultParamsReader.getAndSetParams(stage, metadata)
        return stage
