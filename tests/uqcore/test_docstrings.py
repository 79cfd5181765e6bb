"""``help()`` on every public name is complete, and agrees with the signature."""

import ast
import dataclasses
import inspect
import re
from importlib import import_module

import pytest
from numpydoc.docscrape import NumpyDocString

import uqcore as uq

#: Everything in these modules' ``__all__`` is public.
MODULES = (
    "app.plot",
    "uqcore",
    "uqcore.data.reading",
    "uqcore.data.roles",
    "uqcore.evaluation",
    "uqcore.maps",
    "uqcore.measures",
    "uqcore.models",
)
#: What exported scripts import, and the types that it takes and gives.
OTHER_NAMES = (
    "uqcore.data.dataset.Dataset",
    "uqcore.data.editing.Point",
    "uqcore.data.editing.edit",
    "uqcore.data.features.Feature",
    "uqcore.data.features.FeatureSet",
    "uqcore.data.features.add_noise",
    "uqcore.scales.averages",
)
NEED_EXAMPLES = (
    "ClassWorld.sample",
    "ClassWorld.truth",
    "Ensemble.assess",
    "Ensemble.fit",
    "Ensemble.uncertainty",
    "accuracy_rejection",
    "conform",
    "decompose",
    "decompose_ensemble",
    "decompose_regression",
    "edit",
    "giveaways",
    "make_model",
    "out_of_fold",
    "prepare",
    "read",
    "read_table",
    "relative_likelihood",
    "uncertainty_map",
)
#: How a summary starts when it is not an imperative: "The mean", "Whether", "Returns", "Fitting".
NOT_A_VERB = re.compile(
    r"A|An|The|This|That|It|One|All|Any|Each|Every|For|Of|In|On|At|By|From|With|As|If"
    r"|What|Which|Whether|How|Where|When|Why|\w*[^su]s|\w{3,}ing"
)


def is_ours(thing):
    packages = {module.partition(".")[0] for module in MODULES}
    return (getattr(thing, "__module__", None) or "").partition(".")[0] in packages


def public_objects():
    for module in map(import_module, MODULES):
        yield from (getattr(module, name) for name in module.__all__)
    for module, _, name in (path.rpartition(".") for path in OTHER_NAMES):
        yield getattr(import_module(module), name)
    yield from ESTIMATORS
    yield from map(type, uq.WORLDS.values())


def members(cls):
    return {n: m for n, m in inspect.getmembers(cls) if n == "__call__" or not n.startswith("_")}


def calls_of(thing):
    """A function itself, or the public methods of a class, with the docstring that help shows."""
    for call in members(thing).values() if inspect.isclass(thing) else [thing]:
        if callable(call) and not inspect.isclass(call) and is_ours(call):
            yield call


def by_name(things):
    """Each object once, under its own module and name."""
    return dict(sorted({f"{t.__module__}.{t.__qualname__}": t for t in things}.items()))


def over(named):
    return pytest.mark.parametrize("thing", named.values(), ids=named)


def fields(cls):
    if dataclasses.is_dataclass(cls):
        return [field.name for field in dataclasses.fields(cls) if not field.name.startswith("_")]
    return list(getattr(cls, "_fields", ()))


ESTIMATORS = [e for f in uq.MODELS.values() for e in (f.classifier, f.regressor) if e]
CLASSES = by_name(t for t in public_objects() if inspect.isclass(t) and is_ours(t))
CALLS = by_name(call for thing in public_objects() for call in calls_of(thing))
RECORDS = {name: cls for name, cls in CLASSES.items() if fields(cls)}
CONSTRUCTED = {name: c for name, c in CLASSES.items() if not fields(c) and is_ours(c.__init__)}


def parsed(thing):
    # A class must not get by on the docstring of its base; a method may.
    text = thing.__doc__ if inspect.isclass(thing) else inspect.getdoc(thing)
    assert text, "there is no docstring"
    return NumpyDocString(inspect.cleandoc(text))


def documented(thing, section):
    """The names in a section, each of which must have a type and a description."""
    names = []
    for entry in parsed(thing)[section]:
        assert entry.desc, f"{entry.name or entry.type} has no description"
        assert entry.type or entry.name.startswith(("*", "\\*")), f"{entry.name} has no type"
        names += [name.strip().lstrip("\\*") for name in entry.name.split(",")]
    return names


def parameters(thing):
    return [name for name in inspect.signature(thing).parameters if name not in ("self", "cls")]


def returns_something(call):
    annotation = inspect.signature(call).return_annotation
    assert annotation is not inspect.Signature.empty, "the return type is not annotated"
    return annotation not in (None, "None")


@over(CALLS | CLASSES)
def test_the_summary_is_a_sentence(thing):
    assert " ".join(parsed(thing)["Summary"]).endswith(".")


@over(CALLS)
def test_a_call_s_summary_starts_with_a_verb(thing):
    first = parsed(thing)["Summary"][0].split()[0].rstrip(",.")
    assert re.fullmatch(r"[A-Z][a-z-]+", first) and not NOT_A_VERB.fullmatch(first), first


@over(CALLS | CONSTRUCTED)
def test_every_parameter_is_documented_and_none_is_stale(thing):
    assert sorted(documented(thing, "Parameters")) == sorted(parameters(thing))


@over(CALLS)
def test_what_is_returned_is_documented(thing):
    described = documented(thing, "Returns") + documented(thing, "Yields")
    assert bool(described) == returns_something(thing)


@over(RECORDS)
def test_every_field_is_documented_and_none_is_stale(thing):
    names = set(documented(thing, "Attributes"))
    assert not set(fields(thing)) - names
    assert not names - set(fields(thing)) - set(members(thing))


@over(CLASSES)
def test_every_property_is_documented(thing):
    names = documented(thing, "Attributes")
    for name, member in members(thing).items():
        if isinstance(member, property) and is_ours(member.fget):
            assert name in names or member.__doc__, name


@over(by_name(ESTIMATORS))
def test_an_estimator_has_the_attributes_and_defaults_that_it_documents(thing):
    model = thing(n_members=2).fit([[0], [1], [2], [3]], [0, 0, 1, 1])
    names = documented(thing, "Attributes")
    assert "n_rows_" in names and all(hasattr(model, name) for name in names)
    for entry in parsed(thing)["Parameters"]:
        stated = re.sub(r"(?<=\d),(?=\d)", "", entry.type.partition("default ")[2]) or "None"
        assert ast.literal_eval(stated) == thing().get_params()[entry.name], entry.name


@pytest.mark.parametrize("name", NEED_EXAMPLES)
def test_a_main_call_has_an_example(name):
    calls = [call for call in CALLS.values() if call.__qualname__ == name]
    assert calls
    for call in calls:
        assert any(line.startswith(">>>") for line in parsed(call)["Examples"])
