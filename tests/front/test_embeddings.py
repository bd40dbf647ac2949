"""Naming another embedding model. Most of it needs the extra, and the model hub once."""

import shutil
from importlib.util import find_spec

import pytest

import hubwalk
from hubwalk.classifiers import distil
from hubwalk.classifiers.embeddings import load_embeddings
from hubwalk.core.errors import InputError, UsageError
from hubwalk.demo.web import TOPICS
from support import FAST, crawl, run

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
HAS_EXTRA = find_spec("sentence_transformers") is not None


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.mark.skipif(HAS_EXTRA, reason="the extra `embeddings` is installed")
def test_without_the_extra_it_says_what_to_install(folder):
    with pytest.raises(UsageError, match=r"\[embeddings\]"):
        crawl(folder, "a.test", topic="birds", embeddings=MODEL)
    assert not folder.exists()


@pytest.mark.skipif(not HAS_EXTRA, reason="needs the extra `embeddings`")
@pytest.mark.timeout(400)
def test_a_named_model_is_distilled_once_and_steers(web, folder, tmp_path, monkeypatch):
    def a_quarter_of(model, whole=distil.vocabulary_of):  # all would take minutes
        words, languages = whole(model)
        needed = {"trains", *" ".join(it[1] for it in TOPICS.values()).split()}
        return [it for at, it in enumerate(words) if at % 4 == 0 or it in needed], languages

    monkeypatch.setattr(distil, "vocabulary_of", a_quarter_of)
    start = web.examples("cooking")[0]
    command = "crawl", folder, start, "--topic", "trains", "--embeddings", MODEL, *FAST
    assert hubwalk.make_embeddings(MODEL).is_relative_to(tmp_path)
    assert load_embeddings(MODEL).languages == {"en"}
    assert "Encoding" not in run(*command, "--max-pages", 100).stderr
    assert web.harvest("railways") > 0.6  # no page has the word itself

    shutil.rmtree(tmp_path / "cache")
    result = run("crawl", folder, "--max-pages", 110)
    assert (result.returncode, "hubwalk embeddings" in result.stderr) == (1, True)
    with pytest.raises(InputError, match="Cannot load"):
        hubwalk.make_embeddings(tmp_path)
