"""Writes the synthetic tables in this folder. No row describes a real person or place."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit


def churn(rng: np.random.Generator, rows: int = 900) -> pd.DataFrame:
    """Mixed columns, gaps, an identifier, and customers whose outcome is not known yet."""
    plan = rng.choice(["basic", "plus", "business"], rows, p=[0.6, 0.35, 0.05])
    months = rng.gamma(2, 12, rows).round()
    fee = (20 + 18 * (plan == "plus") + 70 * (plan == "business") + rng.normal(0, 6, rows)).round(2)
    calls = rng.poisson(1.8, rows)
    hours = rng.gamma(4, 5, rows).round(1)
    risk = expit(1.9 - 0.08 * months + 0.7 * calls - 0.13 * hours)
    left = np.where(rng.random(rows) < risk, "left", "stayed")
    return pd.DataFrame(
        {
            "customer_id": [f"C{number:04}" for number in range(rows)],
            "plan": plan,
            "months": months,
            "monthly fee": fee,
            "support calls": calls,
            "hours of use": np.where(rng.random(rows) < 0.04, np.nan, hours),
            "outcome": np.where(rng.random(rows) < 0.15, "", left),
        }
    )


def deliveries(rng: np.random.Generator, rows: int = 500) -> pd.DataFrame:
    """A numeric target whose noise grows with the distance and at rush hour."""
    distance, hour = rng.gamma(3, 2, rows), rng.uniform(6, 22, rows)
    rush = np.exp(-(((hour - 8) / 1.2) ** 2)) + np.exp(-(((hour - 17) / 1.5) ** 2))
    noise = (1 + 0.25 * distance + 4 * rush) * rng.normal(size=rows)
    minutes = 12 + 2.2 * distance + 12 * rush + noise
    return pd.DataFrame({"distance km": distance, "hour": hour, "minutes": minutes}).round(1)


if __name__ == "__main__":
    for table in (churn, deliveries):
        path = Path(__file__).with_name(f"{table.__name__}.csv")
        table(np.random.default_rng(0)).to_csv(path, index=False)
