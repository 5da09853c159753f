"""What runs on the driver: asks the binary what a job needs, and has Spark run it."""

import hashlib
import json
import tempfile
import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyspark import RDD, SparkContext, SparkFiles, cloudpickle
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import types as T
from pyspark.sql.pandas.types import to_arrow_schema

from stagecraft import _worker

from . import _place, _schema, _tasks

# The most states that one process merges. More partitions are merged in a tree.
FAN_IN = 32

_STATES = T.StructType([T.StructField("partition", T.LongType()), T.StructField("state", T.BinaryType())])
_shipping = threading.Lock()

for _module in _place, _tasks, _worker:
    cloudpickle.register_pickle_by_value(_module)


def transform(dataset: DataFrame, model: bytes, select: Sequence[str], binary: str, driver_binary: str) -> DataFrame:
    schema, options = _schema.describe(dataset.schema), _options(select)
    read, written, planned = _place.call_on_driver(driver_binary, ["plan", *options], [model, schema])
    reads, writes = json.loads(read), set(json.loads(written))
    fields = {field.name: field for field in dataset.schema}
    output = T.StructType(
        [_schema.spark_field(f) if f.name in writes else fields[f.name] for f in pa.ipc.open_stream(planned).schema]
    )
    sent = list(dict.fromkeys(reads + [name for name in output.names if name not in writes]))
    places = {name: place for place, name in enumerate(sent)}
    task = partial(
        _tasks.Job(_ship(dataset.sparkSession.sparkContext, binary), model, schema, reads).transform,
        options=options,
        sources=[-1 if name in writes else places[name] for name in output.names],
        output=to_arrow_schema(_schema.carrier(output)),  # type: ignore[arg-type]
    )
    return _schema.map_in_arrow(dataset, sent, task, output)


def fit(dataset: DataFrame, pipeline: bytes, select: Sequence[str], binary: str, driver_binary: str) -> bytes:
    schema, shipped = _schema.describe(dataset.schema), None
    begin = ["begin", f"--time-zone={_time_zone(dataset.sparkSession)}", *_options(select)]
    read, stages = _place.call_on_driver(driver_binary, begin, [pipeline, schema])
    while (reads := json.loads(read)) is not None:
        shipped = shipped or _ship(dataset.sparkSession.sparkContext, binary)
        states = _run_pass(dataset, _tasks.Job(shipped, stages, schema, reads))
        read, stages = _place.call_on_driver(driver_binary, ["finish"], [stages, schema, *states])
    return stages


def _run_pass(dataset: DataFrame, job: _tasks.Job) -> list[bytes]:
    """Run one Spark job, and return at most FAN_IN states, in the order of their rows."""
    states = _schema.map_in_arrow(dataset, job.reads, job.accumulate, _STATES)
    tree: RDD[Any] = states.rdd
    if tree.getNumPartitions() <= FAN_IN:
        return [state for _, state in sorted(states.collect())]  # spares each task a second Python process
    while (count := tree.getNumPartitions()) > FAN_IN:
        groups = tree.partitionBy(-(-count // FAN_IN), lambda partition: partition // FAN_IN)
        tree = groups.mapPartitionsWithIndex(job.merge)
    return [state for _, state in tree.collect()]


def _time_zone(session: SparkSession) -> str:
    """Return the session's zone as a name or an offset. Spark itself reads its other spellings, such as GMT+8."""
    jvm: Any = session._jvm
    zone = jvm.org.apache.spark.sql.catalyst.util.DateTimeUtils.getZoneId(
        session.conf.get("spark.sql.session.timeZone")
    )
    name: str = zone.normalized().getId()
    return "UTC" if name == "Z" else name


def _options(select: Sequence[str]) -> list[str]:
    return [f"--select={name}" for name in select]


def _ship(context: SparkContext, binary: str) -> str:
    """Add a binary to Spark's files, and return its name there. Each build has a name of its own."""
    try:
        content = Path(binary).read_bytes()
    except OSError as error:
        raise _worker.StagecraftError(f"cannot read {binary}: {error.strerror}") from None
    name = f"stagecraft-{hashlib.sha256(content).hexdigest()[:16]}"
    with _shipping:
        if not Path(SparkFiles.get(name)).exists():
            # Spark serves this copy for as long as it runs, and then deletes the directory.
            copy = Path(tempfile.mkdtemp(dir=SparkFiles.getRootDirectory()), name)
            copy.write_bytes(content)
            context.addFile(copy.as_uri())
    return name
