"""The guided lessons. Each step is a pair of scenes, and each number in its text is computed."""

from . import acting, coins, confidence, ensembles, remedies
from .step import Lesson

#: By the name that links use: the title, and the lesson.
LESSONS: dict[str, tuple[str, Lesson]] = {
    "coins": ("Two coins", coins.lesson),
    "confidence": ("Confidently wrong", confidence.lesson),
    "arithmetic": ("The arithmetic", ensembles.arithmetic),
    "rows": ("More data", remedies.more_rows),
    "features": ("A better feature", remedies.better_features),
    "model": ("The wrong model", remedies.wrong_model),
    "unsure": ("Ways to be unsure", ensembles.ways_to_be_unsure),
    "acting": ("Acting on it", acting.lesson),
}
