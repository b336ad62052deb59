"""What seg raises or warns about users' files."""


class InputError(ValueError):
    """A file that cannot be used; the message names it, the line and the cause."""

    __module__ = "seg"


class DictionaryWarning(UserWarning):
    """A row of a word table was read, but perhaps not as its writer meant."""

    __module__ = "seg"
