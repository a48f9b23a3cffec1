"""``filesum search``, from the command line."""

import json
import os
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from filesum.api.search import search
from filesum.errors import FilesumError
from filesum.project.cache import open_cache
from filesum.retrieval import index

from support import Folder, code

RETRY = '''\
"""Try things again."""
import time

MAX_ATTEMPTS = 3

def pause():
    time.sleep(1)

class Uploader:
    def connect(self):
        pass

    def resend(self, blob):
        """Retry an upload that has failed."""
        pause()
'''
FILES = {
    "app/retry.py": RETRY,
    "app/billing.py": code("charge_card", "Invoice", doc="Take payments."),
    "app/main.py": "from app.retry import Uploader\n" + "Uploader().resend(1)\n" * 30,
    "tests/test_retry.py": code("test_retry_failed_uploads", doc="Retry uploads."),
}


@pytest.fixture
def app(repo):
    return repo.write(FILES)


def results(folder, *arguments):
    done = folder.run("search", "--output-format", "json", *arguments)
    whole = json.loads(done.stdout)
    assert (whole["format"], done.exit_code) == (1, 0 if whole["results"] else 1)
    return whole["results"]


def places(folder, *arguments):
    return [f"{each['path']}:{each['line']}" for each in results(folder, *arguments)]


def test_a_question_gives_the_file_its_summary_and_its_best_definition(app):
    done = app.run("search", "where do we retry failed uploads", "--limit", 1)
    assert done.stdout == "app/retry.py:13: Uploader.resend\n    Try things again.\n"
    assert done.exit_code == 0


def test_the_function_gives_what_the_command_does(app):
    [match] = search("payments", app.path)
    assert (match.path, match.summary) == (app / "app/billing.py", "Take payments.")
    assert results(app, "payments") == [vars(match) | {"path": "app/billing.py"}]


@pytest.mark.parametrize("query", ["charging cards", "chargeCard", "bill", "INVOICES"])
def test_words_match_across_endings_case_and_paths(app, query):
    assert [each["path"] for each in results(app, query)] == ["app/billing.py"]


def test_nothing_matching_is_exit_1(app):
    done = app.run("search", "where is the zeppelin")
    assert (done.exit_code, done.stdout) == (1, "")
    assert places(app, "invoice", "tests") == []
    assert "has no words" in app.run("search", "?* ()").stderr


@pytest.mark.parametrize(
    ("query", "line"),
    [
        ("Uploader", 9),
        ("`resend()`", 13),
        ("Uploader.connect", 10),
        ("app.retry.pause", 6),
        ("where is MAX_ATTEMPTS defined?", 4),
    ],
)
def test_an_exact_name_finds_its_definition_first(app, query, line):
    rival = "class Other:\n    def connect(self): Uploader.connect\n"
    name = "uploader_resend_pause_max_attempts.py"
    app.write({name: rival + code("uploader_resend_pause", doc=f"{query} {query}")})
    assert places(app, query)[0] == f"app/retry.py:{line}"


def test_tests_rank_below_what_they_test_unless_asked_for(app):
    app.write({"tests/test_billing.py": code("test_refund_late_card", doc="Refund.")})
    found = places(app, "refund a late card")
    assert found == ["app/billing.py:4", "tests/test_billing.py:4"]
    assert places(app, "tests for retry")[0] == "tests/test_retry.py:4"
    assert places(app, "test_refund_late_card")[0] == "tests/test_billing.py:4"


def test_examples_rank_below_the_code_unless_asked_for(folder):
    folder.write({f"{top}/a.py": code("ship") for top in ("examples", "lib")})
    assert places(folder, "shipping")[0] == "lib/a.py:1"
    assert places(folder, "shipping example")[0] == "examples/a.py:1"


def test_only_a_changed_file_is_indexed_again_even_in_another_checkout(
    app, tmp_path, monkeypatch
):
    assert places(app, "zeppelin") == []
    indexed, real = [], index._index
    monkeypatch.setattr(index, "_index", lambda p: indexed.append(p.name) or real(p))
    other = Folder(tmp_path / "other").init().write(FILES)
    other.write({"app/main.py": code("zeppelin")})
    assert places(other, "zeppelin") == ["app/main.py:1"]
    assert indexed == ["main.py"]


