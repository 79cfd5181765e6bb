"""One HTML file that opens offline: findings first, then the pictures, then the small print."""

from collections.abc import Callable
from html import escape
from typing import Any, TypeVar

from uqcore import MEASURES, MODELS, InputError
from uqcore import evaluation as ev
from uqcore.data.roles import giveaways
from uqcore.data.words import listed
from uqcore.evaluation.scores import number

from ..figures import checks, words
from ..figures import decisions as charts
from ..maps import boards
from ..maps import decisions as maps
from ..scenes import studies
from ..scenes.stage import Stage
from ..scenes.studies import Job
from .document import document, drawings
from .rows import scored

T = TypeVar("T")
_LISTED_ROWS = 25
_PREFACE = """<p>Two kinds of doubt are told apart here. <b style="color: #b85600">Aleatoric</b>
uncertainty is noise: more rows will not remove it, though a better feature may.
<b style="color: #1f5fd0">Epistemic</b> uncertainty is lack of knowledge: more rows will.</p>"""


class _Report:
    def __init__(self, stage: Stage, with_rows: bool, tell: Callable[[str, float], Any]) -> None:
        # A map held at a row would quote that row.
        self.stage = stage.but(
            probe=(), **({} if with_rows or stage.held_row is None else {"hold": "typical"})
        )
        self.tell, self.with_rows = tell, with_rows
        self.points: dict[str, Any] = {} if with_rows else {"rows": stage.drawn[:0]}
        self.findings: dict[str, str] = {}
        self.drawings: list[str] = []
        self.caveats: list[str] = []
        self.rows = ""

    def finish(self, job: Job[T], doing: str) -> T:
        return job.finish(lambda share: self.tell(doing, share))

    def draw(self, *contents: dict[str, Any]) -> None:
        self.drawings.append(drawings(*contents))

    def quality(self) -> str:
        stage = self.stage
        held_out = self.finish(studies.held_out(stage), "Assessing held-out rows")
        found, pictures = ev.quality(held_out), []
        if stage.classes:
            groups = ev.uncertainty_by_group(held_out.assessment, stage.rows.y)
            pictures.append(checks.by_group(stage, groups, str(stage.rows.y.name)))
        self.draw(checks.calibration(found), *pictures)
        self.caveats += held_out.notes
        if self.with_rows:
            table = scored(stage, held_out).nlargest(_LISTED_ROWS, "total")
            html = table.to_html(index=False, border=0, float_format=number, na_rep="")
            unit = "" if stage.classes else "<p>The uncertainties are variances.</p>"
            self.rows = f'<h2>The most uncertain rows</h2>{unit}<div class="rows">{html}</div>'
        return found.sentence

    def abstention(self) -> str:
        stage = self.stage
        splits = self.finish(studies.splits(stage), "Repeating 70/30 splits")
        found = studies.abstention(stage, splits)
        curves = {words.model_name(stage): ev.rejection_curves(splits)}
        chart = charts.rejection(curves, found.handed_over.mean)
        self.draw(chart, maps.rejected(stage, splits, found, **self.points))
        self.caveats += splits.notes
        return f"{found.sentence} {words.range_of(stage, found)}"

    def investment(self) -> str:
        stage = self.stage
        found = self.finish(studies.diagnosis(stage), "Learning from more and more rows")
        effects = self.finish(studies.effects(stage), "Removing and adding each feature")
        self.draw(*charts.by_rows(stage, found))
        self.draw(charts.by_features(stage, effects))
        self.caveats += [*found.notes, *effects.notes]
        return f"{found.sentence} {effects.sentence}"

    def doubt(self) -> str:
        self.draw(boards.main_board(self.stage, headline="", **self.points))
        self.drawings.insert(0, self.drawings.pop())
        return f"{words.headline(self.stage, advise=False)} {words.whereabouts(self.stage)}"


def report(
    stage: Stage, with_rows: bool = False, tell: Callable[[str, float], Any] = lambda *_: None
) -> str:
    """``tell`` is called with what is being done and how far that is."""
    made = _Report(stage, with_rows, tell)
    for question, answer in {
        "How good is the model?": made.quality,
        "Where and why is it unsure?": made.doubt,
        "When should it abstain?": made.abstention,
        "More rows or better features?": made.investment,
    }.items():
        try:
            made.findings[question] = answer()
        except InputError as error:
            made.findings[question] = f"This cannot be answered. {error}"
    caveats = dict.fromkeys([*_caveats(stage), *made.caveats])
    body = f"""{_PREFACE}
<h2>Findings</h2>{_definitions(made.findings)}
<h2>Maps and charts</h2>{"".join(made.drawings)}{made.rows}
<h2>Method and settings</h2>{_definitions(_settings(stage))}
<h2>Caveats</h2><ul>{"".join(f"<li>{escape(text)}</li>" for text in caveats)}</ul>"""
    return document(f"How sure is the model about {stage.table.y.name}? ({stage.title})", body)


def _definitions(items: dict[str, str]) -> str:
    pairs = (f"<dt>{escape(term)}</dt><dd>{escape(text)}</dd>" for term, text in items.items())
    return f"<dl>{''.join(pairs)}</dl>"


def _settings(stage: Stage) -> dict[str, str]:
    scene = stage.scene
    data = f"{stage.title}, {len(stage.X):,} rows."
    if stage.world:
        data += f" A toy world, at noise {scene.noise:g} and balance {scene.balance:g}."
    if stage.is_edited:
        data += " Points were painted or erased by hand."
    weighed = "equally" if scene.weighting == "equal" else "by likelihood"
    return {
        "Data": data,
        "Features": listed(stage.X.columns, 60),
        "Model": f"{words.fitted_on(stage)} {MODELS[scene.model].about} There are "
        f"{stage.model.n_members}, weighed {weighed}. The seed is {scene.seed}.",
        "Measure": f"{words.measure_name(stage)}. {MEASURES[stage.measure].about}",
        "Held-out figures": "Quality and learning curves come from five-fold cross-validation. "
        "Abstention comes from repeated 70/30 splits, measured on rows that did not choose the "
        f"threshold. {charts.SPREAD}",
        "Source": "Made with Uncertainty Explorer, after Hüllermeier's talk “Aleatoric and "
        "Epistemic Uncertainty in Machine Learning” (2021).",
    }


def _caveats(stage: Stage) -> list[str]:
    table = stage.table
    leaks = [] if stage.world else [c for c in giveaways(table) if c in stage.design.inputs]
    return [
        *([f"{listed(leaks)} alone gives the target away."] if leaks else []),
        f"{words.model_name(stage)}: {MODELS[stage.scene.model].misleads}",
        "What counts as noise depends on the features and on the model. Members of one family "
        "cannot see that the whole family is wrong.",
        "The figures hold for new cases that resemble these rows.",
        *table.notes,
        *([f"Columns set aside: {listed(table.set_aside, 20)}."] if table.set_aside else []),
    ]
