"""What each remedy removes: more rows, a better feature, a better model."""

from uqcore.data.features import Feature
from uqcore.scales import true_aleatoric
from uqcore.wording import pair

from ..state import evaluations
from ..state.analysis import Analysis
from ..state.scene import Scene
from .step import MUTUAL_INFORMATION, Finding, Step

_GAPS = (
    r"\underbrace{\mathrm{KL}(f^* \,\|\, h^*)}_{\text{model}} \qquad"
    r"\underbrace{\mathrm{KL}(h^* \,\|\, \hat h)}_{\text{approximation}}"
)


def _both(kind: str, *analyses: Analysis) -> list[float]:
    return [analysis.model.means[kind] for analysis in analyses]


def _fall(old: float, new: float) -> str:
    return " to ".join(pair(old, new, 2))


def _rows_remove_ignorance(few: Analysis, many: Analysis) -> Finding:
    old, new = _both("epistemic", few, many)
    noise = many.model.means["aleatoric"]
    return Finding(
        f"From {few.scene.data.rows} to {many.scene.data.rows:,} rows, epistemic uncertainty "
        f"falls from {_fall(old, new)} bits. The orange band stays: {noise:.2f} bits of "
        "noise.",
        new < old / 5 and noise > 0.35,
    )


def _noise_is_the_floor(_: Analysis, analysis: Analysis) -> Finding:
    true = true_aleatoric(
        analysis.data.truth(analysis.data.rows.X), analysis.data.task, analysis.model.measure
    ).mean()
    found = analysis.model.means["aleatoric"]
    return Finding(
        f"With {analysis.scene.data.rows:,} rows the model finds {found:.2f} bits of noise, and "
        f"the world really holds {true:.2f}. More rows measure the noise better, but do not remove "
        "it.",
        abs(found - true) < 0.05,
    )


def _rows_must_be_in_the_right_place(_: Analysis, analysis: Analysis) -> Finding:
    gap, data = analysis.maps.spot((0, 0)).epistemic, analysis.model.means["epistemic"]
    return Finding(
        f"On the data, epistemic uncertainty is down to {data:.3f} bits; in the gap it is still "
        f"{gap:.2f}. Rows only teach where they fall, so paint a few into the gap.",
        gap > 10 * data,
    )


def more_rows(seed: int) -> list[Step]:
    few, gap = Scene.of("gaussians", rows=20, seed=seed), Scene.of("gap", rows=50, seed=seed)
    many = few.but(rows=2_000)
    return [
        Step(
            "We collect a hundred times as many rows. Which map will fade where the data is?",
            ("Aleatoric", "Epistemic", "Both"),
            "Add the rows",
            few,
            many,
            _rows_remove_ignorance,
            MUTUAL_INFORMATION,
            controls=("rows",),
        ),
        Step(
            "Would still more rows remove the orange band?",
            ("Yes, in the end", "Never"),
            "Add more, and show the truth",
            many,
            many.but(rows=5_000, show="truth"),
            _noise_is_the_floor,
            r"\text{aleatoric}(x) \to H\big(p(y \mid x)\big) \quad\text{as rows} \to \infty",
        ),
        Step(
            "Two sites were surveyed. Do more rows from the same sites settle what lies between?",
            ("Yes", "No"),
            "Add the rows",
            gap,
            gap.but(rows=1_000),
            _rows_must_be_in_the_right_place,
            MUTUAL_INFORMATION,
            view=("maps", "canvas"),
        ),
    ]


def _rows_do_not_help(few: Analysis, many: Analysis) -> Finding:
    old, new = _both("aleatoric", few, many)
    return Finding(
        f"Aleatoric uncertainty was {old:.2f} bits and is now {new:.2f}. At the same temperature, "
        "some patients are ill and some are not, however many we see.",
        new > 0.7 and abs(new - old) < 0.15,
    )


