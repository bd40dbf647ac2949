import random

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression

from hubwalk.classifiers.calibration import logistic_fit
from hubwalk.classifiers.features import Featuriser
from hubwalk.classifiers.models import Knn, Svm
from hubwalk.classifiers.sample import sample_of
from hubwalk.classifiers.space import Texts
from hubwalk.classifiers.topic import Teaching, Topic
from hubwalk.demo.web import GeneratedWeb
from hubwalk.parsing.page import parse_page
from support import prose

WEB = GeneratedWeb(pages_per_host=10, seed=5)
FEATURISE = Featuriser("built-in")


def vectors(pages, featurise=FEATURISE):
    return [featurise(parse_page(WEB.html(page, 80).encode())).text for page in pages]


def text(words):
    return FEATURISE.vector("", words)


def taught(examples, counter_examples=()):
    return Teaching(
        None, [(it, True) for it in examples] + [(it, False) for it in counter_examples]
    )


def f1(relevance, pages):
    marked = np.fromiter(relevance, float) >= 0.5
    true = np.array([page.topic == "music" for page in pages])
    return 2 * (marked & true).sum() / (marked.sum() + true.sum())


@pytest.mark.parametrize("model", ["svm", "knn"])
@pytest.mark.parametrize("embeddings", ["built-in", "none"])
@pytest.mark.parametrize("examples", [0, 1, 2, 5])
def test_a_topic_is_learned_from_positives_or_words_alone(model, embeddings, examples):
    featurise, given = Featuriser(embeddings), WEB.about("music")[:examples]
    pages = [page for page in WEB.pages.values() if page not in given]
    seen, unseen = pages[::2], pages[1::2]
    teaching = taught(vectors(given, featurise))
    teaching.words = None if examples else featurise.words("orchestra melody")
    topic = Topic(teaching, vectors(seen, featurise), model)
    assert f1(topic.relevance, seen) > 0.85
    assert f1(map(topic.relevance_of, vectors(unseen, featurise)), unseen) > 0.85


@pytest.mark.parametrize("model", ["svm", "knn"])
@pytest.mark.parametrize("examples", [2, 5])
@pytest.mark.parametrize("count", [1, 4, 150])
def test_it_does_not_drift_when_no_page_is_on_the_topic(model, examples, count):
    pages = [*WEB.about("cooking"), *WEB.about("sailing"), *WEB.about("birds")][:count]
    topic = Topic(taught(vectors(WEB.about("music")[:examples])), vectors(pages), model)
    assert topic.relevance.max() < 0.4


@pytest.mark.parametrize("model", ["svm", "knn"])
def test_counter_examples_settle_an_ambiguous_word(model):
    cats = [text(f"jaguar speed power {it}") for it in ("jungle prey", "prey cub", "cub jungle")]
    cars = [text(f"jaguar speed power {it}") for it in ("engine sedan", "sedan dealer")]
    others = [text(f"soup onion {word}") for word in ("pot", "salt", "leek")]
    car = text("jaguar speed power dealer")
    without, told = Topic(taught(cats), others, model), Topic(taught(cats, cars), others, model)
    assert told.relevance_of(car) < 0.5 < without.relevance_of(car)
    assert told.relevance_of(text("jaguar speed jungle cub prey")) > 0.5


@pytest.mark.parametrize("model", ["svm", "knn"])
def test_one_example_does_not_make_whatever_comes_next_relevant(model):
    example = text("Herons and egrets wade in the marsh and nest in reeds.")
    pages = [
        text(f"Onion soup with {word} simmers in the pot.") for word in ("salt", "leek", "rye")
    ]
    assert Topic(taught([example]), pages, model).relevance.max() < 0.2


@pytest.mark.parametrize("model", ["svm", "knn"])
def test_wording_that_all_pages_share_does_not_make_them_relevant(model):
    chance, filler = random.Random(0), prose("filler", 40).split()

    def page(subject):
        own = prose(subject, 30).split()
        return text(
            " ".join(chance.choice(own if chance.random() < 0.2 else filler) for _ in range(200))
        )

    subjects = [at % 8 for at in range(160)]
    topic = Topic(taught([page(0) for _ in range(5)]), list(map(page, subjects)), model)
    assert np.mean((topic.relevance >= 0.5) == (np.array(subjects) == 0)) > 0.97


def test_pages_without_words_do_no_harm():
    assert Topic(taught([text("")]), [text("")], "svm").relevance_of(text("")) < 0.5


def test_the_svms_left_out_scores_are_those_of_a_real_refit():
    cosines = Texts(vectors(list(WEB.pages.values())[:40])).cosines()
    positive, negative = np.random.default_rng(0).random((2, 40))
    weights, model = positive + negative, Svm(cosines, positive, negative)
    for left_out in 0, 17:
        rest = np.arange(40) != left_out
        refit = KernelRidge(kernel="precomputed")
        refit.fit(cosines[rest][:, rest], (positive / weights)[rest], weights[rest])
        assert model.scores[left_out] == pytest.approx(
            refit.predict(cosines[[left_out]][:, rest])[0]
        )


def test_knn_scores_a_new_page_as_it_scores_a_left_out_one():
    pages = list(WEB.pages.values())[:80]
    texts, positive = vectors(pages), np.array([page.topic == "birds" for page in pages]) * 0.8
    whole = Knn(Texts(texts).cosines(), positive, 0.8 - positive)
    rest = Knn(Texts(texts[1:]).cosines(), positive[1:], 0.8 - positive[1:])
    assert rest.scorer(Texts(texts[1:]))(texts[0]) == pytest.approx(whole.scores[0], abs=2e-3)


def test_the_logistic_fit_agrees_with_scikit_learns():
    chance = np.random.default_rng(1)
    features = chance.normal(size=(200, 3))
    labels = features @ [1, -1, 0] + chance.logistic(size=200) > 0
    expected = LogisticRegression(fit_intercept=False, tol=1e-8).fit(features, labels).coef_[0]
    weights = logistic_fit(features, labels * 1.0, np.zeros(3), np.ones(3))
    assert weights == pytest.approx(expected, abs=1e-3)


def test_a_sample_that_is_kept_up_is_the_one_that_is_drawn_afterwards():
    kept = []
    for start in range(1, 5_000, 250):
        kept = sample_of([*kept, *range(start, start + 250)])
    assert kept == sample_of(range(1, 5_001))
    assert np.bincount(np.array(kept[300:]) // 1_000)[:5].min() > 35
