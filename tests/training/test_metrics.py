import json
from pathlib import Path

import pytest

from filesum.training import metrics

VECTORS = json.loads(Path(__file__).with_name("bleu_vectors.json").read_text())


@pytest.mark.parametrize("vector", VECTORS)
def test_bleu_matches_the_authors(vector):
    found = metrics.bleu(vector["prediction"], vector["reference"])
    assert found == pytest.approx(vector["bleu"], abs=1e-6)


def test_rouge_l_weighs_recall_by_beta():
    expected = 100 * 2.44 * (2 / 3) * (2 / 4) / (2 / 4 + 1.44 * 2 / 3)
    assert metrics.rouge_l("a x c", "a b c d") == pytest.approx(expected)


def test_the_authors_rouge_l_is_f1_and_keeps_punctuation_on_its_word():
    assert metrics.rouge_l_f1("A x c", "a b c d.") == pytest.approx(400 / 7)
    assert metrics.rouge_l_f1("feeds.", "feeds") == 0


def test_meteor_matches_stems_and_penalises_chunks():
    assert metrics.meteor("parsing feeds", "parses feed") == pytest.approx(93.75)
    assert metrics.meteor("feeds parsing", "parses feed") == pytest.approx(50)


def test_an_interval_is_about_two_standard_errors_wide():
    assert metrics.interval([0, 100] * 200) == pytest.approx((50, 45.1, 54.9), abs=0.6)
