"""Runs the steps of a binary's `worker` command, whose help describes what they read and reply.

Spark's tasks carry this module with them, so it imports nothing else of the package.
"""

import errno
import os
import platform
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import IO

import pyarrow as pa

OPAQUE = pa.month_day_nano_interval()  # a type that no stage computes with

_LENGTH_BYTES = 8
_LOG_TAIL_BYTES = 4096
_EXIT_SECONDS = 10
_GOARCH = {"x86_64": "amd64", "aarch64": "arm64"}


class StagecraftError(Exception):
    """The binary could not run, refused its input or crashed."""


class Ended(Exception):
    """The worker stopped listening, or its reply stops short. Raised within `start`, it becomes a StagecraftError."""


@dataclass(frozen=True)
class Place:
    """Where a worker runs, as its errors tell of it."""

    name: str = "this machine"
    cores: int | None = None  # all, if None
    error_prefix: str = ""
    memory_advice: str = ""
    platform_advice: str = ""


_HERE = Place()


class Worker:
    """The two ends of a running step."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests = requests
        self._replies = replies
        self._writer: pa.ipc.RecordBatchStreamWriter | None = None
        self._reader: pa.ipc.RecordBatchStreamReader | None = None

    def send(self, message: bytes) -> None:
        with _noticing_the_end():
            self._requests.write(len(message).to_bytes(_LENGTH_BYTES, "little"))
            self._requests.write(message)

    def send_rows(self, batch: pa.RecordBatch) -> None:
        with _noticing_the_end():
            self._writer = self._writer or pa.ipc.new_stream(self._requests, batch.schema)
            self._writer.write_batch(batch)
            self._requests.flush()

    def send_table(self, table: pa.Table, batch_rows: int) -> None:
        with _noticing_the_end():
            self._writer = pa.ipc.new_stream(self._requests, table.schema)
            self._writer.write_table(table, batch_rows)

    def receive_rows(self) -> pa.Table:
        """Return the answer to the last batch, which an empty batch ends."""
        with _noticing_the_end():
            self._reader = self._reader or pa.ipc.open_stream(self._replies)
            batches = []
            while (batch := self._reader.read_next_batch()).num_rows > 0:
                batches.append(batch)
            return pa.Table.from_batches(batches, self._reader.schema)

    def end_input(self) -> None:
        with _noticing_the_end():
            if self._writer:
                self._writer.close()
            self._requests.close()

    def replies(self) -> list[bytes]:
        """End the input, and return the messages of the reply."""
        messages = list(self.each_reply())
        if not messages:
            raise Ended
        return messages

    def each_reply(self) -> Iterator[bytes]:
        """End the input, and yield the messages of the reply as they arrive."""
        self.end_input()
        with _noticing_the_end():
            while length := self._replies.read(_LENGTH_BYTES):
                size = int.from_bytes(length, "little")
                message = self._replies.read(size)
                if len(message) < size:
                    raise Ended
                yield message


def call(binary: str, arguments: Sequence[str], messages: Iterable[bytes] = (), place: Place = _HERE) -> list[bytes]:
    """Run a step that reads no rows, and return its replies."""
    with start(binary, arguments, messages, place) as worker:
        return worker.replies()


@contextmanager
def start(binary: str, arguments: Sequence[str], messages: Iterable[bytes], place: Place = _HERE) -> Iterator[Worker]:
    """Run a step for the length of a block, and raise StagecraftError unless it succeeds.

    It replies on a socket, which nothing that a user's code prints can reach. If this process is
    killed, the socket closes and the worker exits.
    """
    with ExitStack() as stack:
        log = stack.enter_context(tempfile.TemporaryFile())
        ours, theirs = (stack.enter_context(end) for end in socket.socketpair())
        ours.settimeout(None)
        try:
            process = subprocess.Popen(
                [binary, "worker", *arguments, f"--socket={theirs.fileno()}"],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                pass_fds=[theirs.fileno()],
                env=os.environ | ({"GOMAXPROCS": str(place.cores)} if place.cores else {}),
            )
        except OSError as error:
            raise StagecraftError(_why_not_started(binary, error, place)) from None
        assert process.stdin is not None
        ended = False
        try:
            theirs.close()
            worker = Worker(process.stdin, stack.enter_context(ours.makefile("rb")))
            for message in messages:
                worker.send(message)
            yield worker
            process.wait()
        except Ended:
            ended = True
            with suppress(subprocess.TimeoutExpired):
                process.wait(_EXIT_SECONDS)
        finally:
            process.kill()
            process.wait()
            with suppress(BrokenPipeError):
                process.stdin.close()
            tail = _relay(log)
    if ended or process.returncode != 0:
        raise StagecraftError(place.error_prefix + _why_failed(process.returncode, tail, place))


@contextmanager
def _noticing_the_end() -> Iterator[None]:
    try:
        yield
    except (OSError, StopIteration, pa.ArrowInvalid) as error:
        raise Ended from error


def _relay(log: IO[bytes]) -> str:
    """Copy what a worker printed to this process's stderr, and return the end of it."""
    with open(log.fileno(), encoding="utf-8", errors="replace", closefd=False) as text:
        text.seek(0)
        shutil.copyfileobj(text, sys.stderr)
    log.seek(max(0, os.fstat(log.fileno()).st_size - _LOG_TAIL_BYTES))
    return log.read().decode(errors="replace").strip()


def _why_failed(status: int, tail: str, place: Place) -> str:
    if status == 1 and tail:
        return tail.rpartition("\n")[2].replace(f'other("{OPAQUE}")', "of a mixed or unsupported type")
    if status < 0:
        cause = f"the worker was ended by signal {-status} ({signal.strsignal(-status)})"
        if status == -signal.SIGKILL:
            cause += place.memory_advice
    else:
        cause = f"the worker exited with status {status} before it had finished; its main must call cli.Main"
    return f"{cause}. Its output ends:\n{tail}" if tail else cause


def _why_not_started(binary: str, error: OSError, place: Place) -> str:
    # An executable whose dynamic loader is missing is reported as missing itself.
    if error.errno == errno.ENOEXEC or (error.errno == errno.ENOENT and os.path.exists(binary)):
        system, machine = platform.system().lower(), _GOARCH.get(platform.machine(), platform.machine())
        return (
            f"{binary} is not built for {place.name}, which is {system}/{machine}; "
            f"build it with CGO_ENABLED=0 GOOS={system} GOARCH={machine}{place.platform_advice}"
        )
    hint = "; make it executable with chmod +x" if error.errno == errno.EACCES and os.path.isfile(binary) else ""
    return f"cannot run {binary}: {error.strerror}{hint}"
