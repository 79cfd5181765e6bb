"""The one error that users are meant to read."""


class InputError(ValueError):
    """Something is wrong with the input, and the text says what to do about it."""
