"""List the modules of the package that an ``__init__.py`` speaks for."""

from pathlib import Path

from filesum.project.discovery import File, beside

INIT = "__init__.py"


def modules_of(file: File) -> tuple[str, ...]:
    """Return the sorted names, as in training. Other files have none."""
    if file.path.name != INIT:
        return ()
    folder = file.path.parent
    own = (path for path in beside(folder, file.config) if path.name != INIT)
    names = {path.stem for path in own if path.suffix == ".py"}
    names |= {
        init.parent.name
        for init in folder.glob(f"*/{INIT}")
        if _is_subpackage(init, file)
    }
    return (*sorted(names),)


def _is_subpackage(init: Path, parent: File) -> bool:
    return not init.parent.is_symlink() and init in beside(init.parent, parent.config)
