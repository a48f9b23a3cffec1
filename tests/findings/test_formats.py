"""The formats that code hosts read."""

import json
import sys
from contextlib import chdir

import pytest

from filesum.findings import for_host
from filesum.findings.review import Place, Remark, Review, Topic

from support import Folder, long


def printed(folder, name, *arguments):
    return folder.run("check", "--output-format", name, *arguments).stdout


def named(folder, name, *arguments):
    """Return the file of the only finding, as the format names it."""
    text = printed(folder, name, *arguments)
    if name == "github":
        return text.removeprefix("::error file=").partition(",")[0]
    if name == "gitlab":
        return json.loads(text)[0]["location"]["path"]
    [place] = json.loads(text)["runs"][0]["results"][0]["locations"]
    return place["physicalLocation"]["artifactLocation"]["uri"]


@pytest.mark.parametrize("name", ["github", "gitlab", "sarif"])
def test_files_are_named_from_the_top_wherever_check_runs(repo, name):
    repo.write({"backend/shop/cart.py": long("f"), "docs/index.md": ""})
    assert named(Folder(repo / "backend"), name) == "backend/shop/cart.py"
    assert named(Folder(repo / "docs"), name, "..") == "backend/shop/cart.py"
    assert named(Folder(repo.path.parent), name, "project") == "backend/shop/cart.py"


def test_without_git_files_are_named_from_the_workspace(folder, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(folder.path))
    folder.write({"backend/cart.py": long("f")})
    assert named(Folder(folder / "backend"), "github") == "backend/cart.py"


def test_sarif_has_results_rules_and_errors(repo):
    repo.write({"my lib/café#1.py": long("f"), "bad.py": "def"})
    log = json.loads(printed(repo, "sarif"))
    [run] = log["runs"]
    [result], [rule] = run["results"], run["tool"]["driver"]["rules"]
    assert (log["version"], result["ruleId"], rule["id"]) == ("2.1.0", "FS001", "FS001")
    assert "docstring" in rule["shortDescription"]["text"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {
            "uri": "my%20lib/caf%C3%A9%231.py",
            "uriBaseId": "%SRCROOT%",
        },
        "region": {"startLine": 1, "startColumn": 1},
    }
    [invocation] = run["invocations"]
    assert invocation["executionSuccessful"] is False
    assert "syntax error" in str(invocation["toolExecutionNotifications"])


def test_sarif_takes_no_file_name_for_a_link_or_a_placeholder(repo):
    repo.write({"[a](b){0}.py": long("f")})
    [result] = json.loads(printed(repo, "sarif"))["runs"][0]["results"]
    assert r"\[a\](b){{0}}.py" in result["message"]["text"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not UTF-8")
@pytest.mark.parametrize("name", ["gitlab", "sarif"])
def test_a_name_in_another_encoding_leaves_the_document_valid(repo, name):
    whole = json.loads(printed(repo.write({"caf\udce9.py": long("f")}), name))
    assert b"caf" in json.dumps(whole, ensure_ascii=False).encode()


def test_a_clean_run_is_still_a_document(repo):
    assert json.loads(printed(repo, "gitlab")) == []
    assert json.loads(printed(repo, "sarif"))["runs"][0]["results"] == []
    assert printed(repo, "github") == ""


def test_gitlab_knows_an_issue_again_after_its_lines_move(repo):
    text = 'import os\n"""Read the feeds."""\n'
    before = json.loads(printed(repo.write({"a.py": text, "b.py": text}), "gitlab"))
    after = json.loads(printed(repo.write({"a.py": "\n\n" + text}), "gitlab"))
    assert [i["location"]["lines"]["begin"] for i in after] == [4, 2]
    assert [i["fingerprint"] for i in after] == [i["fingerprint"] for i in before]
    assert after[0]["fingerprint"] != after[1]["fingerprint"]


def test_gitlab_lists_a_refused_file(repo):
    [issue] = json.loads(printed(repo.write({"bad.py": "def"}), "gitlab"))
    assert (issue["severity"], issue["location"]["path"]) == ("major", "bad.py")


def test_spans_and_related_places_reach_every_format(repo):
    other = Place(repo / "b.py", 20, end_line=31, label="load")
    remark = Remark("FS101", "Copied.", Place(repo / "a.py", 3, 1, 14), (other,))
    review = Review([remark, remark], topics={"FS101": Topic("clone", "A copy.")})
    with chdir(repo.path):
        annotation, _ = for_host("github", review)
        first, second = json.loads("".join(for_host("gitlab", review)))
        [run] = json.loads("".join(for_host("sarif", review)))["runs"]
    assert annotation == (
        "::error file=a.py,line=3,endLine=14,title=FS101::Copied.%0Ab.py:20-31 load"
    )
    assert first["other_locations"] == [
        {"path": "b.py", "lines": {"begin": 20, "end": 31}}
    ]
    assert first["fingerprint"] != second["fingerprint"]
    [related] = run["results"][0]["relatedLocations"]
    assert related["physicalLocation"]["region"] == {"startLine": 20, "endLine": 31}
    assert related["message"] == {"text": "load"}


@pytest.mark.parametrize(
    "name", ["::stop-commands::x", " ::error::x", "a##[error]x", "##vso[task.x]"]
)
@pytest.mark.parametrize("content", [long("f"), "def"])
def test_no_line_is_a_runners_command(repo, name, content):
    repo.write({f"{name}.py": content})
    formats = ["text", "json", "gitlab", "sarif"]
    runs = [*(["check", "--output-format", each] for each in formats), ["accept"]]
    for arguments in runs:
        lines = repo.run(*arguments).output.splitlines()
        assert any("x" in line for line in lines)
        for line in lines:
            assert not line.lstrip().startswith("::")
            assert "##[" not in line
            assert "##vso[" not in line


def test_json_keeps_a_name_that_looks_like_a_command(repo):
    repo.write({"###[error].py": long("f")})
    assert repo.findings() == [("###[error].py", "missing")]
