"""Commands that teach, fit and apply a model."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

import click

import hubwalk
from hubwalk.cli.output import (
    as_of_option,
    format_option,
    harmless,
    print_record,
    print_rows,
    print_table,
    quoted,
    say,
)
from hubwalk.cli.reading import folder_argument
from hubwalk.config.settings import BUILT_IN
from hubwalk.core.errors import InputError, UsageError
from hubwalk.wording import counted, precision_in_words

if TYPE_CHECKING:
    from hubwalk.labelling import Labelling, Question

_PROMPT = "On the topic? [y]es [n]o [s]kip [u]ndo [q]uit: "
_LISTED = 20
_count = click.IntRange(1, 1_000_000)


@click.command()
@folder_argument
@click.argument("file", metavar="[FILE.csv]", required=False)
@click.option("--relevant", metavar="URL", multiple=True, help="A page on the topic. Repeats.")
@click.option("--not-relevant", metavar="URL", multiple=True, help="A page off it. Repeats.")
@click.option("--forget", metavar="URL", multiple=True, help="Take a label back. Repeats.")
@click.option("--top", metavar="N", type=_count, help="List the N most uncertain pages.")
@click.option(
    "--sample", metavar="N", type=_count, help="N random relevant pages, to measure precision."
)
@click.option("--list", "lists_labels", is_flag=True, help="List the labels that were given.")
@click.option("--precision", is_flag=True, help="Print the precision that the last sample shows.")
@format_option
def label(
    folder: str,
    file: str | None,
    relevant: tuple[str, ...],
    not_relevant: tuple[str, ...],
    forget: tuple[str, ...],
    top: int | None,
    sample: int | None,
    lists_labels: bool,
    precision: bool,
    format: str,
) -> None:
    """Mark pages as on or off the topic, and score all pages again.

    On its own it asks about one page after another, the most uncertain first. With --format csv
    it writes the questions out; fill in the label column, and give the file back as FILE.csv.
    A running crawl learns from labels at once.
    """
    from hubwalk.labelling import Question

    snapshot = hubwalk.open(folder)
    labelling = snapshot.labelling()
    given: dict[str, bool | None] = dict.fromkeys(relevant, True)
    given |= dict.fromkeys(not_relevant, False) | dict.fromkeys(forget)
    if len(given) < len({*relevant}) + len({*not_relevant}) + len({*forget}):
        raise UsageError("A URL is given with two different labels. Give it once.")
    if sum(map(bool, [file or given, top, sample, lists_labels, precision])) > 1:
        raise UsageError("Give labels, --top, --sample, --list or --precision, one at a time.")
    if precision:
        if (found := labelling.precision()) is None:
            raise InputError(
                f"No sample is labelled. Run: hubwalk label {quoted(folder)} --sample 50"
            )
        print(precision_in_words(found)) if format == "table" else print_record(
            found._asdict(), format
        )
        return
    if file or given:
        changed = labelling.add(given, file)
    else:
        if os.access(snapshot.folder, os.W_OK):
            labelling.rescore()  # in case an earlier call was cut off
        if lists_labels or top or format != "table":
            listed = labelling.labelled() if lists_labels else None
            if listed is None:
                listed = labelling.sample(sample) if sample else labelling.uncertain(top or _LISTED)
            print_rows(Question._fields, listed, format)
            return
        changed = _ask(labelling, labelling.sample(sample) if sample else labelling.ask())
    before = snapshot.status().relevant
    verdicts = f"{changed.count(True):,} yes, {changed.count(False):,} no"
    say(f"{counted(len(changed), 'label')} saved: {verdicts}.")
    if not labelling.rescore():
        say("The running crawl learns from them, and scores its pages again.")
    elif changed:
        say(f"Pages on the topic: {before:,} before, {snapshot.status().relevant:,} now.")
    if found := labelling.precision():
        say(f"Precision: {precision_in_words(found)}.")


def _ask(labelling: "Labelling", questions: Iterable["Question"]) -> list[bool | None]:
    """Each label is saved as it is given."""
    from hubwalk.store.labelfile import verdict_of

    answered: list[Question] = []
    with suppress(KeyboardInterrupt, EOFError):
        for first in (question for question in questions if question.label is None):
            waiting = [first]
            while waiting:
                answer = _answer(waiting[-1])
                if answer in ("u", "undo") and answered:
                    waiting.append(answered.pop())
                    labelling.add({waiting[-1].url: None})
                elif answer in ("s", "skip"):
                    waiting.pop()
                elif (verdict := verdict_of(answer)) is not None:
                    labelling.add({waiting[-1].url: verdict})
                    answered.append(waiting.pop()._replace(label=verdict))
    return [question.label for question in answered]


def _answer(question: "Question") -> str:
    # The model's own guess is not shown, as it would sway the answer.
    say(f"\n{question.title}\n{question.url}\n\n{' '.join(question.text.split())}\n")
    print(_PROMPT, end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    if not (line and sys.stdin.isatty()):
        say("")
    if not line or (answer := line.strip().lower()) in ("q", "quit"):
        raise EOFError
    return answer


@click.command()
@click.argument("source", metavar="FOLDER|FILE.csv")
@click.argument("output", metavar="[MODEL.npz]", required=False)
@click.option(
    "--model", default="svm", metavar="svm|knn|bayes|forest|all", help="all keeps the best."
)
@click.option("--folds", default=5, metavar="N", help="For cross-validation. Default: 5.")
@click.option("--snapshot", metavar="DIR", help="Holds the texts, if the CSV has only URLs.")
@click.option("--embeddings", default=BUILT_IN, metavar="NAME|DIR", help="As for crawl.")
@format_option
def train(
    source: str,
    output: str | None,
    model: str,
    folds: int,
    snapshot: str | None,
    embeddings: str,
    format: str,
) -> None:
    """Fit a classifier to a folder for each class, or to a labelled CSV.

    It prints cross-validated scores and each class's telling words, and writes MODEL.npz.
    """
    from hubwalk.classifiers.training import ClassScore, Score

    trained = hubwalk.train(
        source, output, model=model, folds=folds, snapshot=snapshot, embeddings=embeddings
    )
    best = trained.scores[0]
    by_class = [(*it[:-1], " ".join(it.words)) for it in trained.classes]
    if format == "json":
        lists = {
            "models": [it._asdict() for it in trained.scores],
            "classes": [it._asdict() for it in trained.classes],
        }
        print_record({**best._asdict(), "folds": trained.folds, **lists}, format)
    elif format == "table":
        print_table(Score._fields, trained.scores)
        print()
        print_table(ClassScore._fields, by_class)
    else:
        print_rows(("model", *ClassScore._fields), [(best.model, *it) for it in by_class], format)
    reason = ", as the smallest class has no more" * (trained.folds < folds)
    say(f"Scores are on held-out texts, over {trained.folds} folds{reason}.")
    if output:
        say(f"Wrote the {best.model} model. Next: hubwalk classify {quoted(output)} FILE...")
    else:
        say(f"No model was written. To keep one: hubwalk train {quoted(source)} model.npz")


@click.command()
@click.argument("model", metavar="MODEL.npz")
@click.argument("sources", metavar="FILE|FOLDER|DIR...", nargs=-1, required=True)
@as_of_option
@format_option
def classify(model: str, sources: tuple[str, ...], as_of: str | None, format: str) -> int:
    """Give saved pages, the rows of a CSV or a snapshot's pages their likeliest class."""
    from hubwalk.classifying import Classified

    failures = []

    def report(error: InputError) -> None:
        say(f"hubwalk: {error}")
        failures.append(error)

    fields = Classified._fields if format.startswith("json") else Classified._fields[:-1]
    found = hubwalk.classify(model, sources, as_of=as_of, on_error=report)
    print_rows(fields, (row[: len(fields)] for row in found), format)
    return 1 if failures else 0


@click.command()
@click.argument("name", metavar="NAME|FOLDER")
def embeddings(name: str) -> None:
    """Make the word table for a sentence-transformers model, and print its folder.

    A crawl or a training with --embeddings does this by itself, the first time.
    """
    if (folder := hubwalk.make_embeddings(name)) is None:
        raise UsageError("There is no table for none. Name a sentence-transformers model.")
    print(harmless(str(folder)))
