"""No command keeps only the last of an option's values."""

import click
import pytest

import plywave
from plywave.cli.group import cli as group

pytestmark = pytest.mark.quick


def commands_in(holder):
    for name, command in holder.commands.items():
        inner = commands_in(command) if isinstance(command, click.Group) else [((), command)]
        yield from (((name, *names), one) for names, one in inner)


def test_an_option_of_one_value_is_refused_the_second_time(cli):
    for names, command in commands_in(group):
        for option in command.params:
            if isinstance(option, click.Option) and not (option.is_flag or option.multiple):
                flag = max(option.opts, key=len)
                status, _, err = cli(*names, option.opts[-1], "1", f"{flag}=2")
                assert (status, f"{flag} is given 2 times" in err) == (2, True), names


def test_tags_and_flags_may_repeat_and_a_value_may_look_like_an_option(cli):
    assert cli("solve", "zurg", "--tag", "a", "-q", "--tag=b", "-q", "--name", "--name").status == 0
    assert (plywave.get_job(1).tags, plywave.get_job(1).name) == (["a", "b"], "--name")
