"""The errors that reach users as a message instead of a traceback."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_EXTRAS = {
    "cpu": ("huggingface_hub", "ml_dtypes", "numpy", "onnxruntime", "safetensors",
            "tokenizers"),
    "model": ("matplotlib", "nltk", "torch", "transformers"),
}  # fmt: skip
# How torch, C++, threads and the loader of libraries say that memory has run out.
_NO_MEMORY = (
    "can't allocate memory", "Cannot allocate memory", "out of memory", "bad_alloc",
    "can't start new thread", "failed to map segment",
)  # fmt: skip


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
        if error.errno == errno.ENOMEM:
            raise FilesumError(_out_of_memory()) from error
        raise FilesumError(str(error)) from error
    except MemoryError as error:
        raise FilesumError(_out_of_memory()) from error
    except RecursionError as error:
        raise FilesumError("a folder or file is nested too deeply.") from error
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if not (extra := next((e for e in _EXTRAS if package in _EXTRAS[e]), None)):
            raise
        full = (
            "" if extra == "model" else " To train or use a GPU, take filesum[model]."
        )
        raise FilesumError(
            f"this needs the model, and {error.name} is not installed. Install "
            f'filesum[{extra}]: run `pip install ".[{extra}]"` in a checkout of '
            f'filesum, or `pip install "filesum[{extra}] @ git+URL"`.{full}'
        ) from error
    except Exception as error:
        is_known = isinstance(error, FilesumError)
        if is_known or not any(sign in str(error) for sign in _NO_MEMORY):
            raise
        raise FilesumError(_out_of_memory()) from error


def _out_of_memory() -> str:
    if "torch" in sys.modules or "tokenizers" in sys.modules:
        return "out of memory. Lower --budget, or use --device cpu."
    return "out of memory. Free some, or name fewer files."
