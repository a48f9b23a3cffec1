"""Write a review as GitHub's workflow annotations."""

from filesum.findings.review import Checkout, Place, Remark, Review
from filesum.text import printable

_RELATED_SHOWN = 10


def lines(review: Review) -> list[str]:
    """Return an annotation for each remark and error."""
    checkout = Checkout()
    return [
        *(_remark(remark, checkout) for remark in review.remarks),
        *(_command(e.message, file=checkout.name(e.path)) for e in review.errors),
    ]


def _remark(remark: Remark, checkout: Checkout) -> str:
    place, more = remark.place, len(remark.related) - _RELATED_SHOWN
    others = [_named(other, checkout) for other in remark.related[:_RELATED_SHOWN]]
    return _command(
        "\n".join([remark.message, *others, *[f"and {more} more"] * (more > 0)]),
        file=checkout.name(place.path),
        line=place.line,
        endLine=place.end_line,
        # GitHub takes columns only within one line.
        col=place.column if place.end_line in (None, place.line) else None,
        title=remark.code,
    )


def _named(place: Place, checkout: Checkout) -> str:
    end = f"-{place.end_line}" if place.end_line else ""
    return f"{checkout.name(place.path)}:{place.line}{end} {place.label}".rstrip()


def _command(message: str, **properties: str | int | None) -> str:
    where = ",".join(
        f"{name}={_escaped(str(value), ':,')}"
        for name, value in properties.items()
        if value is not None
    )
    return f"::error {where}::{_escaped(message)}"


def _escaped(text: str, also: str = "") -> str:
    special = "%\r\n" + also
    return printable("".join(f"%{ord(c):02X}" if c in special else c for c in text))
