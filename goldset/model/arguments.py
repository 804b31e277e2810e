"""Arguments that a program passes to the library, checked against their annotations."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from pydantic import ConfigDict, ValidationError, validate_call

from goldset.errors import InvalidError

T = TypeVar("T", bound=type)
_CONFIG = ConfigDict(arbitrary_types_allowed=True, defer_build=True)


def with_checked_arguments(cls: T) -> T:
    """A slip, such as a list for an id or a misspelt tier, is refused before a public method does anything."""
    for name, method in list(vars(cls).items()):
        if inspect.isfunction(method) and not name.startswith("_"):
            setattr(cls, name, _checked(method))
    return cls


def _checked(method: Callable[..., Any]) -> Callable[..., Any]:
    @validate_call(config=_CONFIG)
    @wraps(method)
    def bind(*arguments: Any, **options: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return arguments, options

    @wraps(method)
    def call(*arguments: Any, **options: Any) -> Any:
        try:
            arguments, options = bind(*arguments, **options)
        except ValidationError as error:
            problems = (f"argument {problem['loc'][0]}: {problem['msg']}" for problem in error.errors())
            raise InvalidError("\n  ".join([f"{method.__qualname__}():", *problems])) from None
        return method(*arguments, **options)

    return call
