"""Loading weights, and the errors that say what is wrong with them."""

import json
import os
import shutil

import pytest

from filesum.model.settings import SHIPPED, WEIGHTS_FILE

from support import long


def edit(path, change):
    stored = json.loads((path / "settings.json").read_text())
    change(stored)
    (path / "settings.json").write_text(json.dumps(stored))


DAMAGE = {
    "is damaged, or does not belong": lambda p: (p / WEIGHTS_FILE).write_bytes(b"x"),
    "Cannot read": lambda p: (p / WEIGHTS_FILE).unlink(),
    "not a checkpoint": lambda p: (p / "settings.json").unlink(),
    "settings.json is damaged": lambda p: (p / "settings.json").write_text("[1"),
    "Upgrade filesum": lambda p: edit(p, lambda s: s.update(format=2)),
    "do not fit": lambda p: edit(p, lambda s: s["model"].update(lora_rank=2)),
    "must be of type int": lambda p: edit(p, lambda s: s["model"].update(beam="4")),
}


@pytest.mark.parametrize("said", DAMAGE)
def test_a_damaged_checkpoint_gets_a_clear_error(folder, trained, tmp_path, said):
    DAMAGE[said](copy := shutil.copytree(trained, tmp_path / "copy"))
    result = folder.write({"m.py": long("f")}).run("summarize", "--model", copy)
    assert result.exit_code == 2
    assert said in result.stderr
    assert folder.read("m.py") == long("f")


def test_a_failed_download_says_what_to_do(folder, tmp_path):
    env = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    env["FILESUM_MODEL_DIR"] = str(tmp_path / "models")  # Nothing is prepared yet.
    done = folder.write({"m.py": long("f")}).spawn("summarize", env=env)
    assert done.returncode == 2
    assert "Could not download the backbone" in done.stderr
    assert "HF_ENDPOINT" in done.stderr


def test_the_shipped_adapter_is_small():
    assert (SHIPPED / WEIGHTS_FILE).stat().st_size <= 20_000_000
