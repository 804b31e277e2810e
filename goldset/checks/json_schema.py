"""Validate arguments against a JSON Schema that a user wrote."""

import json
from fractions import Fraction
from functools import lru_cache
from typing import Any


class UnusableSchemaError(Exception):
    """The schema is invalid, or refers to something outside itself."""


def violations(schema_text: str, params: dict[str, Any]) -> dict[str, str]:
    """For each argument that doesn't fit, the rule that it breaks. That an argument is missing doesn't count."""
    from referencing.exceptions import Unresolvable

    if (validator := compiled(schema_text)) is None:
        raise UnusableSchemaError
    try:
        errors = [error for error in validator.iter_errors(params) if error.absolute_path and not _is_rounding(error)]
    except (Unresolvable, RecursionError):
        raise UnusableSchemaError from None
    return {e.absolute_path[0]: json.dumps({e.validator: e.validator_value}, ensure_ascii=False) for e in errors}


def _is_rounding(error: Any) -> bool:
    """In binary, 19.99 is no multiple of 0.01."""
    return error.validator == "multipleOf" and not Fraction(str(error.instance)) % Fraction(str(error.validator_value))


@lru_cache(1024)
def compiled(schema_text: str) -> Any:
    from jsonschema import Draft7Validator, Draft202012Validator, SchemaError, validators
    from referencing import Registry

    schema = json.loads(schema_text)
    for default in Draft202012Validator, Draft7Validator:  # Generators still write draft 7, and seldom say so.
        try:
            kind = validators.validator_for(schema, default=default)
            kind.check_schema(schema)
        except (SchemaError, RecursionError, TypeError, AttributeError):
            continue
        return kind(schema, registry=Registry())  # With an empty registry, a remote $ref is never fetched.
    return None
