import pytest

from hubwalk.config.files import preset_names, read_config
from hubwalk.config.settings import Settings
from hubwalk.core.errors import InputError, UsageError


def test_defaults_are_polite():
    settings = Settings()
    assert (settings.delay, settings.max_pages) == (1.0, 10_000)
    assert (settings.chosen_scope, settings.chosen_strategy) == ("site", "bfs")
    focused = settings.updated({"examples": "a.test"})
    assert (focused.chosen_scope, focused.chosen_strategy) == ("web", "focused")


@pytest.mark.parametrize(
    ("key", "typed", "name", "value"),
    [
        ("Max-Pages", "5,000", "max_pages", 5000),
        ("max_pages", 1e4, "max_pages", 10_000),
        ("max_time", "1.5 h", "max_time", 5400),
        ("delay", "250ms", "delay", 0.25),
        ("max_bytes", "2GB", "max_bytes", 2_000_000_000),
        ("max_bytes", "1 MiB", "max_bytes", 1_048_576),
        ("max_depth", "none", "max_depth", None),
        ("strategy", "Best_First", "strategy", "best-first"),
        ("block-site", "WWW.A.test", "block_sites", ("a.test",)),
        ("example", ["a.test/x", "saved.html"], "examples", ("https://a.test/x", "saved.html")),
        ("resolve", "a.test:80:127.0.0.1", "resolve", ("a.test:127.0.0.1",)),
        ("resolve", {"a.test": "::1"}, "resolve", ("a.test:::1",)),
    ],
)
def test_values_as_people_type_them(key, typed, name, value):
    assert getattr(Settings(max_depth=3).updated({key: typed}), name) == value


@pytest.mark.parametrize(
    "changes",
    [
        {"max_pages": 0},
        {"max_pages": True},
        {"max_pages": "1.5"},
        {"delay": -1},
        {"delay": "nan"},
        {"delay": "0,5"},
        {"timeout": 0},
        {"max_bytes": "1e308GB"},
        {"seeds": "sites.txt"},
        {"model": "forest"},
        {"include": "("},
        {"examples": [3]},
        {"contact": "me\r\nX-Evil: 1"},
        {"resolve": "a.test"},
        {"allow_sites": "a.test/part"},
    ],
)
def test_bad_values_are_refused(changes):
    with pytest.raises(UsageError):
        Settings().updated(changes)


def test_an_unknown_setting_gets_a_suggestion():
    with pytest.raises(UsageError, match="Did you mean max_pages"):
        Settings().updated({"max_pgaes": 5})


def test_seeds_add_up_and_scope_is_replaced():
    first = Settings().updated({"seeds": "a.test", "block_sites": "x.test"})
    second = first.updated({"seeds": ["b.test", "a.test"], "block_sites": "y.test"})
    assert second.seeds == ("https://a.test/", "https://b.test/")
    assert second.block_sites == ("y.test",)
    assert second.updated({"block_sites": ""}).block_sites == ()
    assert second.updated({"seeds": ["", "c.test"]}).seeds == ("https://c.test/",)
    assert Settings(max_depth=2).updated({"max_depth": None, "delay": None}) == Settings()


@pytest.mark.parametrize("name", preset_names())
def test_presets_are_valid_and_no_less_polite(name):
    settings = Settings().updated(read_config(name))
    assert settings != Settings()
    assert settings.delay >= 1


def test_a_file_saved_by_notepad(tmp_path):
    (tmp_path / "a.toml").write_bytes(b"\xef\xbb\xbf# mine\r\nmax-pages = 7\r\n")
    assert Settings().updated(read_config(tmp_path / "a.toml")).max_pages == 7


def test_a_bad_file_is_named(tmp_path):
    (tmp_path / "a.toml").write_text("dely = 2")
    with pytest.raises(UsageError, match=r"a\.toml.*Did you mean delay"):
        read_config(tmp_path / "a.toml")
    with pytest.raises(InputError, match="presets"):
        read_config(tmp_path / "missing.toml")
