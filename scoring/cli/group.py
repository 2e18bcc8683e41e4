"""The `almoner` command group: its global option, shared options, error handling and output."""

import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import msgspec

from scoring.cli.progress import show_progress
from scoring.errors import DISK_FULL_MESSAGE, OUT_OF_MEMORY_MESSAGE, AlmonerError
from scoring.pipeline.source_resolution import SUPPRESSION_REASONS
from scoring.release import VERSION
from scoring.workspace import Workspace

# Skip the garbage collection at interpreter exit, which takes 10% of a short command's run time.
atexit.register(gc.freeze)

list_option = click.option("--list", "list_name", default="main", show_default=True, metavar="NAME", help="The list.")
reason_option = click.option(
    "--reason",
    type=click.Choice(list(SUPPRESSION_REASONS)),
    default="opted-out",
    show_default=True,
    help="The kind of suppression.",
)


class _ErrorHandlingGroup(click.Group):
    """A group that converts expected failures to one-line error messages."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        for argument in args:
            # Python decodes bytes that are not UTF-8 to surrogates, which can be neither stored nor sent.
            if any("\ud800" <= character <= "\udfff" for character in argument):
                raise click.ClickException(
                    f'"{escape_control_characters(argument)}" is not UTF-8. Type it again, or rename the file.'
                )
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except AlmonerError as error:
            raise click.ClickException(escape_control_characters(str(error))) from error
        except MemoryError as error:
            raise click.ClickException(OUT_OF_MEMORY_MESSAGE) from error
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise click.ClickException(DISK_FULL_MESSAGE) from error
            if error.errno == errno.EPIPE:  # Click exits silently on a closed pipe, as with `| head`.
                raise
            raise click.ClickException(
                f"{error.filename}: {error.strerror}." if error.filename else str(error)
            ) from error


@click.group(cls=_ErrorHandlingGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "-w",
    "--workspace",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The workspace. [default: the current directory]",
)
@click.version_option(VERSION, prog_name="almoner")
@click.pass_context
def main(context: click.Context, workspace: Path | None) -> None:
    """Almoner tells a charity whom to write to. Start with `almoner demo`."""
    context.obj = workspace
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads would spin on the cores that DuckDB needs.
    if isinstance(sys.stdout, io.TextIOWrapper):  # Under cron the locale may know only ASCII.
        sys.stdout.reconfigure(encoding="utf-8")


@contextmanager
def open_workspace() -> Iterator[Workspace]:
    with show_progress() as progress:
        yield Workspace(click.get_current_context().obj or ".", progress)


def escape_control_characters(text: str) -> str:
    """Return `text` with non-printable characters escaped, so that data cannot inject terminal escape sequences."""
    return "".join(
        character if character.isprintable() or character == "\n" else repr(character)[1:-1] for character in text
    )


def print_lines(*lines: str) -> None:
    click.echo(escape_control_characters("\n".join(lines)))


def print_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value)))
