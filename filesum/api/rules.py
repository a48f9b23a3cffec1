"""What each rule is about, in the words of its own file's docstring."""

from importlib import import_module

from filesum import rules
from filesum.findings.review import Topic


def topic(rule: str) -> Topic:
    """Return the explanation of the rule of this name."""
    text = import_module(f"filesum.checks.{rule.replace('-', '_')}").__doc__ or rule
    text = text.strip().removeprefix(f"{rules.CODES[rule]}: ")
    return Topic(rule, text[0].upper() + text[1:])
