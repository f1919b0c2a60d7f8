"""Makes an output appear whole or not at all, and never in place of an input."""

import errno
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from empathkit.errors import EmpathkitError
from empathkit.formats.writers.values import UnwritableError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def reporting(name: str) -> Iterator[None]:
    """Turns a failure to write into a message that names the output."""
    try:
        yield
    except UnwritableError as error:
        raise EmpathkitError(f"{name}: {error}") from error
    except BrokenPipeError:
        raise
    except OSError as error:
        if error.errno in _NO_ROOM:
            problem = "the disk is full. Free some space, or write somewhere else."
        else:
            problem = f"it cannot be written ({error.strerror or error}). Write somewhere else."
        raise EmpathkitError(f"{name}: {problem}") from error


def check(path: Path, inputs: Sequence[Path]) -> None:
    target = _behind_links(path)
    if not target.parent.is_dir():
        raise UnwritableError("its folder does not exist. Create it, or write somewhere else.")
    with suppress(FileNotFoundError):
        target.stat()  # unlike `exists`, it raises on a name that is too long
        if any(each.exists() and _overlap(target, _behind_links(each)) for each in inputs):
            raise UnwritableError("it is also an input. Write somewhere else.")
        if not os.access(target, os.W_OK):
            raise UnwritableError("it is read-only. Write somewhere else.")
    # Only trying tells: permission bits say nothing of quotas and network drives.
    _private_folder(target).cleanup()


@contextmanager
def staged(path: Path, *, folder: bool) -> Iterator[Path]:
    """An empty file or folder to fill. Scratch files beside it are as private, and are removed."""
    target = _behind_links(path)
    with _private_folder(target) as private:
        draft = Path(private, "draft")
        draft.mkdir() if folder else draft.touch()
        usual_mode = stat.S_IMODE(draft.stat().st_mode)
        draft.chmod(usual_mode & ~0o077)
        yield draft
        draft.chmod(stat.S_IMODE(target.stat().st_mode) if target.exists() else usual_mode)
        if folder and target.exists():
            _swap_folders(draft, target, Path(private, "replaced"))
        else:
            draft.replace(target)


def _swap_folders(draft: Path, target: Path, aside: Path) -> None:
    try:
        target.replace(aside)
        draft.replace(target)
    finally:
        if not target.exists():
            aside.replace(target)


def _private_folder(target: Path) -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix=".empathkit-", dir=target.parent)


def _behind_links(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises on a loop


def _overlap(one: Path, other: Path) -> bool:
    return one.samefile(other) or one.is_relative_to(other) or other.is_relative_to(one)
