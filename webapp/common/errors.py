"""The errors whose messages are written for the user."""

import tempfile


class InputError(Exception):
    """Bad input or usage. The message is written for the user, and a command that meets one exits 2."""


class StorageError(Exception):
    """The data folder cannot be used, as when the disk is full. The message is written for the user."""


def temporary_folder_fault(error: OSError) -> str:
    """The cause and the remedy, as a clause, for an error in making or writing a temporary file."""
    folder = f" ({tempfile.tempdir})" if tempfile.tempdir else ""
    cause = "is missing" if isinstance(error, FileNotFoundError) and folder else "is full, or cannot be written to"
    return f"the temporary folder{folder} {cause}. See to that, or name another in the environment variable TMPDIR"
