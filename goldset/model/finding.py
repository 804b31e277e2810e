"""What a check reports."""

from typing import Literal

from pydantic import Field

from goldset.model.base import Model


class Finding(Model):
    check: str
    severity: Literal["error", "warning"]
    entries: list[str] = Field(default_factory=list)
    message: str
    """What is wrong and how to fix it. It never quotes personal data or a sealed entry."""

    @classmethod
    def error(cls, check: str, message: str, *entries: str) -> "Finding":
        return cls(check=check, severity="error", entries=list(entries), message=message)

    @classmethod
    def warning(cls, check: str, message: str, *entries: str) -> "Finding":
        return cls(check=check, severity="warning", entries=list(entries), message=message)
