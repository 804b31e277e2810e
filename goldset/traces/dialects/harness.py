"""Text that a framework, not a person, puts into a user message."""

import re
from collections.abc import Sequence

from goldset.traces.speech import Said

_TEMPLATES = {
    "<system-reminder>": r"(?:<system-reminder>.*?(?:</system-reminder>|\Z)\s*)+(.*)",
    "For context:": r"For context:()",  # ADK tells one agent what another did.
    "\nCurrent Task: ": r"\nCurrent Task: (.*?)\n\nThis is the expect",  # CrewAI
    "New task:\n": r"New task:\n(.*)",  # smolagents, and below its planning steps
    "You are a world expert at analyzing": r".*?[Tt]ask:\n```\n(.*?)(?:\n```|\Z)",
    "Now proceed and carry out this plan.": r"()",
}
_PATTERNS = {opening: re.compile(pattern, re.DOTALL) for opening, pattern in _TEMPLATES.items()}
_OBSERVATION = "Observation:"
_REASONING = re.compile(r"Thought:|Action:|Calling tools:")

OPENINGS = (*_TEMPLATES, _OBSERVATION)


def spoken_part(text: str, before: Sequence[Said]) -> str:
    """What a person said of a text that has one of the `OPENINGS`, which may be nothing."""
    if text.startswith(_OBSERVATION):  # A ReAct loop hands a tool's result back so.
        return "" if before and (before[-1].calls or _REASONING.search(before[-1].text)) else text
    match = next(pattern.match(text) for opening, pattern in _PATTERNS.items() if text.startswith(opening))
    return match[1] if match else text
