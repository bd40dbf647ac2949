import csv
import io
import random

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.ensemble import RandomForestClassifier

import hubwalk
from hubwalk.classifiers.predictors import RECIPES, forest_arrays
from hubwalk.core.errors import InputError, UsageError
from hubwalk.demo.web import TOPICS, GeneratedWeb
from hubwalk.parsing.page import parse_page
from support import crawl, prose, run, run_json

WEB = GeneratedWeb(seed=3)
CLASSES = ("birds", "music", "sailing")


def text_of(page):
    return parse_page(WEB.html(page, 80).encode()).text


PAIRS = [(text_of(page), topic) for topic in CLASSES for page in WEB.about(topic)[:12]]


@pytest.fixture
def classes(tmp_path):
    for topic in CLASSES:
        (folder := tmp_path / "classes" / topic).mkdir(parents=True)
        (folder / ".DS_Store").write_bytes(b"\0\0\0\1Bud1")
        for at, page in enumerate(WEB.about(topic)[:12]):
            name, body = (f"{at}.html", WEB.html(page, 80)) if at % 2 else (f"{at}", text_of(page))
            (folder / name).write_text(body)
    return tmp_path / "classes"


@pytest.mark.parametrize("kind", RECIPES)
def test_each_kind_is_trained_saved_and_steers_a_crawl(kind, web, tmp_path):
    trained = hubwalk.train(PAIRS, tmp_path / "model.npz", model=kind, folds=2)
    assert trained.scores[0].f1 > 0.9
    for row in trained.classes:
        assert {*row.words[:5]} <= {*TOPICS[row.label][1].split()}
    unseen = [page for topic in CLASSES for page in WEB.about(topic)[-10:]]
    found = list(hubwalk.classify(tmp_path / "model.npz", texts=map(text_of, unseen)))
    assert [it.label for it in found] == [page.topic for page in unseen]
    assert sum(found[0].chances.values()) == pytest.approx(1)

    settings = {"topic_from": tmp_path / "model.npz", "classes": "Music", "max_pages": 20}
    crawl(tmp_path / "crawl", web.examples("birds")[0], **settings)
    (tmp_path / "model.npz").unlink()
    snapshot = crawl(tmp_path / "crawl", max_pages=80)
    assert web.harvest("music") > 0.5
    assert snapshot.why(next(snapshot.pages(relevant=True)).url).words


def test_scores_are_on_held_out_texts():
    chance = random.Random(0)
    pairs = [(prose(at), chance.choice("ab")) for at in range(60)]
    trained = hubwalk.train(pairs + pairs, model="all", folds=2)
    assert {score.model for score in trained.scores} == {*RECIPES}
    assert max(score.accuracy for score in trained.scores) < 0.72


def test_the_forests_arrays_predict_as_scikit_learn_does():
    chance = np.random.default_rng(0)
    features = (chance.random((150, 20)) * (chance.random((150, 20)) < 0.4)).astype(np.float32)
    forest = RandomForestClassifier(15, random_state=0).fit(features[:99], np.arange(99) % 3)
    predict = RECIPES["forest"].predictor(forest_arrays([it.tree_ for it in forest]), 20)
    expected = forest.predict_proba(features[99:])
    assert np.exp(predict(csr_array(features[99:]))) - 0.01 == pytest.approx(expected, abs=1e-3)


def test_the_commands_take_folders_files_and_snapshots(classes, birds, tmp_path):
    (classes / "birds" / "paper.pdf").write_bytes(b"%PDF-1.4")
    result = run("train", classes, tmp_path / "model.npz")
    assert (result.returncode, "paper.pdf" in result.stderr) == (0, True)
    assert [it["texts"] for it in run_json("train", classes)["classes"]] == [12] * 3
    rows = run_json("classify", tmp_path / "model.npz", classes / "music", classes / "birds" / "0")
    assert [it["label"] for it in rows] == ["music"] * 12 + ["birds"]
    labels = {
        it["source"]: it["label"]
        for it in run_json("classify", tmp_path / "model.npz", birds[0].folder)
    }
    assert {labels[page.url] for page in birds[0].pages(relevant=True)} == {"birds"}
    result = run("classify", tmp_path / "model.npz", "gone.txt", classes / "birds" / "0")
    assert (result.returncode, "birds" in result.stdout, "gone.txt" in result.stderr) == (
        1,
        True,
        True,
    )


