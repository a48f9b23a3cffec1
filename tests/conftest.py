import os

import pytest
from hypothesis import HealthCheck, settings

from support import Folder

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=120,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # Quickest for tiny models.
_OUTSIDE = ("GIT_", "PRE_COMMIT", "FILESUM_CACHE_LIMIT")


@pytest.fixture(autouse=True)
def _isolated(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("FILESUM_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv(
        "FILESUM_MODEL_DIR", str(tmp_path_factory.getbasetemp() / "models")
    )
    for name in [name for name in os.environ if name.startswith(_OUTSIDE)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "project").mkdir()
    return Folder(tmp_path / "project")


@pytest.fixture
def repo(folder):
    return folder.init()


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    import tiny

    path = tmp_path_factory.mktemp("llama")
    return path, tiny.backbone(path, "llama")


@pytest.fixture(scope="session")
def roberta(tmp_path_factory):
    import tiny

    path = tmp_path_factory.mktemp("roberta")
    return path, tiny.backbone(path, "roberta")


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    import tiny

    return tiny.write_data(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def trained(tmp_path_factory, llama, data):
    """A tiny checkpoint that has learnt to write the lines of `data`."""
    import tiny

    path = tmp_path_factory.mktemp("trained")
    flags = tiny.quick(llama[0], training_steps=120, training_eval_every=60)
    result = Folder(path).run("train", "--data", data, "--output", path, *flags)
    assert result.exit_code == 0, result.output
    return path
