"""Programs written against a release keep working. Each file in released/ records one."""

import json
import pickle
import tomllib

import pytest
import surface
from support import ROOT

RECORDS = {
    path.stem: json.loads(path.read_text())
    for path in sorted((ROOT / "tests" / "released").glob("*.json"))
}


@pytest.fixture(scope="module")
def today():
    return surface.describe()


@pytest.fixture(params=RECORDS)
def released(request):
    return RECORDS[request.param]


def takes_the_same_calls(old, new):
    """Positional parameters keep their places. Any new one is optional."""
    positional = [parameter for parameter in old if parameter[1] != "KEYWORD_ONLY"]
    return (
        new[: len(positional)] == positional
        and all(parameter in new for parameter in old)
        and all(parameter in old or parameter[2] is not None for parameter in new)
    )


def broken(old, new):
    def holds(fact, now):
        is_signature = isinstance(fact, list) and isinstance(now, list)
        return takes_the_same_calls(fact, now) if is_signature else fact == now

    return [name for name, fact in old.items() if name not in new or not holds(fact, new[name])]


@pytest.mark.parametrize("part", ["names", "options", "routes"])
def test_nothing_released_is_removed_or_changed(released, today, part):
    assert broken(released[part], today[part]) == []


def test_output_for_programs_has_exactly_the_released_fields(released, today):
    assert {name: today["outputs"][name] for name in released["outputs"]} == released["outputs"]


def test_version_is_not_that_of_a_release(released):
    """Otherwise pip would upgrade nothing, and a cluster would accept that release's workers."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert project["version"] != released["version"]


def test_released_pickles_load(released):
    for data in released["pickles"]:
        assert pickle.loads(bytes.fromhex(data)) == surface.values_to_pickle()


@pytest.mark.posix_only  # the pickles hold POSIX paths
@pytest.mark.parametrize("record", [r for r in RECORDS.values() if "classes" in r])
def test_released_pickle_of_each_public_class_loads(record):
    classes = {name.split(".")[-1] for name, fact in record["names"].items() if fact == "class"}
    assert record["classes"].keys() == classes
    today = surface.one_of_each_class()
    for name, data in record["classes"].items():
        loaded = pickle.loads(bytes.fromhex(data))
        assert pickle.dumps(loaded) == pickle.dumps(today[name]) or loaded == today[name], name
        if name == "Estimate":
            assert loaded.samples
            assert loaded.as_dict() == today[name].as_dict()


@pytest.mark.parametrize(
    ("changed", "passes"),
    [
        (lambda a, b=1, *, c=2, d=3: None, True),
        (lambda a, b=1, d=3, *, c=2: None, True),
        (lambda a, b=1, *, c=2, d: None, False),
        (lambda a, d=3, b=1, *, c=2: None, False),
        (lambda a, b=5, *, c=2: None, False),
        (lambda z, b=1, *, c=2: None, False),
        (lambda a, b=1: None, False),
    ],
)
def test_signature_may_only_gain_optional_parameters(changed, passes):
    old = {"f": surface.parameters(lambda a, b=1, *, c=2: None)}
    assert broken(old, {"f": surface.parameters(changed)}) == ([] if passes else ["f"])
