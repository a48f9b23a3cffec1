"""The errors that reach users as a message instead of a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

_MODEL = "huggingface_hub matplotlib nltk numpy safetensors tokenizers torch"


class FilesumError(Exception):
    """Something the user can mend. The command stops with exit status 2."""


class RefusedError(FilesumError):
    """One file cannot be handled. The others still are."""


@contextmanager
def explained() -> Iterator[None]:
    """Turn what the machine can do wrong into a `FilesumError`."""
    try:
        yield
    except BrokenPipeError:
        raise  # Nobody is left to read a message.
    except OSError as error:
        raise FilesumError(str(error)) from error
    except MemoryError as error:
        message = "out of memory. Lower --budget, or use --device cpu."
        raise FilesumError(message) from error
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in [
            *_MODEL.split(),
            "transformers",
        ]:
            raise
        raise FilesumError(
            f"this needs the model, and {error.name} is not installed. Install "
            'filesum[model]: run `pip install ".[model]"` in a checkout of '
            'filesum, or `pip install "filesum[model] @ git+URL"`.'
        ) from error
