"""Run an agent on entries. It runs in other processes, so a timeout or a crash costs one entry and no more."""

import json
import shlex
import shutil
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from goldset.errors import InvalidError
from goldset.grading.outcomes import SHAPE, to_outcome
from goldset.grading.processes import NoOutcomeError, Process, Processes
from goldset.grading.replay import fixtures_of
from goldset.model.draft import Observed
from goldset.model.entry import Entry
from goldset.progress import Progress

_IMPORT_SECONDS = 300
_EXIT_SECONDS = 5


@dataclass(frozen=True)
class Agent:
    """Give one of `function`, as "module:function", and `command`, which is split as a shell would and run by none."""

    function: str | None = None
    command: str | None = None
    repeats: int = 1
    concurrency: int = 4
    timeout: float = 120

    @property
    def name(self) -> str:
        """A command's arguments are left out, since they may hold a secret."""
        return self.function or Path(self.arguments()[0]).name

    def arguments(self) -> list[str]:
        if self.function and not self.command:
            if not all(self.function.rpartition(":")):
                raise InvalidError(f'"{self.function}" names no function. Write MODULE:FUNCTION, as in agent:answer.')
            return [sys.executable, "-P", "-u", str(Path(__file__).with_name("worker.py")), self.function]
        with suppress(ValueError):
            if not self.function and (words := shlex.split(self.command or "")):
                return words
        raise InvalidError("Give either --agent MODULE:FUNCTION, or --command with its quotes closed.")


class Runner:
    """A context manager. On entering, a Python agent is imported, so that a wrong name is refused before any work."""

    def __init__(self, agent: Agent, folder: Path, *, mute: bool = False) -> None:
        self._agent, self._folder = agent, folder
        self._processes = Processes(agent.arguments(), folder, mute=mute)
        self._idle: list[Process] = []
        self.takes: list[str] | None = None
        """What a Python agent asks for."""

    def __enter__(self) -> Self:
        program = self._agent.arguments()[0]
        try:
            if self._agent.function:
                self._idle.append(self._worker())
            elif not shutil.which(program) and not shutil.which(self._folder / program):
                raise NoOutcomeError("it was not found, or is not executable")
        except NoOutcomeError as error:
            hint = "\nIt is imported from the current folder, by goldset's Python. For another, use --command."
            raise InvalidError(f"Can't run {self._agent.name}: {error}.{hint * ('Module' in str(error))}") from None
        finally:
            if not self._idle and self._agent.function:
                self._processes.close()
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            for process in self._idle:  # They get to end by themselves, and so to send off their traces and logs.
                with suppress(NoOutcomeError):
                    self._processes.ask(process, b"", _EXIT_SECONDS, last=True)
        finally:
            self._processes.close()

    def run(self, entries: Sequence[Entry], progress: Progress) -> list[list[Observed]]:
        """For each entry, the outcome of each repeat."""
        repeats = self._agent.repeats
        with ThreadPoolExecutor(self._agent.concurrency) as pool:
            try:
                futures = [[pool.submit(self._outcome, entry) for _ in range(repeats)] for entry in entries]
                for done, _ in enumerate(as_completed([one for own in futures for one in own]), 1):
                    progress("Running the agent", done, len(entries) * repeats)
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                self._processes.close()
                raise
        return [[future.result() for future in own] for own in futures]

    def _outcome(self, entry: Entry) -> Observed:
        history = [message.to_dict() | {"content": message.content} for message in entry.history]
        request = {"id": entry.id, "query": entry.query, "history": history, "context": entry.context}
        request["fixtures"] = fixtures_of(entry)
        try:
            value, latency = self._call(request, entry) if self._agent.function else self._command(request)
            outcome = to_outcome(value, "what it returned")
        except (NoOutcomeError, InvalidError) as error:
            return Observed(error=" ".join(str(error).split()).encode(errors="replace").decode())
        except RecursionError:
            return Observed(error="what it returned is nested too deeply")
        return outcome if outcome.latency_ms is not None else outcome.replace(latency_ms=round(latency, 1))

    def _worker(self) -> Process:
        process = self._processes.start()
        if "error" in (reply := json.loads(self._processes.ask(process, b"", _IMPORT_SECONDS))):
            self._processes.end(process)
            raise NoOutcomeError(reply["error"])
        self.takes = reply["value"]
        return process

    def _call(self, request: dict[str, Any], entry: Entry) -> tuple[Any, float]:
        try:
            process = self._idle.pop()
        except IndexError:
            process = self._worker()
        request |= {"entry": entry.to_dict()} if "entry" in (self.takes or ()) else {}
        reply = json.loads(self._processes.ask(process, _line(request), self._agent.timeout))
        self._idle.append(process)
        if "error" in reply:
            raise NoOutcomeError(reply["error"])
        return reply["value"], reply["latency_ms"]

    def _command(self, request: dict[str, Any]) -> tuple[Any, float]:
        """Its outcome is the JSON that ends its output, so it may log before that."""
        start = time.perf_counter()
        output = self._processes.ask(self._processes.start(), _line(request), self._agent.timeout, last=True).strip()
        for text in output, output[output.rfind(b"\n{") + 1 :], output.rpartition(b"\n")[2]:
            with suppress(ValueError, RecursionError):
                return json.loads(text), (time.perf_counter() - start) * 1000
        raise NoOutcomeError(f"its output doesn't end in JSON, which must be {SHAPE}")


def _line(request: dict[str, Any]) -> bytes:
    return json.dumps(request).encode() + b"\n"
