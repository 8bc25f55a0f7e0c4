"""The `troubletag` command. Each subcommand imports what it needs when it runs, so `--help` is quick."""

import sys

import typer

from ner.cli import attributes, dictionary, learning, project, training
from ner.cli.annotate import annotate
from ner.cli.crawl import crawl
from ner.cli.extract import extract
from ner.cli.forget import forget
from ner.cli.load import load
from ner.cli.search import search
from ner.cli.serve import serve
from ner.cli.tag import tag
from ner.cli.text import text
from ner.errors import TroubletagError

app = typer.Typer(
    help="Find applications, platforms, hardware and vendors in troubleshooting posts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def _subcommands_only() -> None:
    pass


app.command()(tag)
app.command()(load)
app.command()(search)
app.command()(forget)
app.command()(text)
app.command()(serve)
app.command()(annotate)
app.command()(crawl)
app.command()(extract)
app.add_typer(attributes.app, name="attributes")
app.add_typer(dictionary.app, name="dictionary", rich_help_panel="Training")
app.add_typer(project.account, name="account", rich_help_panel="Active learning")
app.add_typer(project.labels, name="labels", rich_help_panel="Active learning")
app.command(rich_help_panel="Active learning")(learning.select)
app.command(rich_help_panel="Active learning")(learning.adapt)
app.command(rich_help_panel="Active learning")(learning.simulate)
for command in (
    training.preprocess,
    training.cluster,
    training.autolabel,
    training.train,
    training.evaluate,
    training.train_pos,
    training.restore_labels,
):
    app.command(rich_help_panel="Training")(command)


def main(*subcommand: str) -> None:
    """Run the command line. A script in `jobs/` names its subcommand here."""
    try:
        app([*subcommand, *sys.argv[1:]], prog_name="troubletag")
    except TroubletagError as error:
        sys.exit(f"troubletag: {error}")
    except OSError as error:  # Such as a full disk under standard output or a temporary file.
        sys.stdout = None  # Python would fail again as it flushes on exit.
        sys.exit(f"troubletag: {error}")
    except MemoryError:
        sys.exit("troubletag: out of memory; give it more, or less input at a time")
    except SystemExit as stop:
        if isinstance(stop.__context__ and stop.__context__.__cause__, KeyboardInterrupt):
            print("troubletag: interrupted", file=sys.stderr)
        raise
