"""Reading FILE-CS and JSONL, and building pairs from projects."""

import json
import os
import pickle
import random
import shutil
from pathlib import Path

import huggingface_hub
import pytest

from filesum.training.datasets import load_data
from filesum.training.targets import reshape

from support import code

ROW = {
    "file_contents": '"""The answer."""\nprint "two"\n',
    "file_docstring_tokens": ["Print", "two", "."],
}


def module(seed, doc="Read the feeds of the day."):
    chance = random.Random(seed)
    return code(
        *(f"f{chance.random():.9f}".replace(".", "") for _ in range(9)), doc=doc
    )


@pytest.mark.parametrize("protocol", [2, 5])
def test_file_cs_is_fetched_and_read_without_the_answer(
    tmp_path, monkeypatch, protocol
):
    def download(repository, name, repo_type):
        assert (repository, repo_type) == ("huangyx353/FILE-CS", "dataset")
        (tmp_path / name).write_bytes(pickle.dumps([ROW, {"x": 1}, 7], protocol))
        return tmp_path / name

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    data = load_data("file-cs")
    assert [(p.code, p.summary) for p in data.splits["dev"]] == [
        ('print "two"\n', "Print two .")
    ]
    assert len(data.bad_rows) == 6
    assert "train.pkl: row 2: " in data.bad_rows[0]


def test_a_failed_fetch_names_the_other_choices(folder):
    done = folder.spawn(
        "train", "--output=out", env=os.environ | {"HF_HUB_OFFLINE": "1"}
    )
    assert done.returncode == 2
    assert "or a git repository" in done.stderr


def test_a_pickle_that_would_run_code_is_refused(folder):
    class Trap:
        def __reduce__(self):
            return Path.touch, (folder / "ran",)

    folder.write({"data/train.pkl": pickle.dumps([Trap()])})
    result = folder.run("train", "--data=data", "--output=out", "--from-scratch")
    assert result.exit_code == 2
    assert "it would run code" in result.stderr
    assert not (folder / "ran").exists()


def test_bad_jsonl_rows_are_named_and_the_rest_are_read(folder):
    good = json.dumps({"code": "x = 1", "summary": "Set x."}).encode()
    folder.write(
        {"train.jsonl": b"\xef\xbb\xbf%b\r\n\r\n{\r\n\xff\r\n%b" % (good, good)}
    )
    data = load_data(str(folder.path))
    assert len(data.splits["train"]) == 2
    assert [row.split(": ")[1] for row in data.bad_rows] == ["row 3", "row 4"]


def test_dataset_filters_deduplicates_and_splits_by_project(folder):
    folder.write(
        {
            "a/pyproject.toml": "[project]\nlicense = 'MIT'",
            "a/kept.py": module(1),
            "a/twin_in_test.py": module(2) + "extra = 1\n",
            "a/terse.py": module(3, "Feeds."),
            "a/licence.py": module(
                4, "Copyright 2020 The Authors. All rights reserved."
            ),
            "b/b-1.0/PKG-INFO": "Name: b\nLicense-Expression: ISC\n",
            "b/b-1.0/b/m.py": module(2),
            "c/c/m.py": module(5),
            "c/c/again.py": module(5),
        }
    )
    shutil.make_archive(folder / "b-1.0", "gztar", folder / "b")
    shutil.make_archive(folder / "c-2", "zip", folder / "c")
    result = folder.run(
        "dataset", "a", "b-1.0.tar.gz", "c-2.zip", "--output=out", "--test=b", "--dev=c"
    )
    assert "dropped 2: near-duplicate" in result.stdout
    (train,), (dev,), (test,) = load_data(str(folder / "out")).splits.values()
    assert (train.path, train.licence, dev.project) == ("kept.py", "MIT", "c")
    assert (test.path, test.source, test.licence) == ("b/m.py", "b-1.0.tar.gz", "ISC")
    assert train.summary == "Read the feeds of the day."
    assert train.code == module(1, None)


def test_a_broken_archive_does_not_stop_the_others(folder):
    folder.write({"a/m.py": module(1), "b.whl": "not a zip"})
    result = folder.run("dataset", "b.whl", "a", "--output=out")
    assert result.exit_code == 2
    assert "b.whl" in result.stderr
    assert len(load_data(str(folder / "out")).splits["train"]) == 1


def test_a_repository_holds_files_back_without_leaking_them(repo):
    repo.commit(
        {f"m{n}.py": module(n, f"Read feed number {n} daily.") for n in range(30)}
    )
    splits = load_data(str(repo.path)).splits
    assert [len(pairs) for pairs in splits.values()] == [21, 3, 6]
    seen = {text for pair in splits["train"] for _, text in pair.neighbours}
    assert seen
    assert not seen & {pair.summary for pair in splits["test"]}


def test_a_repository_with_few_docstrings_says_so(repo):
    repo.commit({"m.py": module(1)})
    result = repo.run("train", "--data=.", "--output=out", "--from-scratch")
    assert result.exit_code == 2
    assert "too few module docstrings" in result.stderr


@pytest.mark.parametrize(
    ("sentence", "line"),
    [
        ("This module provides tools for feeds", "Tools for feeds."),
        ("This module parses feeds .", "Parses feeds."),
        ("Module for feeds.", None),
        ("TODO: write this.", None),
        ("Word " * 30, None),
    ],
)
def test_targets_are_reshaped_into_one_good_line(sentence, line):
    assert reshape(sentence) == line
