"""Errors whose text is written for the user, and shown without a traceback."""


class InputError(ValueError):
    """Something the user gave cannot be used. The text says what, where and how to mend it."""


class SeparationError(InputError):
    """The logit has no finite fit, because `columns` predict some outcomes perfectly."""

    def __init__(self, message: str, columns: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.columns = columns
