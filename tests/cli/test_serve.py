"""``filesum serve``, asked by the real MCP client over standard input and output."""

import os
import sys
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from filesum.overview.budget import count_tokens

from support import code, long

UPLOADS = '''"""Retry failed uploads."""

LIMIT = 3


class Uploader:
    """Send files. In order."""

    def retry(
        self,
        file,
    ):
        return file
'''


@contextmanager
def serving(folder, *flags):
    """Yield the client, and a function that calls a tool."""
    server = StdioServerParameters(
        command=sys.executable,
        args=["-m", "filesum", "serve", *flags],
        cwd=folder,
        env=dict(os.environ),
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):

        def ask(tool, **arguments):
            result = portal.call(client.call_tool, tool, arguments)
            (content,) = result.content
            return f"ERROR {content.text}" if result.is_error else content.text

        yield portal.call(client.list_tools).tools, ask


@pytest.fixture
def repo(repo):
    return repo.commit({"shop/uploads.py": UPLOADS, "shop/till.py": long("ring")})


def test_the_tools_answer_see_edits_and_write_nothing(repo):
    with serving(repo / "shop") as (tools, ask):
        assert {tool.name for tool in tools} == {"search", "map", "outline", "check"}
        assert all(tool.annotations.read_only_hint for tool in tools)
        assert ask("search", query="retry an upload").startswith("shop/uploads.py:")
        assert "(shop/uploads.py): Retry failed uploads." in ask("map")
        assert ask("outline", path="shop/uploads.py").split("\n") == [
            "shop/uploads.py (13 lines) Retry failed uploads.",
            "3-3 LIMIT",
            "6-13 class Uploader - Send files.",
            "  9-13 def retry(self, file)",
        ]
        assert "shop/till.py:1 FS001" in ask("check")
        assert ask("search", query="giraffe").startswith("Nothing matches.")
        assert ask("search", query="").startswith("ERROR")
        assert repo.git("status", "--porcelain", "--ignored") == ""

        repo.write({"shop/till.py": long("ring", doc="Ring up giraffes.")})
        assert ask("search", query="giraffe").startswith("shop/till.py:")
        assert ask("check", path="shop/till.py").startswith("0 findings in 1 file.")
        assert "Ring up giraffes." in ask("map", path="shop")


def test_nothing_outside_the_repository_is_read(repo, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "a.py").write_text(long("zebra", doc="Hide `zebra_gone` zebras."))
    repo.commit({"moved/a.py": "", ".env": "ZEBRA=1"})
    (repo / "moved/a.py").unlink()
    (repo / "moved").rmdir()
    (repo / "moved").symlink_to(outside)
    (repo / "link.py").symlink_to(outside / "a.py")
    ways = [os.path.relpath(outside, repo.path), str(outside / "a.py"), "link.py"]
    with serving(repo.path) as (_, ask):
        for path in [*ways, "moved/a.py", "moved/none.py", ".git/config", "a\0"]:
            for tool in "map", "outline", "check":
                assert "outside the repository" in ask(tool, path=path)
            assert "outside the repository" in ask("search", query="zebra", path=path)
        assert "not a source file" in ask("outline", path=".env")
        assert "does not exist" in ask("outline", path="none.py")
        answers = ask("map"), ask("check"), ask("search", query="zebra")
        assert "zebra" not in "".join(answers).lower()


def test_answers_keep_within_the_limit_and_say_what_is_left_out(repo):
    repo.write({f"shop/till_{n}.py": long("ring") for n in range(60)})
    repo.write({"shop/big.py": code(*(f"ring_{n}" for n in range(200)))})
    with serving(repo.path, "--max-tokens", "300") as (_, ask):
        for answer in [
            ask("map"),
            ask("check"),
            ask("search", query="ring", limit=50),
            ask("outline", path="shop/big.py"),
        ]:
            assert 100 < count_tokens(answer) <= 300
            assert "left out to fit 300 tokens" in answer.lower()
        assert "ring_199" in ask("outline", path="shop/big.py", from_line=990)


def test_without_the_extra_it_says_what_to_install(repo, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    result = repo.run("serve")
    assert (result.exit_code, "filesum[mcp]" in result.output) == (2, True)
