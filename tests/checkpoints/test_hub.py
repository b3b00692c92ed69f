"""The real huggingface_hub client against a small Hub on loopback."""

import errno
import hashlib
import json
import time

import huggingface_hub
import pytest
from huggingface_hub import constants, file_download
from mock_hub import COMMIT, serving

from stablenets.checkpoints import hub
from stablenets.checkpoints.models import Model
from stablenets.checkpoints.records import obtain, require_models

CONTENT = bytes(range(256)) * 40
DIGEST = hashlib.sha256(CONTENT).hexdigest()
OLD_CLIENT = huggingface_hub.__version__.startswith("0.")
LATEST = Model("Tiny", "lab/tiny")
PINNED = Model("Tiny", "lab/tiny", COMMIT)


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    with serving({"README.md": b"", "model.safetensors": CONTENT}) as server:
        template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        for home in (constants, file_download):  # old versions of the client copy it
            monkeypatch.setattr(home, "HUGGINGFACE_CO_URL_TEMPLATE", template, raising=False)
        assert huggingface_hub.hf_hub_url("a/b", "c").startswith(server.url), "not the mock"
        monkeypatch.setattr(hub, "model_info", huggingface_hub.HfApi(server.url).model_info)
        yield server


def cut(body):
    return body[:100]


def test_the_record_has_the_resolved_revision_and_checksum(server):
    record, [file] = obtain(LATEST)
    assert file.read_bytes() == CONTENT
    assert record["revision"] == COMMIT
    assert (record["checksums"], record["missing"]) == ({"model.safetensors": DIGEST}, None)


def test_shards_are_fetched_by_their_index(server):
    index = json.dumps({"weight_map": {"x": "a.safetensors", "y": "b.safetensors"}}).encode()
    server.files = {"model.safetensors.index.json": index, "a.safetensors": b"a"}
    server.files |= {"b.safetensors": b"b", "pytorch_model.bin": b"unused"}
    assert [file.read_bytes() for file in obtain(LATEST)[1]] == [b"a", b"b"]


def test_a_pinned_revision_in_the_cache_makes_no_request(server):
    first, server.requests = obtain(PINNED), 0
    assert obtain(PINNED) == first
    assert server.requests == 0


def test_offline_mode_uses_the_cache_or_says_so(server, monkeypatch):
    def set_offline(offline):
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", offline)
        if OLD_CLIENT:  # it reads the setting when it makes a session
            huggingface_hub.utils.reset_sessions()

    set_offline(True)
    assert "HF_HUB_OFFLINE" in obtain(LATEST)[0]["missing"]
    assert not hub.within_reach(LATEST)
    assert server.requests == 0
    set_offline(False)
    online = obtain(LATEST)
    set_offline(True)
    assert obtain(LATEST) == online
    set_offline(False)


@pytest.mark.parametrize("fault", [cut, lambda body: body[::-1]])
def test_a_cut_or_garbled_download_is_fetched_again(server, fault):
    server.faults = [fault]
    if OLD_CLIENT and fault is cut:  # it leaves that to the next run
        assert obtain(LATEST)[0]["missing"]
    assert obtain(LATEST)[1][0].read_bytes() == CONTENT


@pytest.mark.parametrize("fault", [cut, lambda body: body[::-1]])
def test_a_download_that_keeps_failing_is_missing_until_it_works(server, fault):
    server.faults = [fault] * 20
    record, files = obtain(LATEST)
    assert record["missing"] and not files
    server.faults = []
    assert obtain(LATEST)[1][0].read_bytes() == CONTENT


def test_a_damaged_cache_is_mended_and_never_used(server):
    obtain(PINNED)[1][0].write_bytes(cut(CONTENT))
    server.refusals = [(403,)]
    assert "damaged" in obtain(PINNED)[0]["missing"]
    assert obtain(PINNED)[1][0].read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("refusal", "reason"),
    [
        ((403,), "403 Forbidden"),
        ((503,), "503 Service Unavailable"),
        ((401, [("X-Error-Code", "RepoNotFound")]), "no such public model"),
        ((403, [("X-Error-Code", "GatedRepo")]), "gated"),
        ((404, [("X-Error-Code", "RevisionNotFound")]), "no such revision"),
    ],
)
def test_a_refusal_gives_its_reason_and_the_way_out(server, refusal, reason):
    server.refusals = [refusal] * 9
    missing = obtain(LATEST)[0]["missing"]
    assert reason in missing and "local copy" in missing
    assert not hub.within_reach(LATEST)
    server.refusals = []
    assert hub.within_reach(LATEST)


def test_a_busy_hub_is_asked_again(server):
    server.refusals = [(429,), (503,)]
    assert obtain(LATEST)[0]["missing"] is None


def test_a_silent_hub_is_given_up(server, monkeypatch):
    monkeypatch.setattr(hub, "LISTING_SECONDS", 0.05)
    server.silent = True
    assert "in time" in obtain(LATEST)[0]["missing"]


def test_a_full_disk_is_an_error_and_not_a_missing_model(server, monkeypatch):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(hub, "hf_hub_download", full)
    with pytest.raises(OSError, match="No space"):
        obtain(LATEST)


def test_a_missing_path_is_an_error(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"gone\.npz"):
        obtain(Model("Gone", str(tmp_path / "gone.npz"), local=True))


def test_when_a_missing_model_is_an_error():
    here, gone = {"name": "A", "missing": None}, {"name": "B", "missing": "refused"}
    require_models([here, gone], strict=False)
    for records, strict in (([here, gone], True), ([gone], False)):
        with pytest.raises(ConnectionError, match="B: refused"):
            require_models(records, strict)


@pytest.mark.parametrize(
    "words", ["IO Error: No space left on device (os error 28)", "Disk quota exceeded"]
)
def test_so_is_a_full_disk_that_xet_reports_in_words(server, monkeypatch, words):
    def full(*arguments, **options):
        raise RuntimeError(f"Data processing error: {words}")

    monkeypatch.setattr(hub, "hf_hub_download", full)
    with pytest.raises(OSError, match="No space"):
        obtain(LATEST)


@pytest.mark.parametrize("other", ["model.fp16.safetensors", "ema.safetensors"])
def test_what_another_program_cached_does_not_change_the_choice(server, other):
    server.files[other] = b"other"
    huggingface_hub.hf_hub_download("lab/tiny", other, revision=COMMIT)
    assert obtain(PINNED)[0]["checksums"] == {"model.safetensors": DIGEST}


def test_offline_a_cached_variant_counts_only_if_it_was_the_choice(server, monkeypatch):
    server.files = {"model.fp16.safetensors": CONTENT}
    huggingface_hub.hf_hub_download("lab/tiny", "model.fp16.safetensors", revision=COMMIT)
    server.refusals = [(403,)]
    assert obtain(PINNED)[0]["missing"]
    online, server.requests = obtain(PINNED), 0
    assert obtain(PINNED) == online and not online[0]["missing"] and server.requests == 0


def test_a_login_page_in_place_of_the_hub_makes_the_model_missing(server):
    server.page = b"<html>Please log in</html>"
    assert "login page" in obtain(LATEST)[0]["missing"]
    assert not hub.within_reach(LATEST)


def test_a_gated_model_is_out_of_reach_though_its_files_are_listed(server):
    server.gated = True
    assert "gated" in obtain(LATEST)[0]["missing"]
    assert not hub.within_reach(LATEST)
    server.gated = False
    assert hub.within_reach(LATEST)
