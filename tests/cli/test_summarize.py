"""``filesum summarize``, with a tiny trained checkpoint and with the shipped one."""

import ast
import csv
import shutil
import sys

import pytest

from filesum.project import atomic

from support import CASES, ROOT, code, long

INVOICES, TICKETS = long("parse_invoice", "Invoice"), long("store_ticket", "Ticket")


@pytest.fixture
def repo(repo, trained):
    return repo.commit({"pyproject.toml": f"[tool.filesum]\nmodel = '{trained}'\n"})


def docstring(repo, name):
    return ast.get_docstring(ast.parse((repo / name).read_bytes()))


def test_the_shipped_model_describes_the_sample(folder):
    shutil.copytree(ROOT / "examples", folder.path, dirs_exist_ok=True)
    result = folder.run("summarize")
    assert result.exit_code == 0, result.output
    line = docstring(folder, "throttle.py")
    assert any(word in line.lower() for word in ("limit", "throttl"))
    assert line.endswith(".")
    assert len(line) <= 73


def test_long_undocumented_files_get_a_line_once(repo):
    kept = {"short.py": code("f"), "done.py": long("f", doc="Mine.")}
    repo.write(kept | {"shop/parse_invoice.py": INVOICES, "empty.py": '""\n' + TICKETS})
    result = repo.run("summarize")
    line = docstring(repo, "shop/parse_invoice.py")
    assert result.exit_code == 0
    assert f"wrote shop/parse_invoice.py: {line}\n" in result.stdout
    assert repo.read("shop/parse_invoice.py") == f'"""{line}"""\n\n\n{INVOICES}'
    assert docstring(repo, "empty.py")
    assert {name: repo.read(name) for name in kept} == kept
    assert repo.commit().run("summarize").stdout == ""
    assert repo.git("status", "--porcelain") == ""
    assert repo.findings() == []


def test_the_cases_are_written_kept_or_refused_in_one_run(repo):
    shutil.copytree(CASES, repo / "c")
    result = repo.run("summarize", "--min-lines", 0)
    assert result.exit_code == 2
    with (CASES / "expected.tsv").open() as handle:
        for case in csv.DictReader(handle, delimiter="\t"):
            name = case["file"]
            changed = (repo / "c" / name).read_bytes() != (CASES / name).read_bytes()
            refused = f"refused c/{name}: " in result.stderr
            outcome = "insert" if changed else "refuse" if refused else "keep"
            # An f-string is a misplaced docstring, which its author must mend.
            assert outcome in (
                "keep" if name == "f_string_first.py" else case["expect"]
            )


def test_diff_writes_nothing_and_git_can_apply_it(repo):
    patch = repo.commit({"a b.py": INVOICES}).run("summarize", "--diff").stdout
    assert repo.read("a b.py") == INVOICES
    assert repo.call("git", "apply", input=patch).returncode == 0
    assert docstring(repo, "a b.py")


def test_skips_and_refusals_name_their_cause_and_stop_nothing(repo):
    repo.write({"gen.py": "# @generated\n" + INVOICES, "locked.py": INVOICES})
    repo.write({"late.py": 'import os\n"""Read feeds."""\n' + INVOICES})
    repo.write({"z.py": TICKETS})
    (repo / "locked.py").chmod(0o444)
    (repo / "link.py").symlink_to("z.py")
    result = repo.run("summarize")
    assert result.exit_code == 2
    for said in (
        "skipped gen.py: generated",
        "skipped late.py: misplaced",
        "skipped link.py: symlink",
        "refused locked.py: read-only",
        "wrote z.py",
    ):
        assert said in result.output
    assert (repo / "link.py").is_symlink()


def test_an_unsure_model_leaves_the_file_alone(repo):
    result = repo.write({"m.py": INVOICES}).run("summarize", "--min-confidence", 1)
    assert result.exit_code == 0
    assert repo.read("m.py") == INVOICES
    repo.run("summarize")
    guess = docstring(repo, "m.py")
    assert f"below --min-confidence 1; best guess: {guess}\n" in result.stdout


def test_twins_in_a_folder_get_different_lines(repo):
    repo.write({"a.py": INVOICES, "b.py": INVOICES}).run("summarize")
    assert docstring(repo, "a.py") != docstring(repo, "b.py")


def test_the_formatters_line_length_is_kept(repo):
    repo.write({"ruff.toml": "line-length = 30", "m.py": INVOICES}).run("summarize")
    assert docstring(repo, "m.py").endswith(".")
    assert len(repo.read("m.py").splitlines()[0]) <= 30