def test_an_edit_of_the_same_size_and_time_is_seen(app):
    assert places(app, "pause")
    before = (app / "app/retry.py").stat()
    app.write({"app/retry.py": RETRY.replace("pause", "dally")})
    os.utime(app / "app/retry.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (places(app, "pause"), places(app, "dally")) == ([], ["app/retry.py:6"])


def test_scores_do_not_depend_on_what_else_is_in_the_cache(app, tmp_path):
    alone = results(app, "retry failed uploads")
    other = Folder(tmp_path / "other").init()
    other.write({f"m{n}.py": code(f"retry{n}") for n in range(20)})
    assert results(other, "retry")
    assert results(app, "retry failed uploads") == alone


@pytest.mark.parametrize("query", ["", " \n", "a" * 1001])
def test_an_empty_or_endless_query_is_refused(app, query):
    done = app.run("search", query)
    assert done.exit_code == 2
    assert ("limit is 1,000" if query.strip() else "empty") in done.stderr
    with pytest.raises(FilesumError):
        search(query, app.path)


@pytest.mark.parametrize(
    "query", ['"invoice', "invoice AND NOT (", "-invoice*", "x:invoice\0\udcff\n="]
)
def test_operators_are_only_text(app, query):
    assert places(app, "--", query) == ["app/billing.py:9"]


@settings(max_examples=40)
@given(query=st.text(st.characters(), min_size=1).filter(str.strip))
def test_any_query_gives_ordered_results(folder, query):
    scores = [match.score for match in search(query, folder.write(FILES).path)]
    assert scores == sorted(scores, reverse=True)
    assert all(0 <= score <= 4 for score in scores)


@pytest.mark.parametrize(
    ("text", "query"),
    [("重试失败的上传", "上传"), ("Повтор загрузки", "повтор"), ("Größe", "GRÖSSE")],
)
def test_other_scripts_are_searched(app, text, query):
    app.write({"other.py": code("run", doc=text)})
    assert [each["summary"] for each in results(app, query)] == [text]


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf#\r\n\r\ndef caf\xc3\xa9():\r\n    pass\r\n",
        b"# coding: latin-1\n\ndef caf\xe9():\n    pass",
        b"#\r\rdef caf\xc3\xa9():\r    pass",
        "print 'old'\n\x0c\ndef café():\n    pass\nif (\n".encode(),
    ],
)
def test_files_are_read_as_they_were_saved(folder, data):
    assert places(folder.write({"a.py": data}), "café") == ["a.py:3"]


def test_a_bad_file_is_named_and_the_rest_are_searched(app):
    generated = "# Generated by protoc. DO NOT EDIT.\nclass Invoice: ...\n"
    app.write({"bad.py": b"\xff\xfe", "empty.py": "", "pb.py": generated})
    done = app.run("search", "Invoice")
    assert "bad.py was not searched: cannot be decoded" in done.stderr
    assert places(app, "Invoice") == ["app/billing.py:9"]


def test_a_summary_cannot_drive_the_terminal(folder):
    done = folder.write({"a.py": code("go", doc="Go \x1b[2J.")}).run("search", "go")
    assert "Go \\x1b[2J." in done.stdout


def test_a_later_search_by_words_loads_no_parser_and_no_model(app):
    assert places(app, "retry")
    heavy = {"tree_sitter", "numpy", "onnxruntime", "huggingface_hub", "torch"}
    assert not heavy & app.imported_by("search", "retry")


def test_a_summary_in_json_is_no_command_to_a_ci_runner(folder):
    folder.write({"a.py": code("go", doc="##[error]Go.")})
    printed = folder.run("search", "go", "--output-format", "json").stdout
    assert "##[" not in printed
    assert json.loads(printed)["results"][0]["summary"] == "##[error]Go."


def test_an_install_without_the_model_can_share_a_cache(app, monkeypatch):
    with open_cache() as cache:
        cache.store("embedder", version="1").put("folder", b"elsewhere")
    monkeypatch.setitem(sys.modules, "numpy", None)
    monkeypatch.delitem(sys.modules, "filesum.model.embedder", raising=False)
    monkeypatch.delattr("filesum.model.embedder", raising=False)
    done = app.run("search", "Invoice")
    assert (done.exit_code, "filesum[cpu]" in done.stderr) == (0, True)
