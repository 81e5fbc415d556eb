"""The commands, with their arguments and flags."""

import click
from surface.entry_points import click_group


def observe(cli):
    return describe(click_group, "plywave")


def describe(command, name, parent=None):
    """Arguments go by place and options by flag, since their Python names are internal."""
    context = click.Context(command, parent, **command.context_settings)
    parameters = command.get_params(context)
    arguments = [one for one in parameters if isinstance(one, click.Argument)]
    options = [one for one in parameters if isinstance(one, click.Option)]
    required = {f"argument {n}" for n, one in enumerate(arguments, 1) if one.required}
    required |= {max(one.opts, key=len) for one in options if one.required}
    facts = {f"{name} requires": sorted(required)}
    for place, argument in enumerate(arguments, 1):
        facts[f"{name} argument {place}"] = _usage(argument)
    for option in options:
        for flag in option.opts + option.secondary_opts:
            facts[f"{name} {flag}"] = _usage(option)
        for alias in option.opts:
            facts |= {f"{name} {alias} is {flag}": True for flag in option.opts if flag > alias}
        for word in getattr(option.type, "choices", ()):
            facts |= {f"{name} {flag} takes {word}": True for flag in option.opts}
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            facts |= describe(command.get_command(context, child), f"{name} {child}", context)
    return facts


def _usage(parameter):
    about = parameter.to_info_dict()
    values = {1: "one value", -1: "many values"}.get(about["nargs"], f"{about['nargs']} values")
    words = ["flag" if about.get("is_flag") else values]
    if about["multiple"]:
        words.append("repeatable")
    if about["default"]:
        words.append(f"default {about['default']!r}")
    return ", ".join(words)
