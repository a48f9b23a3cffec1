"""The functions of ``filesum.__all__``, as a program calls them."""

import gc
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import filesum

from support import Folder, code, long

INVOICES = long("parse_invoice", "Invoice")


def test_importing_loads_nothing_and_every_name_is_there(folder):
    program = "import filesum, sys; print([m for m in sys.modules if 'filesum.' in m])"
    assert folder.call(sys.executable, "-c", program).stdout == "[]\n"
    assert all(getattr(filesum, name) for name in filesum.__all__)


def test_check_returns_records_and_prints_nothing(folder, capfd):
    folder.write({"a.py": INVOICES, "b.py": "x = (", "c.py": code("f", doc="Do it.")})
    report = filesum.check(str(folder.path))
    (found,), (error,) = report.findings, report.errors
    assert (found.path, found.line, found.code) == (folder / "a.py", 1, "FS001")
    assert (error.path, report.checked) == (folder / "b.py", 2)
    assert "no git history" in report.notes[0]
    assert filesum.check([folder / "a.py"], min_lines=101).findings == []
    assert capfd.readouterr() == ("", "")


def test_threads_agree_and_a_hooks_variables_are_neither_used_nor_lost(
    repo, tmp_path, monkeypatch
):
    repo.commit({"m.py": code("send_mail", "Mailbox", doc="Send the mail.")})
    repo.commit({"m.py": code("parse_invoice", "Invoice", doc="Send the mail.")})
    other = Folder(tmp_path / "other").init().commit({"x.py": INVOICES})
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    monkeypatch.setenv("GIT_WORK_TREE", str(other.path))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other / ".git/index"))
    before = dict(os.environ), Path.cwd(), gc.get_threshold(), gc.isenabled()
    with ThreadPoolExecutor(4) as pool:
        reports = list(pool.map(filesum.check, [repo.path] * 8))
    assert [[f.rule for f in each.findings] for each in reports] == [["stale"]] * 8
    assert (dict(os.environ), Path.cwd(), gc.get_threshold(), gc.isenabled()) == before


def test_suggest_touches_no_file_and_does_not_see_the_old_docstring(trained):
    saved = "\ufeff" + INVOICES.replace("\n", "\r\n")
    forms = [INVOICES, saved, saved.encode(), f'("""Store it.""")\n\n{INVOICES}']
    with ThreadPoolExecutor(4) as pool:
        ask = [
            pool.submit(filesum.suggest, f, "shop/a.py", model=trained) for f in forms
        ]
    (found,) = {each.result() for each in ask}
    assert "invoice" in found.lines[0]
    assert 0 < found.confidence <= 1
    assert os.listdir(os.environ["FILESUM_CACHE_DIR"]) == []  # noqa: PTH208
    assert filesum.suggest("\n", model=trained).lines == ()


def test_summarize_writes_only_when_asked_and_reports_progress(repo, trained):
    class Counter(filesum.Observer):
        def progress(self, label, done, total):
            if label == "Summarizing":
                steps.append((done, total))

    steps = []
    repo.write({"a.py": INVOICES, "gen.py": "# @generated\n" + INVOICES, "s.py": "x"})
    planned = filesum.summarize(repo.path, model=trained, observer=Counter())
    skipped, would = planned.results
    assert (skipped.status, would.status, planned.short) == ("skipped", "wrote", 1)
    assert sorted(set(steps)) == [(0, 1), (1, 1)]
    assert repo.read("a.py") == INVOICES
    filesum.summarize(repo.path, model=trained, write=True)
    assert (
        repo.read("a.py") == would.new.decode() == f'"""{would.text}"""\n\n\n{INVOICES}'
    )


def test_the_map_is_the_commands_from_any_folder(repo):
    repo.write({"a.py": INVOICES, "b.py": code("f", doc="Do it."), "c.py": "("})
    made = filesum.map_repository(repo.path)
    assert made.text == repo.run("docs", "--no-model").stdout
    assert (made.modules, [e.path.name for e in made.errors]) == (3, ["c.py"])


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda at: filesum.check(at / "absent"), "does not exist"),
        (lambda at: filesum.check(at, min_lines=-1), "0 or more"),
        (lambda at: filesum.map_repository(at, format="pdf"), "one of markdown"),
        (lambda at: filesum.suggest("x = 1", model=at), "not a checkpoint"),
        (lambda at: filesum.suggest(b"\xff"), "cannot be decoded"),
        (lambda at: filesum.suggest("x" * 3_000_000), "over the limit"),
    ],
)
def test_bad_input_raises_the_one_error(folder, call, said):
    with pytest.raises(filesum.FilesumError, match=said):
        call(folder.path)
