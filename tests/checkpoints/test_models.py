import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stablenets.checkpoints.models import Model, model_named, parse_model, parse_models


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("source", ["./a/b", "a/b.pt", "/a/b", "a/b/c", "~/a", "my run", "w.NPZ"])
def test_paths(source):
    assert parse_model(source).local


def test_a_hub_name_is_a_path_only_below_an_existing_folder(tmp_path):
    assert not parse_model("timm/vgg16.tv_in1k").local
    (tmp_path / "timm").mkdir()
    assert parse_model("timm/vgg16.tv_in1k").local
    assert not parse_model({"source": "timm/vgg16.tv_in1k", "revision": "main"}).local


def test_default_names_tell_runs_apart_without_the_whole_path():
    models = parse_models(["/data/me/run1/last.pt", "/data/me/run2/last.pt"])
    assert [model.name for model in models] == ["run1/last.pt", "run2/last.pt"]


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        (["a/b", {"name": "a/b", "source": "c/d"}], "two entries"),
        ([{"name": "x"}], "no source"),
        ([{"source": "a/b", "revison": "main"}], "revison"),
        ([{"source": "a.pt", "revision": "main"}], "cannot have a revision"),
        ([""], "one line of text"),
        ([{"source": "a/b", "name": "x\ny"}], "one line of text"),
    ],
)
def test_bad_entries_are_named(entries, cause):
    with pytest.raises(ValueError, match=f"models: .*{cause}"):
        parse_models(entries)


@given(st.text())
def test_slugs_are_safe_and_differ_where_only_punctuation_does(name):
    slugs = {Model(text, "a/b").slug for text in (name, f"../{name}", f"{name}$")}
    assert len(slugs) == 3
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9-]{,60}", slug) for slug in slugs)


def test_the_model_of_figure3():
    models = parse_models(["a/b", {"name": "second", "source": "c/d"}])
    assert model_named(models, None) == models[0]
    assert model_named(models, "second") == model_named(models, "c/d") == models[1]
    with pytest.raises(ValueError, match=r"figure3_model.*'second'"):
        model_named(models, "third")
