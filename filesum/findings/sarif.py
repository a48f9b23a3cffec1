"""Write a review as a SARIF 2.1.0 log, which code scanning services import."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from filesum import __version__
from filesum.findings.json import dumped
from filesum.findings.review import Checkout, Place, Remark, Review, Topic, unicode

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_RELATED_KEPT = 100  # GitHub shows that many, and refuses a result with 1,000.


def lines(review: Review) -> list[str]:
    """Return the lines of the log. Errors and notes are the run's notifications."""
    checkout = Checkout()
    notifications = [
        {
            "level": "error",
            "message": _message(error.message),
            "locations": [{"physicalLocation": _file(error.path, checkout)}],
        }
        for error in review.errors
    ] + [{"level": "note", "message": _message(note)} for note in review.notes]
    driver = {
        "name": "filesum",
        "version": __version__,
        "rules": [_rule(code, topic) for code, topic in review.topics.items()],
    }
    invocation = {
        "executionSuccessful": not review.errors,
        "toolExecutionNotifications": notifications,
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(remark, fingerprint, checkout)
            for remark, fingerprint in checkout.fingerprinted(review.remarks)
        ],
    }
    return dumped({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(code: str, topic: Topic) -> dict[str, Any]:
    summary = _message(topic.summary)
    return {
        "id": code,
        "name": topic.name,
        "shortDescription": summary,
        "fullDescription": summary,
        "help": {"text": topic.text, "markdown": topic.text},
    }


def _result(remark: Remark, fingerprint: str, checkout: Checkout) -> dict[str, Any]:
    result = {
        "ruleId": remark.code,
        "level": "error",
        "message": _message(remark.message),
        "locations": [_location(remark.place, checkout)],
        "partialFingerprints": {"filesum/v1": fingerprint},
    }
    if related := remark.related[:_RELATED_KEPT]:
        result["relatedLocations"] = [
            {"id": number, **_location(place, checkout)}
            for number, place in enumerate(related, 1)
        ]
    return result


def _location(place: Place, checkout: Checkout) -> dict[str, Any]:
    span = {
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": place.end_line,
    }
    region = {key: value for key, value in span.items() if value}
    found = {"physicalLocation": _file(place.path, checkout) | {"region": region}}
    return found | ({"message": _message(place.label)} if place.label else {})


def _file(path: Path, checkout: Checkout) -> dict[str, Any]:
    if Path(name := checkout.name(path)).is_absolute():
        return {"artifactLocation": {"uri": path.as_uri()}}
    uri = quote(os.fsencode(name))
    return {"artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"}}


def _message(text: str) -> dict[str, str]:
    """Keep text from being read as a link, ``[a](b)``, or a placeholder, ``{0}``."""
    if "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", unicode(text))}
