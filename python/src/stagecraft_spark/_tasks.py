"""What runs on the executors. Tasks carry this module, _place and _worker, so nothing is installed there."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import chain

import pyarrow as pa
from pyspark import SparkFiles, TaskContext

from stagecraft._worker import Worker, start

from . import _place


@dataclass(frozen=True)
class Job:
    """What every task of a transform or a pass needs."""

    binary: str  # its name among Spark's files
    stages: bytes  # the model or the pipeline
    schema: bytes  # of the whole table
    reads: Sequence[str]  # the columns that the worker reads, which come first in each batch

    def transform(
        self, batches: Iterable[pa.RecordBatch], options: Sequence[str], sources: Sequence[int], output: pa.Schema
    ) -> Iterator[pa.RecordBatch]:
        """Yield the output's rows. Sources has each column's place in a batch, or -1 if the worker writes it."""
        if (rows := _unless_empty(batches)) is None:
            return
        with self._start("transform", *options) as worker:
            for batch in rows:
                worker.send_rows(self._read_columns(batch))
                *written, positions = worker.receive_rows().combine_chunks().columns
                if len(positions) == 0:
                    continue
                columns = []
                for source, field in zip(sources, output, strict=True):
                    if source < 0:
                        columns.append(written.pop(0).cast(field.type))
                    elif len(positions) < batch.num_rows:
                        columns.append(batch.column(source).take(positions))
                    else:
                        columns.append(batch.column(source))
                yield from pa.table(columns, names=output.names).to_batches()
            worker.end_input()

    def accumulate(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """Yield a row of the partition's number and state, unless it is empty."""
        if (rows := _unless_empty(batches)) is None:
            return
        with self._start("accumulate") as worker:
            for batch in rows:
                worker.send_rows(self._read_columns(batch))
            (state,) = worker.replies()
        task = TaskContext.get()
        assert task is not None
        yield pa.record_batch({"partition": [task.partitionId()], "state": [state]})

    def merge(self, partition: int, states: Iterable[tuple[int, bytes]]) -> Iterator[tuple[int, bytes]]:
        """Yield the partition's number and its numbered states merged in order, unless it has none."""
        if ordered := sorted(states):
            with self._start("merge") as worker:
                for _, state in ordered:
                    worker.send(state)
                (merged,) = worker.replies()
            yield partition, merged

    def _start(self, *arguments: str) -> AbstractContextManager[Worker]:
        return start(SparkFiles.get(self.binary), arguments, [self.stages, self.schema], _place.of_task())

    def _read_columns(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        return batch.select(range(len(self.reads))).rename_columns(self.reads)


def _unless_empty(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch] | None:
    rest = iter(batches)
    first = next(rest, None)
    return None if first is None else chain([first], rest)
