"""Main text beside trafilatura and resiliparse: each set's own metric, and CPU time.

The shipped model was trained on these sets. So its speed is measured, and the F1 is that of the
models in --folds, each on the sites that it has not seen (scripts/train_extractor.py writes them).
"""

import argparse
import json
import os
import re
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import testweb

import hubwalk
from hubwalk.parsing.dissection import dissect
from hubwalk.parsing.maintext.network import Model

UTF8_MARK = b"\xef\xbb\xbf"  # the sets hold decoded pages, whatever those declare
_TURN = 25  # pages; the tools take turns, so that a slow minute slows them all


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


def pages_of(metric) -> list[dict]:
    pages = testweb.records(f"extraction/{metric.__name__}-dev.jsonl.xz")
    return [it | {"body": UTF8_MARK + it["html"].encode(errors="replace")} for it in pages]


def tools() -> dict:
    import trafilatura
    from resiliparse.extract.html2text import extract_plain_text

    return {
        "hubwalk": lambda page: hubwalk.extract(page["body"]).text,
        "trafilatura": lambda page: trafilatura.extract(page["html"], include_comments=False) or "",
        "resiliparse": lambda page: extract_plain_text(page["html"], main_content=True),
    }


def timed(pages: list[dict]) -> tuple[dict[str, list[str]], dict[str, float]]:
    texts, seconds, extractors = defaultdict(list), defaultdict(float), tools()
    for extract in extractors.values():
        extract(pages[0])  # what a tool loads once is not counted
    for start in range(0, len(pages), _TURN):
        for name, extract in extractors.items():
            started = time.process_time()
            texts[name] += map(extract, pages[start : start + _TURN])
            seconds[name] += time.process_time() - started
    return texts, seconds


def held_out(folder: Path, name: str, pages: list[dict]) -> list[str]:
    folds, models = json.loads((folder / "folds.json").read_text()), {}
    for fold in set(folds.values()):
        with (folder / f"{fold}.npz").open("rb") as file:
            models[fold] = Model.load(file)
    return [dissect(it["body"], model=models[folds[f"{name}/{it['id']}"]]).text for it in pages]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=Path, metavar="FOLDER")
    folds = parser.parse_args().folds
    for metric in wcxb, articles, snippets:
        pages = pages_of(metric)
        texts, seconds = timed(pages)
        texts["hubwalk"] = held_out(folds, metric.__name__, pages) if folds else []
        kinds = sorted({page["page_type"] for page in pages}) if metric is wcxb else []
        print(f"\n{metric.__name__ + f', {len(pages)} pages':21}   F1  CPU ms  speed", *kinds)
        for name, found in texts.items():
            results = list(zip(found, pages, strict=False))
            by_kind = [
                f"{metric([it for it in results if it[1]['page_type'] == kind]):{len(kind)}.2f}"
                for kind in kinds
                if found
            ]
            score = f"{metric(results):.3f}" if found else "    -"
            ms, speed = 1000 * seconds[name] / len(pages), seconds["trafilatura"] / seconds[name]
            print(f"{name:21}{score}{ms:8.2f}{speed:6.1f}x", *by_kind, flush=True)


if __name__ == "__main__":
    main()
