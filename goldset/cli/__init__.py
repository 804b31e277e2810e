"""The `goldset` command. Only click is imported until a command runs, so `--help` is instant."""

import atexit
import gc
import sys
from typing import Any

import click

from goldset.cli.output import say
from goldset.cli.sections import SECTIONS
from goldset.errors import GoldsetError, UsageError


class _Goldset(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """The one place where a failure becomes a message and an exit code."""
        try:
            return super().invoke(ctx)
        except UsageError as error:
            raise click.UsageError(str(error)) from None
        except GoldsetError as error:
            say(str(error))
        except BrokenPipeError:
            raise  # click ends quietly, as after `goldset list | head`.
        except OSError as error:
            say(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")
        sys.exit(1)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{one.name:14}", one.get_short_help_str(100)) for one in commands])


@click.group(
    cls=_Goldset,
    commands=[command for commands in SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="goldset", message="goldset %(version)s")
@click.option("--dataset", metavar="NAME", envvar="GOLDSET_DATASET", help="Needed only where there are several.")
def main(dataset: str | None) -> None:
    """Golden datasets for LLM agents: from production traces to versioned releases, in git."""
    atexit.register(gc.freeze)  # Spares the last collections, which take a second once Presidio is loaded.
