"""One HTML file that opens offline: one slide, the findings, the pictures, then the small print."""

from collections.abc import Generator
from contextlib import suppress
from functools import partial
from html import escape
from typing import NamedTuple

from plotly.graph_objects import Figure

from uqcore import MEASURES, MODELS, InputError
from uqcore import evaluation as ev
from uqcore.wording import counted, listed

from .. import captions, plot
from ..boards import decision_maps
from ..boards.board import Board
from ..boards.uncertainty_maps import main_board
from ..captions.decisions import costs_given, range_of
from ..captions.maps import whereabouts
from ..plot.curves import FOLDS
from ..state import decisions, evaluations, reasons
from ..state.analysis import Analysis
from ..state.cache import cached
from ..state.jobs import Job
from ..state.scene import GROUPS
from .document import document, drawings
from .report_tables import most_uncertain_rows, segment_table
from .slide import slide

#: Yields what is being done and how far that is.
type Progress[T] = Generator[tuple[str, float], None, T]
_ASSESSING = "Assessing held-out rows"
_PREFACE = """<p>Two kinds of doubt are told apart here. <b style="color: #b85600">Aleatoric</b>
uncertainty is noise: more rows will not remove it, though a better feature may.
<b style="color: #1f5fd0">Epistemic</b> uncertainty is lack of knowledge: more rows will.</p>"""


class Draft(NamedTuple):
    doing: str
    #: Empty until the report is finished.
    html: str = ""


def _finish[T](job: Job[T], doing: str) -> Progress[T]:
    for fraction in job.follow():
        yield doing, fraction
    return job.advance()


class _Report:
    """Each section adds its drawings and caveats, and returns its finding."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.drawings: list[str] = []
        self.caveats: list[str] = []
        self.slide = self.table = self.rows = ""

    def draw(self, *contents: Board | Figure) -> None:
        self.drawings += [drawings(*contents[at : at + 2]) for at in range(0, len(contents), 2)]

    def quality(self) -> Progress[str]:
        analysis, data = self.analysis, self.analysis.data
        held_out = yield from _finish(evaluations.held_out(analysis), _ASSESSING)
        found, pictures = ev.quality(held_out, data.target), []
        if data.classes:
            pictures.append(plot.confusion(found))
        elif not analysis.maps.is_anonymous:
            pictures.append(plot.predictions(held_out, data.target))
        if len(found.periods):
            pictures.append(plot.by_period(found))
        self.draw(*pictures, plot.calibration(found))
        self.caveats += held_out.notes
        if not analysis.maps.is_anonymous:
            self.rows = most_uncertain_rows(analysis, held_out)
        return found.sentence

    def segments(self) -> Progress[str]:
        yield from _finish(reasons.segment_pass(self.analysis), _ASSESSING)
        found = reasons.segments(self.analysis)
        self.slide = f'<div class="slide">{slide(self.analysis)}</div>'
        self.table = segment_table(self.analysis, found)
        return f"{found.sentence} {found.blind_spot.sentence if found.blind_spot else ''}".strip()

    def doubt(self) -> Progress[str]:
        yield "Drawing the maps", 0.0
        analysis, excess = self.analysis, None
        if job := evaluations.against_the_stack(analysis):
            with suppress(InputError):  # too few rows to hold any out
                found = yield from _finish(job, "Checking the noise against the stack")
                excess = evaluations.own_doing(analysis, found)
        self.drawings.insert(0, drawings(main_board(analysis, excess=excess, headline="")))
        headline = captions.headline(analysis, advise=False, excess=excess)
        return f"{headline} {whereabouts(analysis)}"

    def abstention(self) -> Progress[str]:
        analysis = self.analysis
        held_out = yield from _finish(evaluations.held_out(analysis), _ASSESSING)
        found = decisions.abstention(analysis, held_out)
        if found.cost_per_case:
            chart = plot.costs(found)
        else:
            curves = {captions.model_name(analysis): ev.rejection_curves(held_out)}
            at, target = found.handed_over.mean, analysis.data.target
            chart = plot.rejection(curves, at, shade=found.kind, unit=target)
        self.draw(chart, decision_maps.rejected(analysis, held_out, found))
        if held_out.classes:
            self.draw(
                plot.outcomes(found), plot.class_coverage(decisions.conformal(analysis, held_out))
            )
        given = costs_given(analysis) if found.cost_per_case else ""
        return " ".join(filter(None, [found.sentence, range_of(analysis, found), given]))

    def sets(self) -> Progress[str]:
        held_out = yield from _finish(evaluations.held_out(self.analysis), _ASSESSING)
        return decisions.conformal(self.analysis, held_out).sentence

    def investment(self) -> Progress[str]:
        analysis, task, unit = self.analysis, self.analysis.data.task, self.analysis.model.unit
        found = yield from _finish(
            evaluations.diagnosis(analysis), "Learning from more and more rows"
        )
        assert found is not None
        effects = yield from _finish(
            evaluations.effects(analysis), "Removing and adding each feature"
        )
        self.draw(plot.uncertainty_by_rows(found, task, unit), plot.loss_by_rows(found))
        self.draw(plot.feature_effects(effects, unit))
        self.caveats += found.notes
        own = [note for note in effects.notes if note not in self.caveats]
        self.caveats += [f"On trying each feature: {' '.join(own)}"] * bool(own)
        scope = "That is for all rows together; the cause of one segment's errors can differ."
        parts = found.sentence, *[scope] * bool(self.table), captions.of_features(analysis, effects)
        return " ".join(parts)


@cached(keep=1)
def report(analysis: Analysis, with_rows: bool) -> Job[Draft]:
    """Without rows, it shows no single row and no value that only one row has."""
    own = analysis.detached(*GROUPS)
    return Job(partial(_drafts, own.but(probe=(), anonymous=not with_rows)))


def _drafts(analysis: Analysis) -> ev.Stream[Draft]:
    made, findings = _Report(analysis), {}
    sections = {
        "How good is the model?": made.quality(),
        "For whom does it fail?": made.segments(),
        "Where and why is it unsure?": made.doubt(),
        "When should it abstain?": made.abstention(),
        "What can it rule out?": made.sets(),
        "More rows or better features?": made.investment(),
    }
    for done, (question, section) in enumerate(sections.items()):
        try:
            while True:
                doing, fraction = next(section)
                yield (done + fraction) / len(sections), Draft(doing)
        except StopIteration as finished:
            findings[question] = finished.value
        except InputError as error:
            findings[question] = f"This cannot be answered. {error}"
    caveats = dict.fromkeys([*_caveats(analysis), *made.caveats])
    body = f"""{_PREFACE}
