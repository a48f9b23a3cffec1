"""Fetching a model, preparing it once, and mending what was damaged."""

import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import huggingface_hub
import pytest
import torch

from filesum.errors import FilesumError
from filesum.model import checkpoint, devices, engines
from filesum.model.cpu import prepared
from filesum.model.settings import ModelSettings, read_manifest, shipped
from filesum.project.observer import Observer

from support import long
from tiny import encoded, randomised

COMMIT = "0" * 40


class Heard(Observer):
    def __init__(self):
        self.notes, self.labels = [], set()

    def note(self, text):
        self.notes.append(text)

    def progress(self, label, done, total):
        self.labels.add(label)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, _isolated):
    monkeypatch.setenv("FILESUM_MODEL_DIR", str(tmp_path / "models"))
    return tmp_path / "models"


@pytest.fixture
def adapter(llama, tmp_path):
    return randomised(tmp_path / "adapter", ModelSettings(backbone=str(llama[0])))


class Hub:
    """Stands in for the download alone, and fills a cache as the hub's client does."""

    def __init__(self, origin, cache):
        self.origin, self.folder = origin, cache / "models--tiny--llama"
        self.is_online = True

    def download(self, name, file, revision, force_download):
        if not self.is_online:
            raise ConnectionError("offline")
        data = (self.origin / file).read_bytes()
        blob = self.folder / "blobs" / hashlib.sha256(data).hexdigest()
        link = self.folder / "snapshots" / revision / file
        for path in (blob, link):
            path.parent.mkdir(parents=True, exist_ok=True)
        if force_download or not blob.exists():
            blob.write_bytes(data)
        link.unlink(missing_ok=True)
        link.symlink_to(blob)
        return str(link)


@pytest.fixture
def hub(llama, adapter, tmp_path, monkeypatch):
    """A hub, from which `adapter` now takes its backbone."""
    made = Hub(llama[0], tmp_path / "hub")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", made.download)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", tmp_path / "hub")
    settings = ModelSettings(backbone="tiny/llama", revision=COMMIT)
    checkpoint.save(adapter, checkpoint.read_weights(adapter), settings, [])
    return made


def score(folder, observer=None):
    model = engines.load(folder, read_manifest(folder).model, "cpu", observer=observer)
    return model.likelihood(encoded(20, 2, 2), [7, 8, 2])


DAMAGE = {
    "emptied": lambda data: b"",
    "cut": lambda data: data[: len(data) // 2],
    "flipped": lambda data: data[:-99] + bytes([data[-99] ^ 1]) + data[-98:],
    "zeroed": lambda data: bytes(len(data)),
}


def damage(path, how):
    path.write_bytes(DAMAGE[how](path.read_bytes()))


def test_summarize_imports_no_torch(folder, adapter):
    folder.write({"m.py": long("f")})
    found = folder.imported_by("summarize", "--model", adapter, "--device", "cpu")
    assert "onnxruntime" in found
    assert not found & {"torch", "transformers"}


def test_runs_at_once_prepare_the_weights_once(adapter, home):
    observers = [Heard() for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        assert len({*pool.map(score, [adapter] * 3, observers)}) == 1
    assert sum("Preparing the model" in each.labels for each in observers) == 1
    assert len([*home.glob("*.int8")]) == 1


@pytest.mark.parametrize("how", DAMAGE)
def test_damaged_weights_are_prepared_again(adapter, how):
    expected = score(adapter)
    damage(prepared.place(adapter), how)
    assert score(adapter, heard := Heard()) == expected
    assert "Preparing the model" in heard.labels


def test_calibrating_a_checkpoint_does_not_prepare_it_again(adapter):
    expected, manifest = score(adapter), read_manifest(adapter)
    fitted = replace(manifest.model, certainty="total", guard_topic=False, fit_scale=2)
    (adapter / "settings.json").write_text(replace(manifest, model=fitted).to_json())
    assert score(adapter, heard := Heard()) == expected
    assert "Preparing the model" not in heard.labels


def test_with_nowhere_to_keep_them_the_model_still_runs(folder, adapter, home):
    expected = score(adapter)
    shutil.rmtree(home)
    home.touch()
    assert score(adapter, heard := Heard()) == expected
    assert "FILESUM_MODEL_DIR" in heard.notes[0]
    result = folder.run("model", "download", adapter)
    assert (result.exit_code, "FILESUM_MODEL_DIR" in result.stderr) == (2, True)


def test_only_the_last_few_checkpoints_are_kept(llama, tmp_path, home):
    settings = ModelSettings(backbone=str(llama[0]))
    folders = [
        randomised(tmp_path / str(rank), replace(settings, lora_rank=rank))
        for rank in range(1, 6)
    ]
    home.mkdir()
    kept = [home / "mine.int8", *map(prepared.place, shipped().values())]
    for path in (*kept, home / ".filesum-killed.tmp"):
        path.touch()
    for each in folders:
        score(each)
    left = {path for path in home.iterdir() if path.suffix != ".lock"}
    assert left == {*kept, *map(prepared.place, folders[-3:])}


def test_after_a_download_the_prepared_file_is_all_that_is_needed(folder, adapter, hub):
    folder.write({"filesum.toml": f"model = '{adapter}'\n"})
    listed = f"{adapter}, on tiny/llama: "
    assert f"{listed}run `filesum model download" in folder.run("model", "list").stdout
    assert "downloading the backbone" in folder.run("model", "download").stderr
    hub.is_online = False
    shutil.rmtree(hub.folder)
    said = folder.run("model", "list").stdout
    assert f"{listed}ready" in said
    assert str(prepared.place(adapter)) in said
    assert score(adapter) < 0


@pytest.mark.parametrize(
    ("file", "how"),
    [
        ("model.safetensors", "cut"),
        ("model.safetensors", "flipped"),
        ("config.json", "emptied"),
        ("tokenizer.json", "cut"),
    ],
)
def test_a_damaged_download_is_fetched_again_or_says_how(adapter, hub, home, file, how):
    expected = score(adapter)
    shutil.rmtree(home)
    damage(hub.folder / "snapshots" / COMMIT / file, how)
    hub.is_online = False
    with pytest.raises(FilesumError) as caught:
        score(adapter)
    assert f"Delete {hub.folder} and" in str(caught.value)
    hub.is_online = True
    assert score(adapter) == expected


def test_an_unknown_model_is_refused_with_the_names(folder):
    result = folder.run("model", "download", "huge")
    assert (result.exit_code, "comes with: default" in result.stderr) == (2, True)


def test_a_card_without_kernels_is_passed_over(adapter, monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nMore advice.")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)
    monkeypatch.setattr(engines, "_DRIVERS", [adapter])
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    heard, settings = Heard(), read_manifest(adapter).model
    assert isinstance(engines.load(adapter, settings, observer=heard), prepared.Model)
    assert heard.notes[0].endswith(
        "(CUDA error: no kernel image is available); using the CPU"
    )
    with pytest.raises(FilesumError, match=r"--device cuda: torch .* cannot run"):
        devices.choose_device("cuda")
