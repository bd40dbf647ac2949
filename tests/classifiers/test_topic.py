import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.svm import LinearSVC

from hubwalk.classifiers.features import NAME_WORDS, NO_WORD, featurise
from hubwalk.classifiers.links import LinkModel
from hubwalk.classifiers.models import Knn, Svm
from hubwalk.classifiers.tfidf import TfIdf
from hubwalk.classifiers.topic import Topic
from hubwalk.core.words import find_words
from hubwalk.demo.web import GeneratedWeb
from hubwalk.parsing.page import parse_page

WEB = GeneratedWeb(pages_per_host=10, seed=5)


def features(html):
    return featurise(parse_page(html.encode(), "http://a.test/"))


def bags(pages):
    return [features(WEB.html(page, 80)).bag for page in pages]


@pytest.mark.parametrize("model", ["svm", "knn"])
@pytest.mark.parametrize("examples", [1, 2, 5])
def test_a_topic_is_learned_from_positives_alone(model, examples):
    given = WEB.about("music")[:examples]
    pages = [page for page in WEB.pages.values() if page not in given]
    seen, unseen = pages[::2], pages[1::2]
    topic = Topic(bags(given), [], bags(seen), model)
    for relevance, group in (
        (topic.relevance, seen),
        (map(topic.relevance_of, bags(unseen)), unseen),
    ):
        marked = np.fromiter(relevance, float) >= 0.5
        true = np.array([page.topic == "music" for page in group])
        assert 2 * (marked & true).sum() / (marked.sum() + true.sum()) > 0.85


@pytest.mark.parametrize("model", ["svm", "knn"])
def test_counter_examples_settle_an_ambiguous_word(model):
    def bag(words):
        return features(f"<p>{words}").bag

    cats = [bag(f"jaguar speed power {word}") for word in ("jungle prey", "prey cub", "cub jungle")]
    cars = [bag(f"jaguar speed power {word}") for word in ("engine sedan", "sedan dealer")]
    others = [bag(f"soup onion {word}") for word in ("pot", "salt", "leek")]
    car = bag("jaguar speed power dealer")
    without, told = Topic(cats, [], others, model), Topic(cats, cars, others, model)
    assert told.relevance_of(car) < 0.5 < without.relevance_of(car)
    assert told.relevance_of(bag("jaguar speed jungle cub prey")) > 0.5


def test_pages_without_words_do_no_harm():
    empty = features("").bag
    assert Topic([empty], [], [empty], "svm").relevance_of(empty) < 0.5


def test_the_svms_left_out_scores_are_near_those_of_a_real_refit():
    chance = np.random.default_rng(0)
    vectors = (chance.random((120, 4000)) < 0.01).astype(float)
    vectors[:30, :10] = chance.random((30, 10)) < 0.7  # the topic's words
    matrix = csr_array(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    labels = np.where(np.arange(120) < 30, 1, -1).astype(np.int8)
    labels[0] = -1  # a wrong label, which an in-sample score would echo
    others = LinearSVC(C=0.5, intercept_scaling=3).fit(matrix[1:], labels[1:])
    truth = (matrix @ others.coef_[0])[0]
    assert Svm(matrix, labels, np.ones(120)).scores[0] == pytest.approx(truth, rel=0.25)


def test_knn_scores_one_page_as_scikit_learn_scores_many():
    pages = list(WEB.pages.values())[:80]
    tfidf = TfIdf(bags(pages))
    labels = np.array([1 if page.topic == "birds" else -1 for page in pages], dtype=np.int8)
    knn = Knn(tfidf.matrix, labels, np.zeros(len(pages), dtype=bool))
    for at in np.flatnonzero(labels < 0):
        score = knn.score(*tfidf.vector(bags([pages[at]])[0]))
        assert score == pytest.approx(knn.scores[at], abs=1e-5)


def test_a_links_row_holds_its_anchor_url_and_context():
    [row] = features('<p>one two <a href="/grey%20heron">wading bird</a> three</p>').link_words

    def words(text):
        return {*find_words(text).buckets.tolist(), NO_WORD}

    assert set(row[:NAME_WORDS]) == words("wading bird a test grey heron")
    assert set(row[NAME_WORDS:]) == words("one two three")


def test_priority_follows_words_and_rises_with_more_relevant_parents():
    weights = Topic(bags(WEB.about("birds")[:5]), [], bags(WEB.about("music")), "svm").word_weights
    words = features(
        '<a href="/1">heron nest</a>' + " and" * 20 + '<a href="/2">violin</a>'
    ).link_words
    model, targets = LinkModel(), np.array([7, 8])
    first = model.add(1, 1.0, targets, words, weights)
    assert first[0] > first[1]
    assert model.rescore({}, weights)[1] == pytest.approx(first)
    model.add(2, 1.0, targets, words, weights)
    assert all(model.rescore({}, weights)[1] > first)
    assert all(model.rescore({1: 0.0, 2: 0.0}, weights)[1] < first)