def test_refresh_replaces_only_a_stale_summary(repo):
    doc = "Send the mail.\n\nKeep  this.\n"
    fresh = code("send_mail", doc=doc)
    repo.commit({"m.py": code("send_mail", "Mailbox", doc=doc), "fresh.py": fresh})
    stale = code("parse_invoice", "Invoice", doc=doc)
    repo.commit({"m.py": stale}).run("summarize")
    assert repo.read("m.py") == stale
    result = repo.run("summarize", "--refresh")
    line = docstring(repo, "m.py").splitlines()[0]
    assert f"  - Send the mail.\n  + {line}\n" in result.stdout
    assert repo.read("m.py") == stale.replace("Send the mail.", line)
    assert repo.read("fresh.py") == fresh
    assert repo.findings() == []


def test_refresh_mends_a_dangling_summary_and_leaves_the_body_to_its_author(repo):
    docs = {
        "above.py": "Call `send_mail`.\n\nKeep this.\n",
        "below.py": "Handle the mail.\n\nCall `send_mail`.\n",
        "both.py": "Wrap `send_mail`.\n\nCall `send_mail`.\n",
    }
    kept = "parse_invoice", "Invoice", "store_ticket", "Ticket"
    repo.commit({name: code(*kept, "send_mail", doc=d) for name, d in docs.items()})
    repo.commit({name: code(*kept, doc=doc) for name, doc in docs.items()})
    assert repo.findings() == [(name, "dangling") for name in docs]
    result = repo.run("summarize", "--refresh")
    assert docstring(repo, "above.py").endswith("\n\nKeep this.")
    assert "send_mail" not in repo.read("above.py")
    assert repo.read("below.py") == code(*kept, doc=docs["below.py"])
    assert repo.read("both.py").count("send_mail") == 1
    for name in ("below.py", "both.py"):
        assert f"{name}: the text below its summary names send_mail" in result.output


def test_force_replaces_the_summaries_of_what_is_named(repo):
    doc = "Mine.\n\nKeep  this.\n"
    short, other = code("parse_invoice", doc=doc), long("store_ticket", doc=doc)
    files = {"a.py": short, "d/short.py": short, "d/long.py": other, "z.py": other}
    result = repo.write(files).run("summarize", "--force")
    assert (result.exit_code, repo.read("z.py")) == (2, other)
    assert "name the files" in result.stderr
    result = repo.run("summarize", "--force", "a.py", "d")
    for name in ("a.py", "d/long.py"):
        line = docstring(repo, name).splitlines()[0]
        assert f"{name}:\n  - Mine.\n  + {line}\n" in result.stdout
        assert repo.read(name) == files[name].replace("Mine.", line)
    assert (repo.read("d/short.py"), repo.read("z.py")) == (short, other)
    again = repo.commit().run("summarize", "--force", "a.py")
    assert "the same summary" in again.stdout
    assert repo.git("status", "--porcelain") == ""


def test_ctrl_c_keeps_the_finished_files(repo, monkeypatch):
    write = atomic.rewrite

    def interrupted(path, old, new):
        if path.name == "b.py":
            raise KeyboardInterrupt
        write(path, old, new)

    monkeypatch.setattr(atomic, "rewrite", interrupted)
    assert (
        repo.write({"a.py": INVOICES, "b.py": TICKETS}).run("summarize").exit_code
        == 130
    )
    assert docstring(repo, "a.py")
    assert repo.read("b.py") == TICKETS


def test_a_cached_summary_needs_no_engine_until_an_input_changes(repo):
    repo.write({"m.py": INVOICES}).run("summarize", "--diff")
    assert "onnxruntime" not in repo.imported_by("summarize", "--diff")
    repo.write({"neighbour.py": '"""Store each parcel."""\n'})
    imported = repo.imported_by("summarize", "--diff")
    assert "onnxruntime" in imported
    assert not {"torch", "transformers"} & imported


def test_without_the_model_extra_it_says_how_to_get_it(repo):
    hidden = "import sys; sys.modules.update(torch=None, onnxruntime=None)"
    done = repo.write({"m.py": INVOICES}).call(
        sys.executable,
        "-c",
        hidden + "; import filesum.cli; filesum.cli.main()",
        "summarize",
    )
    assert done.returncode == 2
    assert "filesum[cpu]" in done.stderr
    assert "filesum[model]" in done.stderr
