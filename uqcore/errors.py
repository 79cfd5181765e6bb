"""The error and the warnings that users are meant to read."""


class InputError(ValueError):
    """The input is invalid, and the message says what to do about it."""


class SamplingWarning(UserWarning):
    """A random sample of the rows was used, because there were more than ``max_rows``.

    Raise ``max_rows``, or set it to None, to use every row. To accept the sample silently, call
    ``warnings.simplefilter("ignore", uqcore.SamplingWarning)``.
    """


class OutlierWarning(UserWarning):
    """Rows were left out of a regression, because their target looks mistyped.

    Correct those cells, or pass ``uqcore.keep_outliers(y)`` as the target to use every row.
    """
