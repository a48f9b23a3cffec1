import pytest

from filesum.api import search as api
from filesum.model import embedder
from filesum.project.cache import Cache

from support import code

FILES = {
    "a.py": code("parse_date", "resize_image"),
    "b.py": code("open_socket", "send_email"),
    "c.py": code("charge_credit_card", "Invoice"),
}


@pytest.fixture
def embedded(monkeypatch):
    """The texts that the real embedder is given."""
    seen, real = [], embedder.MiniLM.embed

    def embed(self, texts, tokens):
        seen.extend(texts)
        return real(self, texts, tokens)

    monkeypatch.setattr(embedder.MiniLM, "embed", embed)
    return seen


def test_meaning_finds_what_words_cannot_once_it_has_been_asked_for(folder, embedded):
    folder.write(FILES)
    unasked = folder.run("search", "shrink photos")
    assert (unasked.exit_code, embedded) == (1, [])
    assert "add --semantic once" in unasked.stderr
    first = folder.run("search", "shrink photos", "--semantic")
    assert first.stdout == "a.py:6: resize_image\n"
    later = folder.run("search", "shrink photos")
    assert (later.stdout, later.stderr) == (first.stdout, "")
    assert folder.run("search", "shrink photos", "--no-model").exit_code == 1
    assert folder.run("search", "zxqv wombat \udcff").exit_code == 1


def test_only_a_changed_file_is_embedded_again_even_after_an_upgrade(
    folder, embedded, monkeypatch
):
    api.search("bills", folder.write(FILES).path, semantic=True)
    embedded.clear()
    monkeypatch.setattr(Cache, "_program", 1)
    folder.write({"b.py": code("play_music")})
    assert api.search("listen to songs", folder.path)[0].name == "play_music"
    assert len(embedded) == 3  # The query, the file and its function.


def test_a_search_embeds_a_little_and_says_what_is_left(folder, monkeypatch):
    api.search("bills", folder.write({"z.py": ""}).path, semantic=True)
    monkeypatch.setattr(api, "_UNASKED", 3)
    big = code("open_socket", "close_socket", "read_socket", "write_socket")
    done = folder.write(FILES | {"big.py": big}).run("search", "sockets")
    assert "3 of 5 files. Add --semantic once to finish." in done.stderr
    assert done.stdout.startswith("big.py:")  # Not embedded, and still first.
    assert "2 of 5 files" in folder.run("search", "sockets").stderr
    assert not folder.run("search", "sockets", "--semantic").stderr


def test_a_damaged_embedder_leaves_the_search_by_words(folder, tmp_path, monkeypatch):
    place = tmp_path / "snapshots" / embedder.REVISION
    (place / "onnx").mkdir(parents=True)
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        (place / name).write_text("junk")
    monkeypatch.setattr(embedder, "download", lambda: place)
    asked = folder.write(FILES).run("search", "invoice", "--semantic")
    assert (asked.exit_code, "is damaged" in asked.stderr) == (2, True)
    later = folder.run("search", "invoice")
    assert (later.stdout, "is damaged" in later.stderr) == ("c.py:6: Invoice\n", True)


def test_a_download_that_fails_says_why(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    done = folder.write(FILES).spawn("search", "invoice", "--semantic")
    assert done.returncode == 2
    assert "Could not download the embedder" in done.stderr