def _feature_helps(one: Analysis, two: Analysis) -> Finding:
    old, new = _both("aleatoric", one, two)
    return Finding(
        f"The same patients part in the plane, and aleatoric uncertainty falls from {old:.2f} to "
        f"{new:.2f} bits. What counts as noise depends on the features.",
        new < old / 5,
    )


def _features_have_a_price(plain: Analysis, padded: Analysis) -> Finding:
    old, new = (
        evaluations.held_out(analysis).advance().assessment.epistemic.mean()
        for analysis in (plain, padded)
    )
    return Finding(
        f"For patients that the model has not seen, epistemic uncertainty rises from {old:.2f} to "
        f"{new:.2f} bits. With few rows, each extra feature is more space to know nothing about.",
        new > old,
    )


def better_features(seed: int) -> list[Step]:
    both = Scene.of("diagnosis", seed=seed)
    own = tuple(Feature("column", (name,)) for name in ("temperature", "blood test"))
    one, few = both.but(features=own[:1]), both.but(rows=20, model="linear")
    useless = tuple(Feature("noise", (f"noise {i}",)) for i in range(1, 13))
    conditioning = r"H(Y \mid X_1, X_2) \le H(Y \mid X_1)"
    return [
        Step(
            "By temperature alone, ill and healthy overlap. Will more patients separate them?",
            ("Yes", "No"),
            "Add patients",
            one,
            one.but(rows=2_000),
            _rows_do_not_help,
            conditioning,
            controls=("rows",),
        ),
        Step(
            "Instead, the same patients get a blood test. What happens to the noise?",
            ("It stays: noise is noise", "It shrinks"),
            "Add the blood test",
            one,
            both,
            _feature_helps,
            conditioning,
            controls=("features",),
        ),
        Step(
            "With only a few patients, we add a dozen useless measurements. Does that do harm?",
            ("No, they are ignored", "Yes"),
            "Add the measurements",
            few,
            few.but(features=own + useless),
            _features_have_a_price,
            MUTUAL_INFORMATION,
        ),
    ]


def _gaps(analysis: Analysis) -> tuple[float, float]:
    found = evaluations.best_in_family(analysis).advance().mean_gaps(analysis.model.fitted)
    return found.model, found.approximation


def _one_gap_closes(few: Analysis, many: Analysis) -> Finding:
    (_, old), (model, new) = _gaps(few), _gaps(many)
    return Finding(
        f"Rows close the approximation gap ({_fall(old, new)} bits) but not the model gap "
        f"({model:.2f} bits). The ensemble reports only "
        f"{many.model.means['epistemic']:.3f} bits epistemic: "
        "it cannot see that all of its members are wrong alike.",
        new < old / 5 and model > 10 * max(new, many.model.means["epistemic"]),
    )


def _both_close(straight: Analysis, bent: Analysis) -> Finding:
    old, new = _gaps(straight)[0], _gaps(bent)[0]
    before, after = _both("aleatoric", straight, bent)
    return Finding(
        f"A family that can bend takes the model gap from {_fall(old, new)} "
        "bits. Much of what "
        f"looked like noise was the model's own fault: aleatoric {before:.2f} → {after:.2f} bits.",
        new < old / 5 and after < 0.7 * before,
    )


def wrong_model(seed: int) -> list[Step]:
    few = Scene.of("moons", rows=10, seed=seed, model="linear", comparison="gaps")
    many = few.but(rows=2_000)
    return [
        Step(
            "A straight line is fitted to two moons. Which gap will more rows close?",
            ("The model gap", "The approximation gap", "Both"),
            "Add the rows",
            few,
            many,
            _one_gap_closes,
            _GAPS,
            view="gaps",
            controls=("rows",),
        ),
        Step(
            "What closes the gap that is left?",
            ("Still more rows", "A more flexible model"),
            "Switch to a Gaussian process",
            many,
            many.but(model="gp"),
            _both_close,
            _GAPS,
            view="gaps",
        ),
    ]
