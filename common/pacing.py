"""Lets a caller be told of each step of a long walk or replay, and end it by raising."""

from collections.abc import Callable
from contextvars import ContextVar

on_step: ContextVar[Callable[[], None]] = ContextVar("on_step", default=lambda: None)


def take_a_step() -> None:
    on_step.get()()
