"""The app with its evaluations cut short, so that random walks spend their time on its state.

``python -m tests.app.quick`` serves it.
"""

import sys
from functools import partial
from itertools import islice

from app.cli import main
from app.state import background
from uqcore import evaluation as ev

_STREAMING = ("out_of_fold", "repeated_splits", "simulate_labelling", "diagnose", "feature_effects")


def shorten_evaluations(set_attribute, results, names=_STREAMING):
    def first(stream):
        for count, (fraction, result) in enumerate(islice(stream, results), 1):
            yield (1.0 if count == results else fraction), result

    def shortened(start):
        return lambda *args, **more: first(start(*args, **more))

    for call in (getattr(ev, name) for name in names):
        set_attribute(call, "stream", shortened(call.stream))
    set_attribute(background, "_AFTER_A_STROKE", 0.3)
    set_attribute(ev, "scorecard", partial(ev.scorecard, few=20, many=60))
    set_attribute(ev, "best_in_family", partial(ev.best_in_family, rows=200))


if __name__ == "__main__":
    shorten_evaluations(setattr, results=2)
    sys.exit(main())
