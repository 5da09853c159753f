"""Starts workers on the driver or in a task. Tasks carry this module with them."""

from collections.abc import Iterable, Sequence

from pyspark import TaskContext

from stagecraft import _worker

_MEMORY_ADVICE = "; if memory ran out, raise spark.executor.memoryOverhead"
_PLATFORM_ADVICE = ". Where the driver and the executors differ, give the driver's build as driverBinary"


def of_task() -> _worker.Place:
    task = TaskContext.get()
    assert task is not None
    prefix = f"partition {task.partitionId()}: "
    return _worker.Place("this executor", task.cpus(), prefix, _MEMORY_ADVICE, _PLATFORM_ADVICE)


def call_on_driver(binary: str, arguments: Sequence[str], messages: Iterable[bytes] = ()) -> list[bytes]:
    return _worker.call(binary, arguments, messages, _worker.Place("the driver", platform_advice=_PLATFORM_ADVICE))
