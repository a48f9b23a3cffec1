"""The map reads a project as its packaging files, and Python, mean it."""

import json

import pytest

from support import code

DOC = '"""Do it."""\n'


def mapped(folder, files, *flags):
    result = folder.write(files).run("docs", "--no-model", "--format=json", *flags)
    data = json.loads(result.stdout)
    return data | {"modules": {each["path"]: each for each in data["modules"]}}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", "[tool.setuptools.packages.find]\nwhere = ['a', 'b/c']"),
        (
            "pyproject.toml",
            "[tool.setuptools.package-dir]\n'' = 'a'\n'ns.fares' = 'b/c/ns/fares'",
        ),
        (
            "pyproject.toml",
            "[tool.poetry]\npackages = [{include='ns', from='a'}, "
            "{include='ns', from='./b/c/'}]",
        ),
        (
            "pyproject.toml",
            "[tool.hatch.build.targets.wheel]\npackages = ['a/ns', 'b/c/ns']",
        ),
        ("pyproject.toml", "[tool.hatch.build]\nsources = ['a', 'b/c']"),
        ("hatch.toml", "[build.targets.wheel.sources]\na = ''\n'b/c/ns' = 'ns'"),
        ("pyproject.toml", "[tool.pdm.build]\npackage-dir = 'b/c'"),
        ("setup.cfg", "[options]\npackage_dir =\n  = b/c\n"),
        ("setup.cfg", "[options.packages.find]\nwhere = b/c\n"),
        ("setup.py", "setup(name=NAME, package_dir={'': 'b/c'})"),
        ("setup.py", "setup(packages=find_namespace_packages(where='b/c'))"),
    ],
)
def test_declared_source_roots_name_modules_and_resolve_imports(repo, name, text):
    table = "b/c/ns/fares/table.py"
    files = {"a/ns/desk/sell.py": DOC + "from ns.fares.table import x", table: DOC}
    modules = mapped(repo, files | {name: text})["modules"]
    assert modules["a/ns/desk/sell.py"]["imports"] == [table]
    assert modules[table]["name"] == "ns.fares.table"


@pytest.mark.parametrize(
    "text",
    ["[tool.setuptools]\npackage-dir = 3\npackages = ['a']", "tool = 1", "[[", "\0"],
)
def test_odd_packaging_is_passed_over(repo, text):
    assert list(mapped(repo, {"pyproject.toml": text, "a.py": DOC})["modules"]) == [
        "a.py"
    ]


@pytest.mark.parametrize(
    ("statement", "name"),
    [
        ("import prices", "prices"),
        ("from src import prices", "src.prices"),
        ("from . import prices", "src.prices"),
    ],
)
def test_an_init_in_src_counts_only_if_src_is_used_as_a_package(repo, statement, name):
    files = {"src/__init__.py": "", "src/prices.py": DOC, "src/a.py": DOC + statement}
    modules = mapped(repo, files)["modules"]
    assert modules["src/a.py"]["imports"] == ["src/prices.py"]
    assert modules["src/prices.py"]["name"] == name


@pytest.mark.parametrize(
    ("needs", "other", "is_linked"),
    [
        ("'redis>=5'", "ops/redis.py", False),
        ("", "ops/redis.py", False),
        ("'Redis[x]'", "ops/redis/__init__.py", False),
        ("'pyredis'", "ops/redis/__init__.py", False),
        ("'redis'", "shop/shop/backends/redis.py", False),
        ("", "shop/shop/backends/redis.py", False),
        ("'redis'", "shop/examples/redis/__init__.py", False),
        ("", "shop/tests/fakes/redis/__init__.py", False),
        ("'ops'", "ops/redis.py", True),
        ("'ops'", "ops/src/redis/__init__.py", True),
        ("", "shop/redis.py", True),
    ],
)
def test_a_namesake_of_a_library_is_not_imported(repo, needs, other, is_linked):
    files = {
        "shop/pyproject.toml": f"[project]\nname = 'shop'\ndependencies = [{needs}]",
        "ops/pyproject.toml": "[project]\nname = 'ops'",
        "shop/shop/__init__.py": "",
        "shop/shop/backends/basket.py": DOC + "import redis",
        other: DOC,
    }
    found = mapped(repo, files)["modules"]["shop/shop/backends/basket.py"]["imports"]
    assert found == [other] * is_linked


def test_explicit_re_exports_are_public_names(repo):
    head = DOC + "from .a import A as A, b as b, c\nfrom os import sep"
    modules = mapped(repo, {"p/__init__.py": head, "p/a.py": code("A", "b")})["modules"]
    assert modules["p/__init__.py"]["names"] == ["A", "b"]


@pytest.mark.parametrize(
    ("path", "text", "how"),
    [
        ("train.py", "def fit(): ...\nfit()", "python train.py"),
        ("go.py", "import sys\nname = sys.argv[1]", "python go.py"),
        ("go.py", "with open('a') as f:\n    print(f.read())", "python go.py"),
        ("p/go.py", "args = parser.parse_args()", "python p/go.py"),
        ("app.py", "import streamlit as st\nst.title('a')", "streamlit run app.py"),
        ("p/admin.py", "site.register(A)\nconvert(A)", None),
        ("settings.py", "load_dotenv()\nA = get('a')", None),
        ("a.py", "try:\n    import b\nexcept ImportError:\n    print('no')", None),
        ("setup.py", "print(1)", None),
        ("go.py", "f = lambda a: a\nf(1)", "python go.py"),
    ],
)
def test_start_here_finds_scripts_without_a_guard(repo, path, text, how):
    starts = mapped(repo, {"p/__init__.py": "", path: text})["entry_points"]
    assert [each["run"] for each in starts] == [how] * bool(how)
