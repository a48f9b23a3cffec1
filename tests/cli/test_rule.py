"""``filesum rule``, and the completion that shells ask for."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from filesum import rules


@pytest.mark.parametrize(("rule", "code"), rules.CODES.items())
def test_every_rule_explains_itself_by_code_or_name(folder, rule, code):
    page = folder.run("rule", code).stdout
    assert page.startswith(f"# {rule} ({code})\n\n")
    assert code not in page.partition("\n")[2][:9]
    assert len(page.split()) > 10
    assert page == folder.run("rule", rule).stdout
    assert page in folder.run("rule", "--all").stdout


def test_without_a_rule_they_are_listed(folder):
    lines = folder.run("rule").stdout.splitlines()
    assert [line.split()[:2] for line in lines] == [
        [code, rule] for rule, code in rules.CODES.items()
    ]


def test_a_rule_as_json(folder):
    printed = folder.run("rule", "fs004", "--output-format", "json").stdout
    [rule] = json.loads(printed)["rules"]
    assert (rule["code"], rule["name"]) == ("FS004", "stale")
    assert rule["explanation"].startswith(rule["summary"][:20])


def test_an_unknown_rule_is_an_error(folder):
    result = folder.run("rule", "FS999")
    assert result.exit_code == 2
    assert "no rule 'FS999'" in result.stderr


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ch", "check"),
        ("check --stat", "--statistics"),
        ("check --output-format sa", "sarif"),
        ("rule sta", "stale"),
    ],
)
def test_bash_completes_commands_flags_and_rules(folder, typed, offered):
    script = f"""
        eval "$(_FILESUM_COMPLETE=bash_source filesum)"
        COMP_WORDS=(filesum {typed}) COMP_CWORD={len(typed.split())}
        _filesum_completion filesum
        echo "${{COMPREPLY[@]}}"
    """
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = folder.call("bash", "-c", script, env=os.environ | {"PATH": path})
    assert done.stdout == f"{offered}\n", done.stderr
