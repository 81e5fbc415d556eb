"""Rules files that come with plywave, each with a level. They use only its public interface."""

from pathlib import Path


def names() -> list[str]:
    return sorted(path.stem.replace("_", "-") for path in Path(__file__).parent.glob("*.txt"))


def file(name: str) -> Path | None:
    """A game's level for a name such as "water-sort", and its rules for "water-sort.py"."""
    stem = (name := name.strip().lower().replace("_", "-")).removesuffix(".py")
    suffix = "txt" if stem == name else "py"
    own = f"{stem.replace('-', '_')}.{suffix}"
    return Path(__file__).with_name(own) if stem in names() else None
