"""Describe the public surface as JSON. Run as a script, it prints the installed release's."""

import inspect
import json
import pickle
from importlib.metadata import version
from pathlib import Path

from click.testing import CliRunner
from tablebase_cli import main

import tablebase
from tablebase import marbles
from tablebase.explorer.server import create_app

TABLES = Path(__file__).parent / "format-1"
FEN = "4/Q3/2R1/1q2_w"
GAME = "1 2 1 3 QA3 RC2 QB1"
PRINTING = (["query"], ["stats", "QRvQ"], ["find", "QRvQ"], ["probe", FEN])
ADDRESSES = (
    f"/api/probe?fen={FEN}",
    "/api/distribution?material=QRvQ",
    "/api/find?material=QRvQ&dtq=3",
    "/api/folder",
    "/api/tables",
    "/api/probe",
    f"/api/probe?fen={FEN}&advice=1",
    "/api/tables?keep_going=1",
    "/api/puzzle?plies=3",
    f"/api/pgn?fen={FEN}&moves=c2d2",
)


def parameters(function):
    """Each one's name, kind and default."""
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(function).parameters.values()
    ]


def members(name, kind):
    yield name, "class"
    for base in kind.__mro__[1:-1]:
        yield f"{name} is a {base.__name__}", "base"
    for place, field in enumerate(getattr(kind, "__match_args__", ())):
        yield f"{name} field {place}", field
    if hasattr(kind, "_fields"):
        yield f"{name} length", len(kind._fields)
    for member, value in inspect.getmembers(kind):
        if member.startswith("_") and member not in {"__init__", "__enter__", "_repr_svg_"}:
            continue
        if inspect.isfunction(value) or inspect.ismethod(value):
            yield f"{name}.{member}", parameters(value)
        elif inspect.isdatadescriptor(value):
            yield f"{name}.{member}", "attribute"


def names():
    for module in (tablebase, marbles):
        for short in module.__all__:
            name, value = f"{module.__name__}.{short}", getattr(module, short)
            if inspect.isclass(value):
                yield from members(name, value)
            else:
                yield name, parameters(value) if callable(value) else value


def options():
    for command in main.list_commands(None):
        params = main.get_command(None, command).params
        arguments = [param for param in params if param.param_type_name == "argument"]
        for param in params:
            facts = param.to_info_dict()
            default = facts["default"] if isinstance(facts["default"], int | float | str) else None
            positional = param in arguments
            for word in [f"argument {arguments.index(param)}"] if positional else param.opts:
                name = f"tb {command} {word}"
                yield name, {"flag": facts.get("is_flag"), "nargs": param.nargs, "default": default}
                if not param.required:
                    yield f"{name} may be left out", True
                for choice in facts["type"].get("choices", ()):
                    yield f"{name} {choice}", True


def fields(value, path=""):
    """List a JSON value's keys, in order. Those that are numbers are data."""
    if isinstance(value, list):
        return list(dict.fromkeys(field for item in value for field in fields(item, path + "[]")))
    if isinstance(value, dict):
        named = [key for key in value if not key.lstrip("-").isdigit()]
        return [field for key in named for field in fields(value[key], f"{path}.{key}")] or [path]
    return [path]


def outputs(web):
    def printed(command, style):
        words = [*command, "--format", style, "--tables", str(TABLES)]
        return CliRunner().invoke(main, words, input=GAME).stdout

    for command in PRINTING:
        yield f"tb {command[0]} json", fields(json.loads(printed(command, "json")))
    for command in PRINTING[:3]:
        yield f"tb {command[0]} csv", printed(command, "csv").splitlines()[0]
    for address in ADDRESSES:
        response = web.get(address)
        yield address, [response.status_code, *fields(response.json)]
    for address in ("/api/read", "/api/answers"):
        yield address, fields(web.post(address, data=GAME).json)


def values_to_pickle():
    return [tablebase.Position.from_fen(FEN), tablebase.Move(9, 12, tablebase.KNIGHT)]


def one_of_each_class():
    """Make a value of each public class, by the class's name."""
    tables, position = tablebase.Tablebase(TABLES), tablebase.Position.from_fen(FEN)
    analysis = tables.analyse(position)
    estimate = tablebase.estimate_distributions(tables, "QRBvQ", sample=100, jobs=1)["all"]
    estimate.as_dict()  # An estimate that has been used also pickles what it has cached.
    values = [
        *values_to_pickle(),
        analysis,
        analysis.moves[0],
        *tablebase.answer_games([(position, 3)], folder=TABLES, explain=True),
        tables.distribution("QRvQ"),
        estimate,
        tablebase.Tablebase("/tables", cache_bytes=12345),
        tablebase.BuildReport(Path("tables"), ["QRvQ"], ["QvQ"], 1, 6720, 6871, 0.5),
        marbles.MarbleMove(1, 6, "right", 2, "off"),
        marbles.Marbles(),
        marbles.BoardError("row 2 is short", 2),
    ]
    errors = [getattr(tablebase, name)("why") for name in tablebase.__all__ if "Error" in name]
    return {type(value).__name__: value for value in values + errors}


def describe():
    app = create_app(tablebase.Tablebase(TABLES), 0)
    routes = (f"{verb} {rule}" for rule in app.url_map.iter_rules() for verb in rule.methods)
    return {
        "names": dict(names()),
        "options": dict(options()),
        "routes": dict.fromkeys(sorted(routes), True),
        "outputs": dict(outputs(app.test_client())),
    }


if __name__ == "__main__":
    pickles = [pickle.dumps(values_to_pickle(), protocol).hex() for protocol in (2, 5)]
    classes = {name: pickle.dumps(value).hex() for name, value in one_of_each_class().items()}
    parts = [
        f'"{part}": {{\n'
        + ",\n".join(f" {json.dumps(name)}: {json.dumps(fact)}" for name, fact in facts.items())
        + "\n}"
        for part, facts in (describe() | {"classes": classes}).items()
    ]
    release = f'"version": "{version("queen-tablebase")}"'
    print("{" + ",\n".join([release, *parts, f'"pickles": {json.dumps(pickles)}']) + "}")
