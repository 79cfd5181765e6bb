"""For a random walk: what each control must show, and what else using it may change."""

from app.state.decisions import NO_REVIEW, error_costs
from app.state.scene import TABLE_KEYS, VARIANTS, Scene
from app.state.sources import BUILT_IN
from uqcore import MEASURES, MODELS
from uqcore.data.encoding import column_kind
from uqcore.evaluation import STRATEGIES

_TITLES = {
    "weighting": {"equal": "Equally", "likelihood": "By how well they fit"},
    "show": {
        "uncertainty": "Uncertainty",
        "prediction": "Prediction",
        "truth": "Against the truth",
    },
    "check": {
        "rows": "Uncertain rows",
        "segments": "Where it fails",
        "labels": "Labels to check",
        "quality": "Can it be trusted?",
        "table": "How the table was read",
        "new": "Score new rows",
    },
    "comparison": {"models": "Models", "measures": "Measures", "gaps": "What the model cannot see"},
    "question": {
        "abstain": "When to abstain",
        "sets": "Answer with a set",
        "label": "What to label next",
        "invest": "More rows or better features?",
    },
    "by": {kind: kind.capitalize() for kind in ("total", "aleatoric", "epistemic")},
    "model": {name: family.title for name, family in MODELS.items()},
    "measure": {name: measure.title for name, measure in MEASURES.items()},
    "strategy": {name: f"{title.capitalize()} sampling" for name, title in STRATEGIES.items()},
}
_LISTS = {"rival_models": "model", "also": "model", "rival_measures": "measure"}
_READ = {
    "delimiter": {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "spaces"},
    "header": {True: "names", False: "data"},
    "decimal": {".": "point", ",": "comma"},
    "day_first": {True: "day first", False: "month first"},
    "keep_na": {True: "are words", False: "are gaps"},
}
#: These show a lesson's state, a count that only a finished simulation knows, or the cost or
#: cell that is being edited.
NOT_OF_THE_SCENE = (
    *("lesson_choice", "guess", "turn", "cost_true", "cost_said", "own_cost"),
    *("why_column", "why_value"),
)


def agrees(name, shown, analysis):
    """Whether a control shows what the scene holds."""
    model, data = analysis.model, analysis.data
    scene = analysis.whole_scene().but(model=model.family, rival_models=model.compared)
    match name:
        case _ if name in _TITLES:
            return shown == _TITLES[name][scene[name]]
        case _ if name in _LISTS:
            titles = [_TITLES[_LISTS[name]][chosen] for chosen in scene[name]]
            return [title.removesuffix(" (left out here)") for title in shown] == titles
        case _ if name.startswith("read_"):
            value = getattr(scene.data.reading, name[5:])
            title = _READ.get(name[5:], {}).get(value, str(value))
            return shown.startswith("Guess") if value is None else shown == title
        case "source":
            own = data.upload and f"Your file: {data.upload.name}"
            return shown == (own or BUILT_IN[scene.data.source].title)
        case "target" | "task":
            return shown == getattr(data, name)
        case "by_column":
            return shown in (scene.view.by_column, "Segments that stand out")
        case "keep":
            return set(shown) == set(scene.data.keep)
        case "kind":
            return shown == column_kind(data.reading.frame.iloc[:, 0])
        case "features" | "extras":
            on = [f.name for f in data.features if (f.kind == "column") == (name == "features")]
            return sorted(shown) == sorted(on)
        case "variant":
            variants = VARIANTS[scene.model.family]
            return shown == variants[scene.model.variant or next(iter(variants))][0]
        case "members":
            return int(shown) == analysis.model.estimator.n_members
        case "axis_0" | "axis_1":
            return shown == analysis.but(components=False).maps.axes[int(name[-1])]
        case "hold":
            named = {"typical": "What if: typical values", "middle": "What if: medians"}
            if analysis.maps.shows_rows:
                return shown == "As in the real rows"
            hold = "typical" if scene.view.hold is None else scene.view.hold
            return shown == (named.get(hold) or f"What if: as in row {hold + 1}")
        case "group" | "time":
            chosen = scene[name]
            return shown.startswith("Guess") if chosen is None else shown == (chosen or "None")
        case "can_review":
            return shown is (scene.decision.review_cost < NO_REVIEW)
        case "miss" | "false_alarm":
            return float(shown) in error_costs(analysis, data.classes).values()
        case "rule":
            start = {"share": "A share", "goal": "A target", "costs": "Costs"}
            return shown.startswith(start[scene.decision.rule])
        case "stretch" | "boundaries" | "components":
            return shown is scene[name]
    number = float(shown.rstrip("×%")) / (100 if shown.endswith("%") else 1)
    return abs(number - scene[name]) < 0.0051


_VIEW = {"window", "probe"}
_FALLBACKS = {"model", "variant", "members", "measure", "show", "check", "comparison", "strategy"}
_MEANING = {
    *_VIEW,
    *_FALLBACKS,
    "painted",
    "erased",
    "blank",
    "hold",
    "task",
    "group",
    "time",
    "error_costs",
}
#: For an action: the settings that it may set, and those that it may return to their defaults.
_REACH = {
    "source": ({"source", *TABLE_KEYS}, _FALLBACKS),
    "target": ({"target", "features"}, _MEANING),
    "task": ({"task", "target"}, _MEANING),
    "keep": ({"keep", "features", "target"}, _VIEW),
    "reading": ({"reading", "target", "features", "keep", "erased"}, _MEANING),
    "seed": ({"seed", "erased"}, {"hold", *_VIEW}),
    "balance": ({"balance", "erased"}, {"hold", *_VIEW}),
    "rows": ({"rows"}, {"hold", *_VIEW}),
    "noise": ({"noise"}, _VIEW),
    "features": ({"features"}, _VIEW),
    "axes": ({"axes"}, _VIEW),
    "components": ({"components"}, _VIEW),
    "model": ({"model"}, {"variant", "members", "measure", "strategy"}),
    "variant": ({"variant", "model"}, set()),
    "group": ({"group", "features"}, _VIEW),
    "time": ({"time", "features"}, _VIEW),
    "hold": ({"hold", "axes"}, _VIEW),
    "brush": ({"painted", "erased", "blank", "hold", "axes"}, set()),
    None: (set(), set()),
}
_SAME_AS = {
    **{"extras": "features", "kind": "reading", "axis_0": "axes", "axis_1": "axes"},
    **{"miss": "error_costs", "false_alarm": "error_costs", "can_review": "review_cost"},
}


def untouched_changes(action, before, after):
    action = "reading" if str(action).startswith("read_") else _SAME_AS.get(action, action)
    sets, resets = _REACH.get(action, ({action}, set()))
    return {
        key: (before[key], value)
        for key, value in after.settings().items()
        if value != before[key]
        and key not in sets
        and not (key in resets and value == Scene()[key])
    }
