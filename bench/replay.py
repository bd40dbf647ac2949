"""The harvest benchmark without HTTP or disk: the product's frontier, turns and steering on a web
whose pages are read once. Every request takes the same time. It is for quick experiments.
"""

import argparse
import math
import os
import random
import re
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from statistics import mean
from typing import NamedTuple
from urllib.parse import unquote

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import subjects
import testweb

from hubwalk.classifiers import context, link_model, signals, steering, topic
from hubwalk.classifiers.features import Featuriser, PageFeatures
from hubwalk.core.records import RELEVANT_FROM, PageKey
from hubwalk.core.urls import host_of
from hubwalk.crawler.frontier import START_PRIORITY, Frontier, Visit
from hubwalk.crawler.turns import Turns
from hubwalk.parsing.page import parse_page

CONCURRENCY = 64
# Each part of the model, and the settings that take it out.
PARTS = {
    "self-training": [(topic, "_GUESS_FROM", ())],
    "experience": [(signals, "_EXPERIENCE", 0)],
    "trust": [(link_model, "_SIGNAL_FIRMNESS", 1e9)],
    "titles": [(signals, "_TITLE_FIT", 0)],
    "in-links": [(signals, "_IN_LINKS", 0), (signals, "_OFF_TOPIC_IN_LINKS", 0)],
    "regions": [(signals, "_REMOTENESS", 0), (signals, "_REMOTE_LEAD_LOSS", 0)],
    "context-graph": [(link_model, "_DETOUR_ODDS", 0), (context, "_SURE_FROM", 2)],
    "slow-start": [(steering, "_PAGES_PER_SLOT", 1e-9)],
}


class Page(NamedTuple):
    host: str
    features: PageFeatures
    targets: np.ndarray


@dataclass
class Web:
    featurise: Featuriser
    pages: list[Page]

    @classmethod
    def read(cls, documents, embeddings):
        """`documents` is HTML by URL. Links to other URLs are left out."""
        featurise, pages = Featuriser(embeddings), []
        ids = {unquote(url): number for number, url in enumerate(documents)}
        for url, html in documents.items():
            page = parse_page(html.encode(), url)
            page.links[:] = [link for link in page.links if unquote(link.url) in ids]
            targets = np.array([ids[unquote(link.url)] for link in page.links], np.int64)
            pages.append(Page(host_of(url), featurise(page), targets))
        return cls(featurise, pages)


def replay(web, examples, budget, strategy="focused", model="svm", start=None, words=None):
    """The pages in the order of their requests, and their relevance."""
    vector = web.featurise.words(words) if words else None
    fit = partial(topic.Topic, kind=model)
    teaching = topic.Teaching(vector)
    steer = steering.TopicSteering(strategy, web.featurise, fit, teaching, clock=lambda: 0)
    frontier, requested, relevance, in_flight = Frontier(), list(examples), {}, deque()
    turns, now, depths = Turns(frontier, 0), 0.0, dict.fromkeys(examples, 0)
    is_waiting = np.ones(len(web.pages), np.bool_)
    is_waiting[examples] = False
    fetched = list(examples)  # by capture id

    def offer(targets, priorities, depth):
        for target, priority in zip(targets, priorities, strict=True):
            visit = frontier.pages.get(target)
            if target not in depths or (visit and priority > visit.priority):
                depths.setdefault(target, depth)
                frontier.add(Visit(target, "", web.pages[target].host, priority))

    def follow(number, given=None):
        _, features, targets = web.pages[number]
        key = PageKey(fetched.index(number) if given else len(fetched) - 1, number)
        relevance[number], priorities = steer.judge(key, features, targets, depths[number], given)
        if start is None or not given:
            offer(targets.tolist(), priorities, depths[number] + 1)

    def revise(force=False):
        if revision := steer.revise(is_waiting.take, force=force):
            relevance.update({fetched[key]: value for key, value in revision.relevance.items()})
            frontier.reprioritise(revision.priorities)

    for place, number in enumerate(examples):
        steer.teach(web.pages[number].features, True, PageKey(place, number))
    for number in examples:
        follow(number, 1.0)
    offer([start] * (start is not None), [START_PRIORITY] * (start is not None), 0)
    revise(force=True)
    while True:
        while len(requested) < budget and len(in_flight) < min(steer.window(), CONCURRENCY):
            if not (visit := turns.lease(now) if strategy == "focused" else frontier.lease(now)):
                break
            turns.count(visit)
            requested.append(visit.id)
            in_flight.append(visit)
        if not in_flight:
            revise(force=True)
            return requested, relevance
        visit, now = in_flight.popleft(), now + 0.001
        frontier.release(visit.host, now)
        fetched.append(visit.id)
        is_waiting[visit.id] = False
        follow(visit.id)
        turns.note(visit, gave_news=True, is_relevant=relevance[visit.id] >= RELEVANT_FROM)
        revise()


