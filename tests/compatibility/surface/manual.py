"""Only what a release's manual shows is promised, so only that is recorded."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[3]
# In a fact's key: a flag; or a field, attribute, parameter or column.
_NAME = re.compile(r" (--?[a-z][\w-]*)|(?:[.(]|query |column )([a-z]\w*)")


def shown(facts, code=None):
    """The facts whose every name stands in the manual's code, by default that of this checkout."""
    words = set(re.findall(r"--?[a-z][\w-]*|\w+", code or _code()))
    return {key: value for key, value in facts.items() if words.issuperset(_names(key))}


def _names(key):
    return [flag or name for flag, name in _NAME.findall(key)]


def _code():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    text = "\n".join(page.read_text() for page in pages if page.name != "architecture.md")
    return " ".join(re.findall(r"(?s)```.*?```|`.*?`", text))
