"""Main text against three public sets, each by its own metric."""

import re
import time
from collections import Counter
from statistics import mean

import testweb

from hubwalk.parsing.page import parse_page


def f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def overlap(found: Counter, wanted: Counter) -> tuple[float, float]:
    shared = (found & wanted).total()
    return shared / max(1, found.total()), shared / max(1, wanted.total())


def words(text: str | None) -> Counter:
    return Counter(re.findall(r"\w+", (text or "").lower()))


def shingles(text: str) -> Counter:
    tokens = re.findall(r"\w+", text)
    return Counter(tuple(tokens[at : at + 4]) for at in range(max(1, len(tokens) - 3)))


def wcxb(results: list[tuple[str, dict]]) -> float:
    return mean(f1(*overlap(words(text), words(page["text"]))) for text, page in results)


def articles(results: list[tuple[str, dict]]) -> float:
    scores = [overlap(shingles(text), shingles(page["text"])) for text, page in results]
    return f1(*map(mean, zip(*scores, strict=True)))


def snippets(results: list[tuple[str, dict]]) -> float:
    flat = [(" ".join(text.split()), page) for text, page in results]
    right = sum(snippet in text for text, page in flat for snippet in page["with"])
    wrong = sum(snippet in text for text, page in flat for snippet in page["without"])
    return f1(right / (right + wrong), right / sum(len(page["with"]) for _, page in flat))


def main() -> None:
    for metric in wcxb, articles, snippets:
        pages = list(testweb.records(f"extraction/{metric.__name__}-dev.jsonl.xz"))
        bodies = [page["html"].encode(errors="replace") for page in pages]
        started = time.process_time()
        texts = [parse_page(body, None, "text/html; charset=utf-8").text for body in bodies]
        cpu_ms = 1000 * (time.process_time() - started) / len(pages)
        score = metric(list(zip(texts, pages, strict=True)))
        print(
            f"{metric.__name__:10}{len(pages):6} pages  F1 {score:.3f}  {cpu_ms:.2f} CPU ms a page"
        )


if __name__ == "__main__":
    main()