def wiki_documents(*, vague, framed=False):
    """HTML by URL, and each title's number. If `vague`, anchors and URLs say nothing.

    If `framed`, each page gets a sidebar and a footer with links to random articles.
    """
    records, chance = list(testweb.records("wiki/pages.jsonl.xz")), random.Random(0)
    args = argparse.Namespace(hosts=200, port=8800)
    urls = {(title := unquote(it["name"])): testweb.wiki_url(title, args) for it in records}
    if vague:
        urls = {it: re.sub("/wiki/.*", f"/{at}", url) for at, (it, url) in enumerate(urls.items())}
    titles = list(urls)
    anchors = ["here", "click here", "read more", "details", "this page", "see also", "source"]

    def others(count):
        chosen = chance.sample(titles, count)
        links = (f'<li><a href="{urls[it]}">{it.replace("_", " ")}</a>' for it in chosen)
        return f"<ul>{''.join(links)}</ul>"

    def rewritten(html):
        if framed:
            frame = f'<div class="sidebar">{others(15)}</div><footer>{others(10)}</footer>'
            html = html.replace("<body>", "<body><div>").replace("</body>", f"</div>{frame}")
        html = testweb.WIKI_LINK.sub(lambda it: f'href="{urls[unquote(unquote(it[1]))]}"', html)
        anchor = re.compile(r"(?<=>)[^<]*(?=</a>)")
        return anchor.sub(lambda _: chance.choice(anchors), html) if vague else html

    documents = {urls[unquote(it["name"])]: rewritten(it["html"]) for it in records}
    return documents, {title: number for number, title in enumerate(urls)}


@dataclass
class Trial:
    web: Web
    numbers: dict[str, int]
    args: argparse.Namespace

    def __call__(self, subject, draw):
        args, titles = self.args, testweb.wiki_topic(subject)
        drawn = random.Random(draw).sample(sorted(titles), 5)[: args.examples]
        examples = [self.numbers[title] for title in drawn]
        wanted = {self.numbers[title] for title in titles}
        requested, relevance = replay(
            *(self.web, examples, len(wanted), args.strategy, args.model),
            start=self.numbers["Banana"] if args.off_topic_start or not examples else None,
            words=subjects.name_of(subject) if args.name_topic else None,
        )
        judged = [(relevance[it], it in wanted) for it in requested if it not in examples]
        marked = [is_true for value, is_true in judged if value >= RELEVANT_FROM]
        f1 = 2 * sum(marked) / max(1, len(marked) + sum(is_true for _, is_true in judged))
        losses = [-math.log(max(it if is_true else 1 - it, 1e-3)) for it, is_true in judged]
        return len(wanted.intersection(requested)) / len(wanted), f1, mean(losses or [0])


_trial = None  # forked processes inherit it


def _run(case):
    return _trial(*case)


def measure(trial):
    """Mean harvest, F1 and log loss."""
    global _trial
    _trial = trial
    cases = [(subject, draw) for subject in trial.args.topics for draw in trial.args.draws]
    with ProcessPoolExecutor(mp_context=get_context("fork")) as pool:
        return [mean(column) for column in zip(*pool.map(_run, cases), strict=True)]


def parser():
    parser = subjects.parser(__doc__)
    parser.add_argument("--strategy", choices=["focused", "best-first", "bfs"], default="focused")
    parser.add_argument("--model", choices=["svm", "knn"], default="svm")
    parser.add_argument("--embeddings", default="built-in")
    parser.add_argument("--vague", action="store_true", help="anchors and URLs say nothing")
    parser.add_argument("--framed", action="store_true", help="with sidebars and footers")
    parser.add_argument("--ablation", nargs="*", choices=PARTS, help="also without these, or each")
    return parser


def main():
    args = subjects.chosen(parser().parse_args())
    documents, numbers = wiki_documents(vague=args.vague, framed=args.framed)
    testweb.wiki_subjects()
    trial = Trial(Web.read(documents, args.embeddings), numbers, args)
    names = [] if args.ablation is None else args.ablation or PARTS
    for name, changes in {"nothing": [], **{name: PARTS[name] for name in names}}.items():
        before = [(module, key, getattr(module, key)) for module, key, _ in changes]
        for change in changes:
            setattr(*change)
        line = "without {:14} harvest {:.3f}  F1 {:.2f}  log loss {:.2f}"
        print(line.format(name, *measure(trial)), flush=True)
        for change in before:
            setattr(*change)


if __name__ == "__main__":
    main()