@pytest.mark.parametrize(
    ("above", "header", "delimiter"),
    [
        ("", "text,label", ","),
        ("My texts; by topic\n\n", "Body;Category", ";"),
        ("", "Text\tCLASS", "\t"),
    ],
)
def test_a_labelled_table_as_people_save_it(tmp_path, above, header, delimiter):
    writer = csv.writer(table := io.StringIO(), delimiter=delimiter)
    writer.writerows(
        (f"{text}\n\n# ", f" {it.upper()}" if at % 12 else it)
        for at, (text, it) in enumerate(PAIRS)
    )
    (tmp_path / "texts.csv").write_bytes(f"{above}{header}\n{table.getvalue()}\n".encode("utf-16"))
    assert hubwalk.train(tmp_path / "texts.csv").classes == hubwalk.train(PAIRS).classes


def test_a_tsv_may_hold_bare_quotes_and_columns_about_the_text(tmp_path):
    texts = [" ".join(text.split()) for text, _ in PAIRS]
    texts[2], texts[20] = f'"{texts[2]}', f'{texts[20]} 12"'
    rows = [f"{at}\t{PAIRS[at][1]}\t{text}\n" for at, text in enumerate(texts)]
    rows += f"98\tbirds\t{prose(1)}\n", f"99\tmusic\t{prose(1)}\n"
    (tmp_path / "texts.tsv").write_text("text_id\tcategory\tcontent\n" + "".join(rows))
    assert hubwalk.train(tmp_path / "texts.tsv").classes == hubwalk.train(PAIRS).classes


def test_a_table_can_name_files_or_a_snapshots_urls(classes, birds):
    rows = [f"{topic}/{at},{topic}\n" for topic in CLASSES for at in (0, 2, 4)]
    (classes / "files.csv").write_text("path,label\n" + "".join(rows))
    assert hubwalk.train(classes / "files.csv").scores[0].accuracy == 1
    rows = [f"{page.url},{page.relevant}\n" for page in birds[0].pages()]
    (classes / "urls.csv").write_text("url,label\n" + "".join(rows))
    with pytest.raises(UsageError, match="--snapshot"):
        hubwalk.train(classes / "urls.csv")
    assert hubwalk.train(classes / "urls.csv", snapshot=birds[0].folder).scores[0].accuracy > 0.9


def test_faults_are_named_and_nothing_is_overwritten(tmp_path):
    (table := tmp_path / "texts.csv").write_text("text,label\nherons, egrets,birds\n")
    with pytest.raises(InputError, match="line 2: it has more cells"):
        hubwalk.train(table)
    with pytest.raises(UsageError, match="is no model"):
        hubwalk.train(PAIRS, table)
    with pytest.raises(InputError, match="'typo' has one"):
        hubwalk.train([*PAIRS, ("owls", "typo")])
    hubwalk.train(PAIRS, model := tmp_path / "model.npz")
    hubwalk.train(PAIRS, model)
    with pytest.raises(UsageError, match="birds, music, sailing"):
        crawl(tmp_path / "crawl", "a.test", topic_from=model)
    for data in b"", model.read_bytes()[:-99], b"{}":
        model.write_bytes(data)
        with pytest.raises(InputError, match="no model, or a damaged one"):
            hubwalk.classify(model, texts="owl")
    np.savez(model, about=np.array([{}], dtype=object))
    with pytest.raises(InputError, match="pickle"):
        hubwalk.classify(model, texts="owl")
