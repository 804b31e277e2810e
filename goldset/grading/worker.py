"""Calls a Python agent in a process of its own: a line of JSON comes in for each entry, and one goes out.

It is run as a script, and imports nothing of goldset's unless the agent asks for the entry.
"""

import importlib
import inspect
import json
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from functools import cache, reduce
from pathlib import Path
from typing import Any

_NAMES = {name: name for name in ("query", "history", "messages", "context", "fixtures", "entry")}
_NAMES |= {"case": "entry", "tool_fixtures": "fixtures"}


class UnsuitableError(Exception):
    """The target is no function that can be called for an entry."""


def load(target: str) -> Callable[..., Any]:
    """`package.module:function` or `folder/file.py:function`. The function may be an attribute's, as in `bot.ask`."""
    module, _, name = target.rpartition(":")
    sys.path.insert(0, str(Path.cwd()))
    if module.endswith(".py") or "/" in module:
        sys.path.insert(0, str(Path(module).resolve().parent))
        module = Path(module).stem
    function: Any = reduce(getattr, name.split("."), importlib.import_module(module))
    if not callable(function):
        raise UnsuitableError(f"{name} is not a function")
    return function  # type: ignore[no-any-return]


def wishes(function: Callable[..., Any]) -> list[tuple[str | None, str]]:
    """For each argument to pass: its keyword, or None to pass it by position, and what it gets."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.kind != p.VAR_KEYWORD]
    named = {_NAMES.get(p.name) for p in parameters}
    found: list[tuple[str | None, str]] = []
    for place, p in enumerate(parameters):
        wish = "entry" if str(p.annotation).rstrip("'>").rpartition(".")[2] == "Entry" else _NAMES.get(p.name)
        if not wish and place == 0 and named.isdisjoint({"query", "entry", "messages"}):
            wish = "query"
        if wish:
            found.append((None if p.kind in (p.POSITIONAL_ONLY, p.VAR_POSITIONAL) else p.name, wish))
        elif p.default is p.empty and p.kind != p.VAR_POSITIONAL:
            raise UnsuitableError(f'nothing can be passed as "{p.name}". Parameters may be named {", ".join(_NAMES)}')
    if not found:
        raise UnsuitableError("it has no parameter for the query")
    return found


def argument(wish: str, request: dict[str, Any]) -> Any:
    if wish == "entry":
        from goldset.model.entry import Entry

        return Entry.parse(request["entry"], "entry")
    if wish == "messages":
        return [*request["history"], {"role": "user", "content": request["query"]}]
    return request[wish]


@cache
def event_loop() -> Any:
    """One for all entries, since an agent's clients may be bound to it."""
    import asyncio

    return asyncio.new_event_loop()


def call(function: Callable[..., Any], wanted: list[tuple[str | None, str]], request: dict[str, Any]) -> Any:
    given = [(keyword, argument(wish, request)) for keyword, wish in wanted]
    start = time.perf_counter()
    value = function(*(v for keyword, v in given if not keyword), **{keyword: v for keyword, v in given if keyword})
    if inspect.isawaitable(value):
        value = event_loop().run_until_complete(value)
    latency = (time.perf_counter() - start) * 1000
    if (
        isinstance(value, str | dict | list | None)
        or hasattr(value, "model_dump")
        or hasattr(value, "__dataclass_fields__")
    ):
        return {"value": value, "latency_ms": latency}
    return {"error": f"it returned a {type(value).__name__}, which is neither text nor a dict"}


def plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump()
    if fields := getattr(value, "__dataclass_fields__", None):
        return {name: getattr(value, name) for name in fields}
    return value.tolist() if hasattr(value, "tolist") else str(value)


def describe(error: BaseException) -> str:
    if isinstance(error, UnsuitableError):
        return str(error)
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith(os.getcwd() + os.sep)]  # noqa: PTH109
    frames = [frame for frame in frames if "site-packages" not in frame.filename and frame.filename != __file__]
    where = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"it raised {type(error).__name__}{f': {error}' if str(error) else ''}{where}"


def end_with(parent: int) -> None:
    """A goldset that is killed can't end an agent that hangs."""
    while os.getppid() == parent:
        time.sleep(1)
    os.killpg(os.getpid(), signal.SIGKILL)


def main() -> None:
    threading.Thread(target=end_with, args=(os.getppid(),), daemon=True).start()
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w", buffering=1, encoding="ascii")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # What the agent prints, in whatever language, can't be taken for a reply.
    try:
        function = load(sys.argv.pop())
        wanted = wishes(function)
    except BaseException as error:
        print(json.dumps({"error": describe(error)}), file=replies)
        return
    print(json.dumps({"value": [wish for _, wish in wanted]}), file=replies)
    for line in requests:
        try:
            reply = json.dumps(call(function, wanted, json.loads(line)), default=plain)
        except BaseException as error:
            reply = json.dumps({"error": describe(error)})
        print(reply, file=replies)


if __name__ == "__main__":
    main()
