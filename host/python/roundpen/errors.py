"""The exceptions. All can be pickled."""

from typing import ClassVar


class Error(Exception):
    """The base of Roundpen's exceptions."""


class HostError(Error):
    """The job could not be done, through no fault of a harness."""


class ModelError(HostError):
    """A model cannot be reached, or refuses the request."""


class Fault(Error):
    """What untrusted code did wrong. As a `str` it is safe to show in a terminal."""

    kind: ClassVar[str]
    """As in a report, such as `out-of-fuel`."""

    @property
    def message(self) -> str:
        """A traceback or a diagnostic, with whatever characters the code put into it."""
        return str(self.args[0])

    def __str__(self) -> str:
        shown = (c if c.isprintable() or c in "\n\t" else repr(c)[1:-1] for c in self.message)
        return "".join(shown)


class CompileError(Fault):
    """It does not compile, or lacks the function."""

    kind = "compile-error"


class HarnessException(Fault):
    """It raised, panicked or exited."""

    kind = "exception"


class BadReturn(Fault):
    """It returned something of the wrong type or size."""

    kind = "bad-return"


class OutOfFuel(Fault):
    """The call burnt all its fuel."""

    kind = "out-of-fuel"


class OutOfMemory(Fault):
    """It needed more memory than it may have."""

    kind = "out-of-memory"


class StackOverflow(Fault):
    """It recursed too deeply."""

    kind = "stack-overflow"


class Timeout(Fault):
    """The call outlasted the backstop in real time."""

    kind = "timeout"


_BY_KIND = {cls.kind: cls for cls in Fault.__subclasses__()}


def fault(kind: str, message: str) -> Fault:
    """The exception for a kind of fault."""
    return _BY_KIND[kind](message)
