"""The `goldset` command. Only click is imported until a command runs, so `--help` is instant."""

import importlib
import os
import sys
from pathlib import Path
from typing import Any

import click

from goldset.cli.output import say
from goldset.errors import GoldsetError

SECTIONS = {
    "Bring cases in": ("init", "add-from-trace", "mine", "import", "add", "synth", "scrub"),
    "Review them": ("review", "list", "show", "edit", "approve", "reject", "remove"),
    "Keep the set honest": ("status", "balance", "check", "dedupe", "drift", "holdout", "report"),
    "Release it": ("release", "log", "diff", "verify", "withdraw", "export"),
    "Grade an agent": ("run", "score", "compare", "calibrate"),
}


class _Goldset(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """The one place where a failure becomes a message and an exit code."""
        try:
            return super().invoke(ctx)
        except GoldsetError as error:
            say(str(error))
        except BrokenPipeError:
            raise  # click ends quietly, as after `goldset list | head`.
        except OSError as error:
            say(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")
        sys.exit(1)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            if not (commands := [self.commands[name] for name in names if name in self.commands]):
                continue
            with formatter.section(title):
                formatter.write_dl([(f"{one.name:14}", one.get_short_help_str(100)) for one in commands])


@click.group(cls=_Goldset, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="goldset", message="goldset %(version)s")
@click.option("--dataset", metavar="NAME", envvar="GOLDSET_DATASET", help="Needed only where there are several.")
def main(dataset: str | None) -> None:
    """Golden datasets for LLM agents: from production traces to versioned releases, in git."""


def _add_commands() -> None:
    for file in sorted(os.listdir(Path(__file__).with_name("commands"))):  # noqa: PTH208
        if file.endswith(".py") and file[0].isalpha():
            found = vars(importlib.import_module(f"goldset.cli.commands.{file[:-3]}")).values()
            commands = [value for value in found if isinstance(value, click.Command)]
            nested = {inner for one in commands if isinstance(one, click.Group) for inner in one.commands.values()}
            for command in commands:
                if command not in nested:
                    main.add_command(command)


_add_commands()
