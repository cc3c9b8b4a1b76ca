"""The errors that a user can act on."""


class InputError(ValueError):
    """A mistake in a file or an argument. The message names the place and the mend."""


class RunError(RuntimeError):
    """A run that began well can't go on: it diverged, or lost one of its processes."""
