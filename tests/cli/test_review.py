"""``filesum summarize --interactive``, through a pipe and on a real terminal."""

import ast
import os
import re
import sys

import pytest

from support import long

INVOICES = long("parse_invoice", "Invoice")


@pytest.fixture
def repo(repo, trained):
    config = {"pyproject.toml": f"[tool.filesum]\nmodel = '{trained}'\n"}
    return repo.commit(config | {f"{name}.py": INVOICES for name in "abcd"})


def docstring(repo, name):
    return ast.get_docstring(ast.parse((repo / name).read_bytes()))


def review(repo, answers, *flags):
    return repo.run("summarize", "-i", *flags, input="\n".join([*answers, ""]))


def test_it_takes_edits_skips_and_quits(repo):
    result = review(repo, ["1", "e", 'My "own" line.', "?", "s", "q"])
    assert "| def parse_invoice" in result.stdout
    assert f"  1  {docstring(repo, 'a.py')}\n" in result.stdout
    assert docstring(repo, "b.py") == 'My "own" line.'
    assert {repo.read(f"{name}.py") for name in "cd"} == {INVOICES}


def test_going_back_replaces_or_restores_what_was_written(repo):
    result = review(repo, ["b", "1", "1", "b", "b", "e", "Better.", "s", "q"])
    assert docstring(repo, "a.py") == "Better."
    assert repo.git("status", "--porcelain") == " M a.py\n"
    assert "Wrote 1 docstring, skipped 1," in result.stderr


def test_going_back_and_quitting_keeps_the_line(repo):
    assert "Wrote 1 docstring" in review(repo, ["1", "b", "q"]).stderr
    assert docstring(repo, "a.py")


def test_a_patch_holds_only_the_last_answers(repo):
    answers = ["e", "First.", "b", "e", "Second.", "1", "b", "s"]
    patch = review(repo, answers, "--diff").stdout
    assert patch.startswith("--- a/a.py\n")
    assert repo.call("git", "apply", input=patch).returncode == 0
    assert docstring(repo, "a.py") == "Second."
    assert repo.git("status", "--porcelain") == " M a.py\n"


def test_an_edit_that_is_given_up_writes_nothing(repo):
    result = review(repo, ["e", "x" * 80, "", "e", "x" * 80, "s", "q"])
    assert "skipped a.py: by choice" in result.stdout
    assert "7 characters too long" in result.stdout
    assert repo.git("status", "--porcelain") == ""


def test_the_least_sure_can_come_first(repo):
    repo.write({"b.py": long("zzz"), "shop/store_ticket.py": long("store_ticket")})

    def confidences(*flags):
        said = review(repo, "sssss", *flags).stdout
        return re.findall(r"^confidence ([\d.]+)", said, re.MULTILINE)

    assert confidences("--least-sure-first") == sorted(confidences()) != confidences()


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_on_a_terminal_an_edit_starts_from_the_line_and_outlives_being_too_long(repo):
    import pexpect

    child = pexpect.spawn(
        sys.executable,
        ["-m", "filesum", "summarize", "-i", "a.py"],
        cwd=repo.path,
        env=os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"},
        dimensions=(24, 200),
        encoding="utf-8",
        timeout=120,
    )
    child.expect(r"  1  ([^\x1b\r]+)")
    line = child.match[1]
    child.expect_exact("]? ")
    child.sendline("e")
    child.expect_exact(line)
    child.send(" Mine." + "x" * 80 + "\r")
    child.expect_exact("too long")
    child.expect_exact("xxx")
    child.send("\x7f" * 80 + "\r")
    child.expect(pexpect.EOF)
    assert (child.wait(), docstring(repo, "a.py")) == (0, f"{line} Mine.")