<h2>Findings</h2>{_definitions(findings)}{made.table}
<h2>Maps and charts</h2>{"".join(made.drawings)}{made.rows}
<h2>Method and settings</h2>{_definitions(_settings(analysis))}
<h2>Caveats</h2><ul>{"".join(f"<li>{escape(text)}</li>" for text in caveats)}</ul>"""
    title = f"How sure is the model about {analysis.data.target}? ({analysis.data.title})"
    yield 1.0, Draft("Finished", document(title, body, made.slide))


def _definitions(items: dict[str, str]) -> str:
    pairs = (f"<dt>{escape(term)}</dt><dd>{escape(text)}</dd>" for term, text in items.items())
    return f"<dl>{''.join(pairs)}</dl>"


def _method(analysis: Analysis) -> str:
    structure = analysis.data.rows.structure
    if structure.time is not None:
        return "The rows are cut into periods, each predicted by a model of the earlier ones."
    unseen = "it" if structure.groups is None else "its subject"
    return f"Cross-validation gives each row a prediction from a model that has not seen {unseen}."


def _settings(analysis: Analysis) -> dict[str, str]:
    scene = analysis.scene
    data = f"{analysis.data.title}, {counted(len(analysis.data.X), 'row')}."
    if analysis.data.world:
        data += f" A toy world, at noise {scene.data.noise:g} and balance {scene.data.balance:g}."
    if analysis.data.is_edited:
        data += " Points were painted or erased by hand."
    weighed = "equally" if scene.model.weighting == "equal" else "by likelihood"
    if analysis.model.is_stack:
        weighed += " within each family, and each family by its held-out loss"
    return {
        "Data": data,
        "Features": listed(analysis.data.X.columns, 60),
        "Model": f"{captions.model_name(analysis)}. {MODELS[analysis.model.family].about} There "
        f"are {analysis.model.estimator.n_members}, weighed {weighed}. The seed is "
        f"{scene.data.seed}.",
        "Measure": f"{captions.measure_name(analysis)}. {MEASURES[analysis.model.measure].about}",
        "Held-out figures": f"{_method(analysis)} Figures are measured on rows whose targets did "
        f"not set the rule. {FOLDS}",
        "Source": "Made with Uncertainty Explorer, after Hüllermeier's talk “Aleatoric and "
        "Epistemic Uncertainty in Machine Learning” (2021).",
    }


def _caveats(analysis: Analysis) -> list[str]:
    table, leaks = analysis.data.table, analysis.data.leaks
    return [
        *([f"{listed(leaks)} alone gives the target away."] if leaks else []),
        f"{captions.model_name(analysis)}: {MODELS[analysis.model.family].misleads}",
        "What counts as noise depends on the features and on the model. Members cannot see a "
        "mistake that they all share.",
        "The figures hold for new cases that resemble these rows.",
        *(table.anonymous_notes if analysis.maps.is_anonymous else table.notes),
        *([f"Columns set aside: {listed(table.set_aside, 20)}."] if table.set_aside else []),
    ]
