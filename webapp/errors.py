"""The base of every error that is the user's to fix."""


class InputError(Exception):
    """Bad input or usage. The message is written for the user, and a command that meets one exits 2."""
