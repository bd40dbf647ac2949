"""Train the main-text network, and write parsing/maintext/weights.npz.

With --folds, write one model for each fifth of the sites instead, trained without those sites, for
bench/extraction.py. It needs the extra `train`.
"""

import argparse
import json
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from extractor.batches import unmarked
from extractor.examples import FOLDS, SETS, Page, read_pages
from extractor.fitting import Recipe, fit

from hubwalk.core.records import Region
from hubwalk.parsing.maintext.network import Model, scores

WEIGHTS = Path(__file__).parents[1] / "parsing" / "maintext" / "weights.npz"


def write(model: Model, path: Path) -> None:
    with path.open("wb") as file:
        model.save(file)


def regions_found(model: Model, pages: list[Page]) -> np.ndarray:
    """Blocks with links, by their region and by the one that they get with their marks hidden."""
    counts = np.zeros((len(Region), len(Region)), np.int64)
    for example in (page.whole for page in pages):
        inputs = unmarked(example.inputs)
        odds = scores(inputs._replace(names=model.rows[inputs.names]), model.weights)
        is_known = example.regions >= 0
        np.add.at(counts, (example.regions[is_known], odds[is_known, 1:].argmax(1)), 1)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with wcxb-dev.jsonl.xz and the others")
    parser.add_argument("--folds", type=Path, metavar="FOLDER")
    args = parser.parse_args()
    pages = list(read_pages(args.data))
    if not args.folds:
        write(fit(pages, Recipe()), WEIGHTS)
        return
    args.folds.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        others = ([page for page in pages if page.fold != fold] for fold in range(FOLDS))
        models = list(pool.map(fit, others, [Recipe()] * FOLDS))
    counts = 0
    for fold, model in enumerate(models):
        write(model, args.folds / f"{fold}.npz")
        counts += regions_found(model, [page for page in pages if page.fold == fold])
    folds = {f"{SETS[page.set]}/{page.id}": page.fold for page in pages}
    (args.folds / "folds.json").write_text(json.dumps(folds))
    for region, row in zip(Region, counts, strict=True):
        shares = "  ".join(f"{it.label} {row[it] / row.sum():.2f}" for it in Region)
        print(f"{region.label:11}{row.sum():7,} blocks taken for  {shares}")


if __name__ == "__main__":
    main()
