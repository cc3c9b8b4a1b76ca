"""The error that a user can mend."""


class InputError(ValueError):
    """A mistake in a file or an argument. The message names the place and the mend."""
