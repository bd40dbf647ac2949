"""The views that watch and steer a crawl."""

import re

from hubwalk.core.errors import UsageError
from hubwalk.web.asking import Asked, Redirect, Reply
from hubwalk.web.quiz import SAMPLE_SIZE, Quiz
from hubwalk.web.rendering import MOST_LISTED, link

_VERDICTS = {"yes": True, "no": False, "forget": None}
_OWN_VIEW = re.compile(r"/[a-z]*(?:\?[!-~]*)?")
_LISTED = 10


def overview(asked: Asked) -> Reply:
    space = asked.space
    if not space.is_snapshot:
        return Redirect("/map")
    found, last = space.overview(), space.snapshot.runs[-1]
    # The crawl's own counts are fresher than ours, which are renewed less often the more they cost.
    live = last.progress if found.status.state == "running" else None
    listed = asked.number("hosts", _LISTED, MOST_LISTED)
    return asked.show("overview.html", **found._asdict(), live=live, listed=listed)


def label(asked: Asked) -> Reply:
    snapshot, quiz = asked.space.snapshot, _quiz(asked)
    if not snapshot.settings.has_topic:
        return asked.show("label.html", quiz=None, blocked=snapshot.blocked)
    labelling, of_sample = quiz.labelling, bool(asked.query.get("sample"))
    question = labelling.question(url) if (url := asked.query.get("url")) else None
    question = question or quiz.question(of_sample=of_sample)
    return asked.show(
        "label.html",
        quiz=quiz,
        question=question,
        text=question and labelling.opening(question),
        of_sample=of_sample,
        sample=labelling.drawn(),
        sample_size=SAMPLE_SIZE,
        labels=[it.label for it in labelling.labelled()],
        precision=labelling.precision(),
        blocked=snapshot.blocked,
    )


def answer(asked: Asked) -> Reply:
    quiz, given = _quiz(asked), asked.text("answer")
    if given == "undo":
        return Redirect(link("/label", sample=asked.query.get("sample"), url=quiz.undo()))
    if given == "sample":
        quiz.draw_sample()
        return Redirect("/label?sample=1")
    if given == "skip":
        quiz.skip(asked.text("url"))
    elif given == "block":
        quiz.block(asked.text("url"), asked.text("url"))
    elif given in _VERDICTS:
        quiz.answer(asked.text("url"), _VERDICTS[given])
    else:
        raise UsageError(f"{given!r} is no answer. Give yes, no or skip.")
    return _back(asked, link("/label", sample=asked.query.get("sample")))


def block(asked: Asked) -> Reply:
    _quiz(asked).block(asked.text("site"), None)
    return _back(asked, "/")


def unblock(asked: Asked) -> Reply:
    asked.space.snapshot.unblock(asked.text("site"))
    return _back(asked, "/")


def _quiz(asked: Asked) -> Quiz:
    if asked.space.quiz is None:
        raise UsageError("An edge list has no pages to label and no crawl to steer.")
    return asked.space.quiz


def _back(asked: Asked, usual: str) -> Redirect:
    back = asked.query.get("back", "")
    return Redirect(back if _OWN_VIEW.fullmatch(back) else usual)
