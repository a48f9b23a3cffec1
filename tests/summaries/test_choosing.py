"""The order in which a file's lines are offered."""

from filesum.model.choice import Suggestion
from filesum.summaries.choosing import Offer, distinct, offers

LINES = Suggestion(("Wrap send_mail.", "Send mail.", "Post."), 0.9, (0.9, 0.5, 0.2))


def test_a_line_keeps_its_own_confidence_when_another_is_passed_over():
    found = offers(LINES, {"Wrap send_mail."}.__contains__)
    assert [each.confidence for each in found] == [0.5, 0.2, 0.9]
    assert found[0].text == "Send mail."


def test_no_line_names_what_is_gone():
    found = offers(LINES, lambda line: False, ["send_mail", "Pos"])
    assert [each.text for each in found] == ["Send mail.", "Post."]


def test_near_copies_are_not_alternatives():
    lines = [
        "Parse news feeds.",
        "Functions for parsing a news feed.",
        "Parse Atom news feeds.",
        "Download and cache articles.",
    ]
    found = distinct([Offer(line, 0.5) for line in lines])
    assert [each.text for each in found] == [lines[0], lines[3]]
