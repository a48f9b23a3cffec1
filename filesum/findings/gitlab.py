"""Write a review as GitLab's Code Quality report."""

from typing import Any

from filesum.findings.json import dumped
from filesum.findings.review import Checkout, Place, Remark, Review, unicode

_REFUSED = "refused"


def lines(review: Review) -> list[str]:
    """Return the lines of the array. A file that could not be read is an issue too."""
    checkout = Checkout()
    errors = [Remark(_REFUSED, e.message, Place(e.path, 1)) for e in review.errors]
    issues = []
    for remark, fingerprint in checkout.fingerprinted([*review.remarks, *errors]):
        issue: dict[str, Any] = {
            "check_name": remark.code,
            "description": f"{remark.code}: {unicode(remark.message)}",
            "severity": "major" if remark.code == _REFUSED else "minor",
            "fingerprint": fingerprint,
            "location": _location(remark.place, checkout),
        }
        if remark.related:
            issue["other_locations"] = [_location(p, checkout) for p in remark.related]
        issues.append(issue)
    return dumped(issues)


def _location(place: Place, checkout: Checkout) -> dict[str, Any]:
    span = {"begin": place.line, "end": place.end_line or place.line}
    return {"path": unicode(checkout.name(place.path)), "lines": span}
