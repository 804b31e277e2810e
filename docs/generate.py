"""Writes what is generated from the code: schemas/, and the command and entry references. Run: make generate"""

import inspect
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from goldset.cli.sections import SECTIONS
from goldset.model.markdown import markup_table
from goldset.model.schemas import schemas

ROOT = Path(__file__).parent.parent
MARK = "<!-- The rest is written by make generate. -->\n"


def generated() -> dict[str, str]:
    """The text that each file should have."""
    files = {f"schemas/{name}": text for name, text in schemas().items()}
    for path, parts in ("docs/commands.md", _commands()), ("docs/entries.md", _fields()):
        head = (ROOT / path).read_text(encoding="utf-8").partition(MARK)[0]
        files[path] = f"{head}{MARK}\n" + "\n\n".join(parts) + "\n"
    return files


def _commands() -> Iterator[str]:
    for title, commands in SECTIONS.items():
        yield f"## {title}"
        for command in commands:
            inner = command.commands if isinstance(command, click.Group) else {"": command}
            for suffix, one in inner.items():
                yield from _command(f"{command.name} {suffix}".strip(), one)


def _command(name: str, command: click.Command) -> Iterator[str]:
    context = click.Context(command)
    yield f"### `goldset {' '.join([name, *command.collect_usage_pieces(context)[1:]])}`"
    yield re.sub("\b\n(.*)", r"    \1", inspect.cleandoc(command.help or ""))
    options = (one.get_help_record(context) for one in command.params if isinstance(one, click.Option))
    rows = [(f"`{flag}`", text) for flag, text in filter(None, options) if flag not in ("--dataset NAME", "--json")]
    if rows:
        yield markup_table(("Option", "Meaning"), ([cell.replace("|", r"\|") for cell in row] for row in rows))


def _fields() -> Iterator[str]:
    schema = json.loads(schemas()["entry.schema.json"])
    queue = ["Entry"]
    for name in queue:
        model = schema["$defs"].get(name, schema)
        used = dict.fromkeys(re.findall(r"#/\$defs/(\w+)", str(model["properties"])))
        queue += [one for one in used if one not in (*queue, "JsonValue")]
        rows = [
            (
                f"`{key}`" + " (required)" * (key in model.get("required", ())),
                _type(field),
                field.get("description", ""),
            )
            for key, field in model["properties"].items()
        ]
        yield from (f"### {name}", model["description"], markup_table(("Field", "Type", "Meaning"), rows))


def _type(field: dict[str, Any]) -> str:
    if name := field.get("$ref", "").rpartition("/")[2]:
        return "any JSON" if name == "JsonValue" else f"[{name}](#{name.lower()})"
    if "anyOf" in field:
        return _type(field["anyOf"][0])
    if "enum" in field:
        return ", ".join(f"`{value}`" for value in field["enum"])
    default = f", default {str(field['default']).lower()}" if isinstance(field.get("default"), bool) else ""
    return f"list of {_type(field['items'])}" if field["type"] == "array" else field["type"] + default


if __name__ == "__main__":
    for path, text in generated().items():
        (ROOT / path).write_bytes(text.encode())
