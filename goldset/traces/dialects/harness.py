"""Text that belongs to a framework's loop: its prompt around a query, and the reasoning around an answer."""

import re
from collections.abc import Sequence

from goldset.traces.speech import Said
from goldset.traces.values import as_text, python_literal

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
_THOUGHT = re.compile(r"\s*(?:Thought:|I now can give)")
_FINAL_ANSWER = "Final Answer:"
_ACTION = re.compile(r"^(?:Action:|Code:|<code>|```py)", re.MULTILINE)
_ANSWERING_CODE = re.compile(r"^final_answer\((?:answer=)?(.*)\)", re.MULTILINE | re.DOTALL)

OPENINGS = (*_TEMPLATES, _OBSERVATION)


def spoken_part(text: str, before: Sequence[Said]) -> str:
    """What a person said of a text that has one of the `OPENINGS`, which may be nothing."""
    if text.startswith(_OBSERVATION):  # A ReAct loop hands a tool's result back so.
        return "" if before and (before[-1].calls or _REASONING.search(before[-1].text)) else text
    match = next(pattern.match(text) for opening, pattern in _PATTERNS.items() if text.startswith(opening))
    return match[1] if match else text


def answer_part(reply: str) -> str | None:
    """None where the model only thought about what to do next."""
    if not _THOUGHT.match(reply):
        return reply
    if code := _ANSWERING_CODE.search(reply):  # smolagents' code agent
        return as_text(python_literal(code[1])) or None
    if _FINAL_ANSWER in reply:
        return reply.partition(_FINAL_ANSWER)[2].lstrip()
    return None if _ACTION.search(reply) else reply
