"""Which of a folder's summaries the model is shown."""

import random

from filesum.summaries import neighbours
from filesum.summaries.neighbours import Folder

FILES = {
    "apple.py": ("Parse dates.", "import time\ndef parse_date(): ..."),
    "berry.py": ("Draw charts.", "import cairo\nclass Chart: ..."),
    "cherry.py": ("Hash passwords.", "import hmac\ndef hash_password(): ..."),
    "mysql.py": ("Talk to MySQL.", "from db import Driver\nclass My(Driver): ..."),
    "redis_lock.py": ("Take a lock.", "class Lock: ..."),
    "undocumented.py": ("", "from db import Driver\nclass Pg(Driver): ..."),
}


def shown(files, name, code="", summary=""):
    folder = Folder()
    for each, (text, source) in (files | {name: (summary, code)}).items():
        folder.add(each, text, source)
    return [each for each, _ in folder.neighbours(name)]


def test_a_file_that_is_named_or_built_alike_comes_first():
    assert shown(FILES, "redis_queue.py")[0] == "redis_lock.py"
    assert shown(FILES, "pg.py", FILES["undocumented.py"][1])[0] == "mysql.py"


def test_the_folders_usual_wording_comes_first_and_is_not_repeated():
    usual = {
        "x.py": ("Sensor platform for Hue.", ""),
        "y.py": ("Sensor platform for Hue.", ""),
        "z.py": ("Switch platform for Hue.", ""),
    }
    expected = ["x.py", "z.py", "apple.py", "berry.py", "cherry.py"]
    assert shown(FILES | usual, "new.py") == expected


def test_neither_its_own_summary_nor_the_order_of_files_matters():
    chance = random.Random(0)
    for name, (_, code) in FILES.items():
        expected = shown(FILES, name, code)
        assert set(expected) == set(FILES) - {name, "undocumented.py"}
        for summary, _ in FILES.values():
            files = dict(chance.sample(list(FILES.items()), len(FILES)))
            assert shown(files, name, code, summary) == expected


def flat(count):
    folder = Folder()
    for n in range(count):
        folder.add(f"m{n}.py", f"Parse widget {n} records.", f"def get_{n}(): ...")
    return folder


def test_a_huge_folder_costs_each_file_the_same(monkeypatch):
    compared = []
    monkeypatch.setattr(neighbours, "_likeness", lambda *_: compared.append(1) or 0)
    assert len(flat(3000).neighbours("m7.py")) == 5
    assert len(compared) < 500


def test_a_huge_folder_still_finds_the_file_that_is_alike():
    folder = flat(1000)
    folder.add("zebra.py", "Talk to MySQL.", FILES["mysql.py"][1])
    folder.add("a.py", "", FILES["mysql.py"][1])
    for n in range(1000):
        folder.say(f"m{n}.py", f"{n}.")
    assert folder.neighbours("a.py")[0] == ("zebra.py", "Talk to MySQL.")


def test_a_new_summary_is_shown_and_taken_but_not_from_its_own_file():
    folder = flat(1)
    folder.add("a.py", "", "")
    assert folder.neighbours("m0.py") == ()
    folder.say("a.py", "Draw charts.")
    assert folder.neighbours("m0.py") == (("a.py", "Draw charts."),)
    assert folder.has("draw charts", besides="m0.py")
    assert not folder.has("Draw charts.", besides="a.py")
