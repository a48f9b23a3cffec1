"""``filesum summarize --suggest``."""

import json

import pytest

from support import code, long

SOURCE = code("parse_invoice", "Invoice", doc="Mine.")


@pytest.fixture
def repo(repo, trained):
    config = f"[tool.filesum]\nmodel = '{trained}'\nexclude = ['old.py']\n"
    return repo.commit({"pyproject.toml": config, "shop/a.py": SOURCE})


def suggested(repo, *arguments, input=None):
    flags = "summarize", "--suggest", "--output-format", "json"
    return json.loads(repo.run(*flags, *arguments, input=input).stdout)


def test_text_and_json_agree_and_nothing_is_written(repo):
    (file,) = suggested(repo, "shop/a.py")["files"]
    best = file["lines"][0]
    assert (file["path"], file["current"]) == ("shop/a.py", "Mine.")
    result = repo.run("summarize", "--suggest", "shop/a.py", "--min-confidence", 1)
    line = f"  {best['confidence']:.2f}  {best['text']}  (unsure)"
    assert result.stdout.splitlines()[:3] == ["shop/a.py", "  now   Mine.", line]
    assert repo.git("status", "--porcelain") == ""
    repo.run("summarize", "--force", "shop/a.py")
    assert repo.read("shop/a.py") == SOURCE.replace("Mine.", best["text"])


def test_any_named_file_gets_lines_or_a_reason(repo):
    files = {
        "binary.py": b"\xff\xfe\xfa",
        "broken.py": SOURCE + "def (",
        "empty.py": "# Nothing.\n",
        "gen.py": "# @generated\n" + SOURCE,
        "notes.txt": "Hello.",
        "old.py": SOURCE,
    }
    found = suggested(repo.write(files), *files)
    assert {
        key: [e["path"] for e in found[key]] for key in found.keys() - {"format"}
    } == {
        "files": ["broken.py", "gen.py", "old.py"],
        "skipped": ["empty.py", "notes.txt"],
        "errors": ["binary.py"],
    }
    assert repo.run("summarize", "--suggest", *files).exit_code == 2


def test_a_folder_stands_for_its_long_files(repo):
    found = suggested(repo.write({"shop/b.py": long("f", doc="Mine.")}), "shop")
    assert [each["path"] for each in found["files"]] == ["shop/b.py"]


def test_standard_input_is_read_as_the_file_would_be(repo):
    saved = suggested(repo, "shop/a.py")
    (repo / "shop/a.py").unlink()
    piped = b"\xef\xbb\xbf" + SOURCE.replace("\n", "\r\n").encode()
    assert suggested(repo, "-", "--stdin-filename", "shop/a.py", input=piped) == saved
    (file,) = suggested(repo, input=SOURCE)["files"]
    assert (file["path"], bool(file["lines"])) == ("-", True)
    assert suggested(repo, "-", input="")["skipped"][0]["message"] == "no code"


def test_too_much_input_is_refused(repo):
    result = repo.run("summarize", "--suggest", "-", input="#" * (3 << 20))
    assert (result.exit_code, "2 MiB" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("-", "needs --suggest"),
        ("--output-format json", "needs --suggest"),
        ("--suggest --force shop", "takes no --force"),
        ("--suggest - shop", "not both"),
    ],
)
def test_flags_that_contradict_each_other_are_refused(repo, arguments, said):
    result = repo.run("summarize", *arguments.split())
    assert (result.exit_code, said in result.stderr) == (2, True)
