"""A case as one level of dotted names, which is how columns, losses and updates speak of its fields."""

from goldset.exchange.rows import Hashes, Json
from goldset.model.entry import EXPECTATION_FIELDS, INPUT_FIELDS, AgentBehavior, Case, UserResponse
from goldset.model.hashes import digest

CALLS = "expected_tool_calls"
ARGUMENTS = "expected_tool_calls.params"
LOOSE_ARGUMENTS = "expected_tool_calls.validation.loose_params"
EXTRA_CALLS = "agent_behavior.allow_extra_calls"
CALL_ORDER = "agent_behavior.tool_sequence_matters"
ALTERNATIVES = "alternative_tool_calls"
REQUIRED_TOOLS = "agent_behavior.required_tools"
SHOULD_REFUSE = "agent_behavior.should_refuse"
CONTAINS = "user_response.contains"
CONTAINS_ANY = "user_response.contains_any"
MATCHES = "user_response.matches"
EQUALS = "user_response.equals"
REFERENCE = "user_response.reference"
CRITERIA = "user_response.success_criteria"
TIER = "metadata.tier"
CATEGORY = "metadata.category"
EXTRA = "metadata.extra"
OURS = "goldset"
"""The column of an exported table that holds what no one edits."""
EXPORTED = "exported"
"""The key in that column for the hashes of the row as it was written."""
RECORDS = ("$schema", "provenance", "observed", "notes", "doubts", "order", "revises")
"""Parts of an entry or a draft that no other file has."""

_GROUPS = ("agent_behavior", "user_response", "metadata")
_CONTENT = {*INPUT_FIELDS, *EXPECTATION_FIELDS, "metadata"}
_EXPECTED = {*EXPECTATION_FIELDS, *AgentBehavior.model_fields, *UserResponse.model_fields}


def flatten(data: Json) -> Json:
    flat: Json = {}
    for name, value in data.items():
        if name in _GROUPS and value:
            flat |= {f"{name}.{key}": inner for key, inner in value.items()}
        else:
            flat[name] = value
    return flat


def nest(flat: Json) -> Json:
    data: Json = {name: {} for name in _GROUPS if name in flat}
    for name, value in flat.items():
        group, dot, key = name.partition(".")
        if dot:
            data.setdefault(group, {})[key] = value
        elif name not in _GROUPS:
            data[name] = value
    return data


def short(field: str) -> str:
    return field.rpartition(".")[2]


def field_hashes(case: Case) -> Hashes:
    """By short name, for all that a person can edit and that is not at its default."""
    fields = flatten(case.model_dump(mode="json", include=_CONTENT, exclude_defaults=True))
    fields[CATEGORY] = case.metadata.category  # Only a draft has a default for it.
    return {short(name): digest(value)[:10] for name, value in fields.items() if value != {}}


def expected(hashes: Hashes) -> Hashes:
    return {name: hash for name, hash in hashes.items() if name in _EXPECTED}
