"""The script that anyone would write to score new rows: TRAIN.csv NEW.csv OUT.csv."""

import sys

import numpy as np
import pandas as pd
from scipy.stats import entropy
from sklearn.ensemble import RandomForestClassifier

train, new = pd.read_csv(sys.argv[1]), pd.read_csv(sys.argv[2])
forest = RandomForestClassifier(100, n_jobs=-1, random_state=0)
forest.fit(train.drop(columns="label").to_numpy(), train["label"])
X = new.to_numpy()
probs = np.stack([tree.predict_proba(X) for tree in forest.estimators_])
mean = probs.mean(axis=0)
new["prediction"] = forest.classes_[mean.argmax(axis=1)]
new["total"] = entropy(mean, base=2, axis=1)
new["aleatoric"] = entropy(probs, base=2, axis=2).mean(axis=0)
new["epistemic"] = new["total"] - new["aleatoric"]
new[[f"p({label})" for label in forest.classes_]] = mean
new.to_csv(sys.argv[3], index=False)
