"""Write findings a line each, in the form that editors and terminals link."""

from filesum.findings.finding import Report, row


def lines(report: Report) -> list[str]:
    """Return the findings. Errors are no part of this format."""
    form = "{path}:{line}:{column}: {code} {message}"
    return [form.format(**row(finding)) for finding in report.findings]
