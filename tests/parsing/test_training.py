"""The script that trains the main-text network."""

from importlib.util import find_spec

import numpy as np
import pytest
from extractor import labels
from extractor.batches import stacked
from extractor.examples import page_of

from hubwalk.parsing.dissection import dissect
from hubwalk.parsing.maintext.network import scores, shipped_model
from layouts import SAMPLES, framed
from support import prose


def test_blocks_are_labelled_by_the_wanted_text():
    texts = ["Home", "Herons", "Herons stand still, then strike.", "Buy our book today", "Herons"]
    found = labels.by_text(texts, "Herons\nHerons stand still; then strike!")
    assert found.tolist() == [0, 1, 1, 0, 1]
    found = labels.by_snippets(texts, ["stand still"], ["our book"])
    np.testing.assert_equal(found, [np.nan, np.nan, 1, 0, np.nan])


def test_pages_in_one_batch_score_as_they_do_alone():
    model, pages = shipped_model(), []
    for name, sample in SAMPLES.items():
        inputs = page_of(0, {"html": sample.html, "url": "", "id": name, "text": ""}).whole.inputs
        pages.append(inputs._replace(names=model.rows[inputs.names]))
    alone = np.concatenate([scores(page, model.weights) for page in pages])
    np.testing.assert_allclose(scores(stacked(pages), model.weights), alone, atol=0.01)


@pytest.mark.skipif(not find_spec("torch"), reason="needs the extra `train`")
def test_it_learns_what_it_is_shown():
    from extractor.fitting import Recipe, fit

    def record(number):
        parts = [f'<p class="{it}">{prose(it + str(number), 20)}</p>' for it in ("yes", "no")]
        html = framed("".join(parts[:: 1 if number % 2 else -1]))
        text = prose(f"yes{number}", 20)
        return {"html": html, "url": f"http://site{number}.org/", "id": str(number), "text": text}

    model = fit([page_of(0, record(number)) for number in range(40)], Recipe(name_decay=0))
    for unseen in map(record, range(40, 46)):
        assert dissect(unseen["html"].encode(), model=model).text == unseen["text"]
