"""The errors whose messages are written for the user."""


class InputError(Exception):
    """Bad input or usage. The message is written for the user, and a command that meets one exits 2."""


class StorageError(Exception):
    """The data folder cannot be used, as when the disk is full. The message is written for the user."""
