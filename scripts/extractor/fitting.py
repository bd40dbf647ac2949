"""Fitting the network with PyTorch."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from extractor.batches import disturbed, stacked, unmarked
from extractor.examples import NO_REGION, SETS, Example, Page
from hubwalk.core.records import Region
from hubwalk.parsing.maintext import network
from hubwalk.parsing.maintext.cues import CUES
from hubwalk.parsing.maintext.network import Inputs, Model, Operations, scores
from hubwalk.parsing.maintext.tokens import SLOT_BITS
from hubwalk.parsing.tags import TAGS

TORCH = Operations(
    lambda rows, places: rows.index_select(0, places),
    lambda values: functional.pad(values, (0, 0, 1, 0)).cumsum(0),
    lambda parts: torch.cat(parts, 1),
    torch.relu,
)
# The sets disagree on headlines, captions and the like. So each has a style: a bias of its own in
# these layers. The model that is kept has a blend of the three.
_STYLED = ("blocks", "down0", "down1", "out")


@dataclass(frozen=True)
class Recipe:
    block_width: int = 32
    group_width: int = 24
    name_width: int = 16
    fewest_sites: int = 8  # that use a word in a name
    epochs: int = 30
    batch: int = 8
    rate: float = 0.006
    decay: float = 0.2
    name_decay: float = 3.0
    cut_share: float = 0.1
    composed_share: float = 0.25
    unmarked_share: float = 0.25
    set_weights: tuple[float, ...] = (1, 2, 0.5)
    # What a miss costs beside a false find. An article is better cut short, and other pages not.
    misses: tuple[float, float] = (1.2, 0.35)
    blend: tuple[float, ...] = (0.4, 0.45, 0.15)
    seed: int = 0


def fit(pages: list[Page], recipe: Recipe) -> Model:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(recipe.seed)
    chance, rows = np.random.default_rng(recipe.seed), _vocabulary(pages, recipe.fewest_sites)
    weights = _first_weights(rows.max() + 1, recipe)
    others = [it for name, it in weights.items() if name != "names"]
    optimiser = torch.optim.AdamW(
        [{"params": [weights["names"]], "weight_decay": recipe.name_decay}, {"params": others}],
        lr=recipe.rate,
        weight_decay=recipe.decay,
        fused=True,
    )
    order = np.concatenate([chance.permutation(len(pages)) for _ in range(recipe.epochs)])
    steps = len(order) // recipe.batch
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(10 * (step + 1) / steps, 1.1 * (1 - step / steps))
    )
    for batch in order[: steps * recipe.batch].reshape(steps, -1):
        optimiser.zero_grad()
        _loss([pages[at] for at in batch], weights, rows, recipe, chance).backward()
        weights["names"].grad[0] = 0
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0, foreach=True)
        optimiser.step()
        schedule.step()
    return _blended({name: it.detach().numpy() for name, it in weights.items()}, rows, recipe.blend)


def _blended(weights: dict[str, np.ndarray], rows: np.ndarray, blend: tuple[float, ...]) -> Model:
    kept = {name: it for name, it in weights.items() if not name.endswith(".style")}
    for name in _STYLED:
        kept[f"{name}.bias"] = kept[f"{name}.bias"] + np.float32(blend) @ weights[f"{name}.style"]
    return Model(kept, rows)


def _vocabulary(pages: list[Page], fewest_sites: int) -> np.ndarray:
    slots, sites = defaultdict(set), np.zeros(2**SLOT_BITS, np.int64)
    for page in pages:
        slots[page.site].update(page.whole.inputs.names.tolist())
    for used in slots.values():
        sites[list(used)] += 1
    sites[0] = 0  # it stands for a name that was taken out
    return (sites >= fewest_sites).cumsum() * (sites >= fewest_sites)


def _first_weights(names: int, recipe: Recipe) -> dict[str, torch.Tensor]:
    block, group, name = recipe.block_width, recipe.group_width, recipe.name_width
    pooled = network.POOLED
    shapes = {"blocks": (CUES + name, block), "groups": (CUES + name, group)}
    for at in range(network.ROUNDS):
        shapes[f"up{at}"] = group + 4 * pooled + 1, group
        shapes[f"down{at}"] = block + group + 5 * pooled + 2, block
    shapes["out"] = block, 1 + len(Region)
    weights = {key: torch.randn(shape) / shape[0] ** 0.5 for key, shape in shapes.items()}
    weights |= {f"{key}.bias": torch.full(shape[1:], 0.05) for key, shape in shapes.items()}
    weights |= {f"{key}.style": torch.zeros(len(SETS), shapes[key][1]) for key in _STYLED}
    weights["names"] = 0.02 * torch.randn(names, name)
    weights["names"][0] = 0
    weights["tags"] = 0.1 * torch.randn(len(TAGS), name)
    return {key: it.requires_grad_() for key, it in weights.items()}


def _loss(
    pages: list[Page], weights: dict, rows: np.ndarray, recipe: Recipe, chance: np.random.Generator
) -> torch.Tensor:
    """Cross-entropy for each block, one less a soft F1 for each page, and the regions' loss."""
    inputs, targets = [], []
    for number, page in enumerate(pages):
        draw = chance.random()
        others = (
            page.cuts
            if draw < recipe.cut_share
            else page.composed * (1 - draw < recipe.composed_share)
        )
        example = others[chance.integers(len(others))] if others else page.whole
        # The network is asked for a region only where the markup gives none.
        is_made_up = bool(others) and others is not page.cuts
        is_unmarked = not is_made_up and chance.random() < recipe.unmarked_share
        inputs.append(
            disturbed(unmarked(example.inputs) if is_unmarked else example.inputs, rows, chance)
        )
        targets.append(_targets(number, page, example, is_unmarked or is_made_up, recipe))
    owners, sets, labels, words, shares, regions, region_shares = (
        torch.from_numpy(np.concatenate(it)) for it in zip(*targets, strict=True)
    )
    styles = {
        f"{it}.bias": weights[f"{it}.bias"] + weights[f"{it}.style"].index_select(0, sets)
        for it in _STYLED
    }
    odds = scores(Inputs(*map(torch.from_numpy, stacked(inputs))), weights | styles, TORCH)
    own = odds[:, 0]
    loss = functional.binary_cross_entropy_with_logits(own, labels, shares, reduction="sum")
    wrong_region = functional.cross_entropy(odds[:, 1:], regions, reduction="none")

    found = own.sigmoid() * words
    parts = torch.stack([2 * found * labels, found + labels * words], 1)
    twice_right, both = torch.zeros(len(pages), 2).index_add(0, owners, parts).T
    f1_shares = [page.trust * recipe.set_weights[page.set] * bool(page.cuts) for page in pages]
    f1_loss = (1 - twice_right / (both + 1)) @ torch.tensor(f1_shares, dtype=torch.float32)
    return (loss + f1_loss + 0.8 * wrong_region @ region_shares) / len(pages)


def _targets(
    number: int, page: Page, example: Example, teaches_regions: bool, recipe: Recipe
) -> tuple[np.ndarray, ...]:
    is_known, labels = ~np.isnan(example.labels), np.nan_to_num(example.labels)
    if SETS[page.set] == "snippets":
        shares = is_known / 6
    else:  # a long block matters more, and each page about the same
        shares = example.words**0.6 * is_known
        shares /= shares @ labels + 0.15 * shares.sum() + 3
    shares = shares * page.trust * recipe.set_weights[page.set]
    if example is page.whole:
        shares *= 1 + (recipe.misses[page.is_article] - 1) * labels
    has_region = (example.regions != NO_REGION) & teaches_regions
    return (
        *(np.full(len(labels), it) for it in (number, page.set)),
        *(labels, example.words * is_known, shares.astype(np.float32)),
        np.maximum(example.regions, 0),
        (has_region / (has_region.sum() + 10)).astype(np.float32),
    )
