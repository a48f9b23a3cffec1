"""The GitHub Action's last step, run by bash as a runner would."""

import os
import sys

import pytest
import yaml

from support import ROOT, long

STEPS = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]


@pytest.fixture
def act(repo):
    def act(args):
        step = STEPS[-1]
        given = step["env"] | {"PYTHON": sys.executable, "ARGS": args}
        shell = "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c"
        return repo.call(*shell, step["run"], env=os.environ | given)

    return act


def test_no_expression_is_pasted_into_a_script():
    scripts = [step["run"] for step in STEPS if "run" in step]
    assert scripts
    assert [script for script in scripts if "${{" in script] == []


def test_findings_are_annotated_and_fail_the_job(repo, act):
    repo.write({"my lib/a.py": long("f"), "b.py": long("f")})
    done = act("check 'my lib'")
    assert done.returncode == 1
    [line] = done.stdout.splitlines()
    assert line.startswith("::error file=my lib/a.py,line=1")
    assert act("check --exit-zero").returncode == 0


def test_neither_an_input_nor_the_repository_is_run(repo, act):
    repo.write({"shlex.py": "open('ran', 'w')\n", "click.py": "open('ran', 'w')\n"})
    done = act("check $(touch ran) `touch ran`; touch ran")
    assert "'$(touch' does not exist" in done.stderr
    assert not (repo / "ran").exists()
