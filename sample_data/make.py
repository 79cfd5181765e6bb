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


def renewals(rng: np.random.Generator, rows: int = 4_000, later: bool = False) -> pd.DataFrame:
    """Customers whom a model gets wrong for four different reasons.

    ``later`` ones pay 30% more, which makes more of them leave, and some have a new contract.
    """
    kinds = {"monthly": 0.45, "flexible": 0.15} if later else {"monthly": 0.6}
    contract = rng.choice([*kinds, "yearly"], rows, p=[*kinds.values(), 0.4])
    is_business = rng.random(rows) < 0.025
    months, branch = rng.integers(1, 61, rows), rng.integers(1, 61, rows)
    fee = (rng.uniform(20, 100, rows) * (1.3 if later else 1)).round(2)
    calls, hours = rng.poisson(2, rows), rng.gamma(4, 5, rows).round(1)
    risk = expit(6 * (calls - 2) - 2 * (hours - 15) + 8 * later)
    # On a dear monthly contract a rival's offer decides, and no column records it.
    risk = np.where((contract != "yearly") & (fee >= 75), 0.5, risk)
    # A yearly contract is ended only by chance events, such as moving house.
    risk = np.where(contract == "yearly", 0.03, risk)
    # The few business customers follow a rule of their own, with no noise at all.
    risk = np.where(is_business, (months > 30) == (hours > 18), risk)
    # Three branches record the wrong outcome for a quarter of their customers.
    is_mistyped = (branch >= 40) & (branch < 43) & (rng.random(rows) < 0.25)
    left = (rng.random(rows) < risk) ^ is_mistyped
    return pd.DataFrame(
        {
            "customer_id": [f"R{number + 5_000 * later:04}" for number in range(rows)],
            "contract": contract,
            "account": np.where(is_business, "business", "private"),
            "monthly fee": fee,
            "months": months,
            "support calls": calls,
            "hours of use": hours,
            "branch": branch,
            "outcome": np.where(left, "left", "stayed"),
        }
    )


def renewals_next_month(rng: np.random.Generator) -> pd.DataFrame:
    return renewals(rng, 800, later=True)


if __name__ == "__main__":
    for table in (churn, deliveries, renewals, renewals_next_month):
        path = Path(__file__).with_name(f"{table.__name__}.csv")
        table(np.random.default_rng(0)).to_csv(path, index=False)
