"""The Python names, the settings, the cell magic and the command line."""

import argparse
import dataclasses
import inspect
import json
from unittest import mock

import traitlets
from jupyter_server.extension.application import ExtensionApp

import paddock_jupyter
from paddock_jupyter import cli
from paddock_jupyter.kernel.magic import Magic

_TRAIT_TYPES = {
    traitlets.Bool: "boolean",
    traitlets.Int: "integer",
    traitlets.Float: "number",
    traitlets.Unicode: "string",
    traitlets.List: "array",
    traitlets.Dict: "object",
}


def name_surface():
    surface = {}
    for name in paddock_jupyter.__all__:
        surface |= _class(f"python {name}", getattr(paddock_jupyter, name))
    return surface


def setting_surface():
    surface = {}
    jupyters_own = ExtensionApp.class_trait_names()
    for name, trait in paddock_jupyter.PaddockApp.class_traits(config=True).items():
        if name not in jupyters_own:
            surface |= _trait(f"setting {name}", trait)
    return surface


def command_line_surface():
    program = _parser("command jupyter paddock", _parser_used_by(cli.main))
    magic = _parser("magic %%paddock", _parser_used_by(lambda: Magic().paddock("", "")))
    return program | magic


def _class(name, cls):
    surface = {name: {"exception" if issubclass(cls, Exception) else "class"}}
    # The methods of an application are hooks for Jupyter. Its settings are what users rely on.
    if issubclass(cls, ExtensionApp):
        return surface
    if "__init__" in vars(cls):
        surface |= _parameters(name, cls.__init__)
    for member_name, member in vars(cls).items():
        if member_name.startswith("_"):
            continue
        if inspect.isfunction(member):
            kind = "async method" if inspect.iscoroutinefunction(member) else "method"
            surface[f"{name} > {member_name}"] = {kind}
            surface |= _parameters(f"{name} > {member_name}", member)
        else:
            surface[f"{name} > {member_name}"] = {"attribute"}
    if dataclasses.is_dataclass(cls):
        surface |= _fields(name, cls)
    return surface


def _fields(name, cls):
    surface = {}
    for field in dataclasses.fields(cls):
        surface[f"{name} > {field.name}"] = {"attribute"}
        if dataclasses.is_dataclass(field.type):
            surface |= _fields(f"{name} > {field.name}", field.type)
    return surface


def _parameters(name, function):
    surface = {}
    _self, *parameters = inspect.signature(function).parameters.values()
    for position, parameter in enumerate(parameters, start=1):
        is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        is_required = parameter.default is parameter.empty and not is_variadic
        facts = {"required" if is_required else "optional"}
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            facts.add(f"position {position}")
        if parameter.kind in (parameter.KEYWORD_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            facts.add("keyword")
        surface[f"{name} > argument {parameter.name}"] = facts
    return surface


def _trait(name, trait):
    if isinstance(trait, traitlets.Enum):
        return {name: {json.dumps(value) for value in trait.values}}
    facts = {_TRAIT_TYPES.get(type(trait), type(trait).__name__)}
    if trait.allow_none:
        facts.add("null")
    for attribute, limit in (("min", "minimum"), ("max", "maximum")):
        value = getattr(trait, attribute, None)
        if value is not None and abs(value) != float("inf"):
            facts.add(f"{limit}={value}")
    surface = {name: facts}
    for attribute, part in (("_trait", "each"), ("_value_trait", "each"), ("_key_trait", "key")):
        if inner := getattr(trait, attribute, None):
            surface |= _trait(f"{name} > {part}", inner)
    return surface


class _ParsingBeganError(Exception):
    pass


def _parser_used_by(function):
    """Runs the function only as far as its parsing of arguments."""
    with mock.patch.object(
        argparse.ArgumentParser, "parse_known_args", autospec=True, side_effect=_ParsingBeganError
    ) as parse:
        try:
            function()
        except _ParsingBeganError:
            return parse.call_args.args[0]
    raise AssertionError(f"{function} parsed no arguments.")


def _parser(name, parser):
    surface = {name: set()}
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command, subparser in action.choices.items():
                surface |= _parser(f"{name} > {command}", subparser)
            continue
        facts = {"required" if action.required else "optional"}
        if action.choices:
            facts |= {json.dumps(choice) for choice in action.choices}
        else:
            facts.add("flag" if action.nargs == 0 else "string")
        for option in action.option_strings or [action.dest]:
            surface[f"{name} > {option}"] = facts
    return surface
