"""The built-in puzzles: one TOML file each, whose first line is a comment that describes it."""

from importlib.resources import files


def names() -> list[str]:
    entries = (entry.name for entry in files(__name__).iterdir())
    return sorted(entry.removesuffix(".toml") for entry in entries if entry.endswith(".toml"))


def text(name: str) -> str:
    return files(__name__).joinpath(f"{name}.toml").read_text(encoding="utf-8")


def summary(name: str) -> str:
    return text(name).splitlines()[0].removeprefix("# ")
