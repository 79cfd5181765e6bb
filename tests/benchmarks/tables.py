"""A model beside default CatBoost, on each CSV file in a folder; see docs/real-tables.md."""

from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor
from scipy.stats import gmean

import uqcore as uq
from tests import real_tables as real
from uqcore.models import DEFAULT_MODEL

_RUNS = 3


def _catboost(table):
    """The untuned model with categories declared, and the features as it needs them."""
    texts = list(table.X.select_dtypes(exclude="number"))
    X = table.X.assign(**{name: table.X[name].fillna("missing").astype(str) for name in texts})
    kind = CatBoostRegressor if table.task == "regression" else CatBoostClassifier
    return kind(cat_features=texts, verbose=False, allow_writing_files=False), X


def _timed(model, X, table):
    start = perf_counter()
    model.fit(X[table.train], table.y[table.train])
    return perf_counter() - start


def figures(name, table):
    model, (peer, peer_X) = uq.make_model(name, table.task), _catboost(table)
    runs = [(_timed(model, table.X, table), _timed(peer, peer_X, table)) for _ in range(_RUNS)]
    seconds, peer_seconds = np.median(runs, axis=0)
    loss, peer_loss = real.held_out_loss(model, table), real.held_out_loss(peer, table, peer_X)
    row = {"loss": loss, "CatBoost's": peer_loss, "fit, s": seconds, "CatBoost's, s": peer_seconds}
    row |= real.unfamiliar_aurocs(model, table)
    if table.task == "regression":
        return row | {"RMSE ratio": loss / peer_loss, "cover": real.coverage(model, table)}
    row["log loss ratio"] = loss / peer_loss
    row["aleatoric"] = model.uncertainty(table.X[table.test]).aleatoric.mean()
    for kind, teacher in real.TEACHERS.items():
        row[kind] = real.epistemic_over_removable(model, *real.taught(table, teacher))
    if len(model.classes_) > 2:
        row["new class"], row["neighbours"] = real.left_out_class_aurocs(model, table)
    return row


def summary(rows):
    def of(*columns):
        return rows.reindex(columns=list(columns)).stack().dropna()

    def span(values):
        return f"{values.min():.2f} to {values.max():.2f}"

    for ratio in ("log loss ratio", "RMSE ratio"):
        if len(values := of(ratio)):
            yield f"{ratio}: geometric mean; worst", f"{gmean(values):.2f}; {values.max():.2f}"
    if len(cover := of("cover")):
        yield "90% intervals cover", f"{cover.min():.1%} to {cover.max():.1%}"
    if len(shares := of(*real.TEACHERS)):
        above = rows["aleatoric"] > 1.1 * rows["CatBoost's"] + 0.02
        yield "aleatoric above CatBoost's loss", f"{above.sum()} in {len(of('aleatoric'))}"
        yield "epistemic over removable loss: mean; each", f"{shares.mean():.2f}; {span(shares)}"
    for way in ("far value", "new category", "blank numbers"):
        if len(values := of(way)):
            yield f"AUROC, {way}", span(values)
    if len(values := of("new class")):
        yield (
            "AUROC, new class; by neighbours",
            f"{values.mean():.2f}; {of('neighbours').mean():.2f}",
        )
    speeds = rows["CatBoost's, s"] / rows["fit, s"]
    yield "times faster to fit: geometric mean; each", f"{gmean(speeds):.1f}; {span(speeds)}"


def main(folder, name=DEFAULT_MODEL):
    tables = [real.Table.read(path) for path in sorted(Path(folder).glob("*.csv*"))]
    if not tables:
        raise SystemExit(f"{folder} holds no CSV file.")
    rows = pd.DataFrame([figures(name, table) for table in tables], [t.name for t in tables])
    print(rows.to_string(float_format="{:.3f}".format, na_rep=""))
    print(f"\n| figure | `{name}` |\n|---|---|")
    for line in summary(rows):
        print("| {} | {} |".format(*line))
