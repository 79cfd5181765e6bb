"""The dashboard that anyone would write first. It is the baseline for the browser timings."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from scipy.stats import entropy
from sklearn.datasets import make_moons
from sklearn.ensemble import RandomForestClassifier

st.set_page_config(layout="wide")
seed = st.number_input("Seed", 0, 9999)
X, y = make_moons(300, noise=0.25, random_state=seed)
forest = RandomForestClassifier(100, random_state=seed).fit(X, y)
xs, ys = np.linspace(-2, 3, 200), np.linspace(-2, 2, 200)
cells = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
probs = np.stack([tree.predict_proba(cells) for tree in forest.estimators_])
total = entropy(probs.mean(axis=0), base=2, axis=1)
aleatoric = entropy(probs, base=2, axis=2).mean(axis=0)
maps = {"aleatoric": aleatoric, "epistemic": total - aleatoric, "total": total}
for column, (name, values) in zip(st.columns(3), maps.items(), strict=True):
    figure = go.Figure(go.Heatmap(x=xs, y=ys, z=values.reshape(200, 200)))
    figure.add_scatter(x=X[:, 0], y=X[:, 1], mode="markers", marker_color=y)
    column.plotly_chart(figure.update_layout(title=f"seed {seed}"), key=name)
