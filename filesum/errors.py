"""The errors that reach users as a message instead of a traceback."""


class FilesumError(Exception):
    """Something the user can mend. The command stops with exit status 2."""


class RefusedError(FilesumError):
    """One file cannot be handled. The others still are."""
