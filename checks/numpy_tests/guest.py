"""Runs in the sandbox: collects one module of numpy's tests, and runs them one at a time.

pytest's own collection needs a file system. Its marks, fixtures and assertions do not, so they
are the real ones, imported from the files that the host sends.
"""

import builtins
import contextlib
import importlib.util
import inspect
import io
import itertools
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy

# Helpers in C that only the tests use, and what WASI or our interpreter lacks.
LACKING = [
    *(f"numpy._core._{it}_tests" for it in ("multiarray", "operand_flag", "rational", "umath")),
    *("numpy._core._reduction_loop_tests", "numpy._core._struct_ufunc_tests", "ctypes", "mmap"),
]
NO_FILES = (FileNotFoundError, PermissionError)

FILES: dict[str, str] = {}
pytest: Any


class Test(NamedTuple):
    name: str
    owner: Any
    """Its class, if it has one."""
    function: Callable[..., object]
    marks: list[Any]
    arguments: dict[str, object]
    fixtures: dict[str, Any]


TESTS: list[Test] = []


class Importer:
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        stem = name.replace(".", "/")
        for file in (f"{stem}/__init__.py", f"{stem}.py"):
            if file in FILES:
                return ModuleSpec(name, self, origin=file, is_package="__init__" in file)  # type: ignore[arg-type]
        return None

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        file = module.__file__ = module.__spec__.origin
        exec(compile(FILES[file], file, "exec", dont_inherit=True), vars(module))


class Lacking:
    """Can be imported and named in a list of parameters. A test that uses it is skipped."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name in ("pytestmark", "_pytestfixturefunction"):
            raise AttributeError(name)
        if TESTS:
            return self()
        return numpy.dtype(object) if name == "dtype" else Lacking(f"{self.__name__}.{name}")

    def __call__(self, *_: object, **__: object) -> Any:
        return pytest.skip(f"needs {self.__name__}") if TESTS else self


def open_file(path: Any, *arguments: Any, **keywords: Any) -> Any:
    text = FILES.get(os.path.normpath(path).lstrip("/")) if isinstance(path, str) else None
    return io.open(path, *arguments, **keywords) if text is None else io.StringIO(text)  # noqa: UP020


def collect(files: dict[str, str], name: str) -> list[str]:
    global pytest
    FILES.update(files)
    sys.meta_path.insert(0, Importer())
    vars(builtins)["open"] = open_file
    pytest = sys.modules["pytest"] = import_pytest()
    for lacking in LACKING:
        stand_in: Any = Lacking(lacking)
        sys.modules[lacking] = stand_in
        if parent := lacking.rpartition(".")[0]:
            setattr(sys.modules[parent], lacking.rpartition(".")[2], stand_in)
    # This module was imported while there was no pytest. The mark is for other systems.
    vars(numpy.testing._private.utils)["longdouble_fpe_mark"] = pytest.mark.xfail(False, reason="")
    TESTS.extend(list(tests_of(importlib.import_module(name))))
    return [test.name for test in TESTS]


def import_pytest() -> Any:
    # It colours its reports with pygments, and none is written here.
    parts = ".formatters.terminal", ".lexer", ".lexers.diff", ".lexers.python", ".util"
    for part in ("", *parts):
        sys.modules[f"pygments{part}"] = Lacking("pygments")  # type: ignore[assignment]
    return importlib.import_module("pytest")


def marks_of(*holders: object) -> list[Any]:
    unpack = sys.modules["_pytest.mark.structures"].get_unpacked_marks
    return [mark for holder in holders if holder is not None for mark in unpack(holder)]


def fixtures_of(holder: object) -> dict[str, Any]:
    kind = sys.modules["_pytest.fixtures"].FixtureFunctionDefinition
    members = ((name, inspect.getattr_static(holder, name, None)) for name in dir(holder))
    return {name: it for name, it in members if type(it) is kind}


def tests_of(module: ModuleType) -> Iterator[Test]:
    shared = fixtures_of(module)
    for name, member in list(vars(module).items()):
        if name.startswith("test") and inspect.isfunction(member):
            yield from cases(Test(name, None, member, marks_of(member, module), {}, shared))
        elif name.startswith("Test") and inspect.isclass(member):
            fixtures = shared | fixtures_of(member)
            for method in dir(member):
                if method.startswith("test") and callable(function := getattr(member, method)):
                    marks = marks_of(function, member, module)
                    yield from cases(
                        Test(f"{name}::{method}", member, function, marks, {}, fixtures)
                    )


def cases(test: Test) -> Iterator[Test]:
    """One for each combination of parameters."""
    tables = [
        table(*mark.args[:2], **mark.kwargs) for mark in test.marks if mark.name == "parametrize"
    ]
    given = {name for rows in tables for row, _ in rows[:1] for name in row}
    wanted = inspect.signature(test.function).parameters
    for name, fixture in test.fixtures.items():
        marker = fixture._fixture_function_marker
        if marker.params and name not in given and (marker.autouse or name in wanted):
            tables.append(table(f"{name}.param", marker.params))
    for number, rows in enumerate(itertools.product(*tables)):
        yield test._replace(
            name=f"{test.name}[{number}]" if tables else test.name,
            marks=test.marks + [mark for _, marks in rows for mark in marks],
            arguments={name: value for row, _ in rows for name, value in row.items()},
        )


def table(argnames: Any, argvalues: Any, **_: object) -> list[tuple[dict[str, object], Any]]:
    parameters = sys.modules["_pytest.mark.structures"].ParameterSet
    names, is_single = parameters._parse_parametrize_args(argnames, argvalues)
    rows = parameters._parse_parametrize_parameters(argvalues, is_single)
    return [(dict(zip(names, row.values, strict=True)), row.marks) for row in rows]


def holds(mark: Any) -> bool:
    return bool(mark.args[0] if mark.args else mark.kwargs.get("condition", True))


def run(number: int) -> tuple[str, str]:
    test = TESTS[number]
    for mark in test.marks:
        # numpy leaves its slow tests out by default too.
        if mark.name in ("skip", "slow") or (mark.name in ("skipif", "xfail") and holds(mark)):
            return "skipped", f"marked {mark.name}: {mark.kwargs.get('reason', '')}"
    try:
        with warnings.catch_warnings(action="error"), contextlib.ExitStack() as stack:
            for text in (
                it for mark in test.marks if mark.name == "filterwarnings" for it in mark.args
            ):
                parse = sys.modules["_pytest.config"].parse_warning_filter
                warnings.filterwarnings(*parse(text, escape=False))
            call(test, stack)
    except (pytest.skip.Exception, pytest.xfail.Exception) as error:
        return "skipped", str(error)
    except NO_FILES:
        return "skipped", "needs files"
    except (Exception, pytest.fail.Exception) as error:
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if "/tests/" in frame.f_code.co_filename]
        return "failed", f"lines {lines}: {type(error).__name__}: {error}"[:300]
    return "passed", ""


def call(test: Test, stack: contextlib.ExitStack) -> None:
    instance = test.owner and test.owner()
    values = dict(test.arguments)

    def invoke(function: Callable[..., Any], asker: str) -> Any:
        values["request"] = SimpleNamespace(param=values.get(f"{asker}.param"))
        parameters = inspect.signature(function).parameters.values()
        needed = (it for it in parameters if it.default is it.empty and it.kind < it.VAR_POSITIONAL)
        return function(**{it.name: value(it.name) for it in needed})

    def value(name: str) -> Any:
        if name in values:
            return values[name]
        if name == "monkeypatch":
            return stack.enter_context(pytest.MonkeyPatch.context())
        if name not in test.fixtures:
            pytest.skip(f"needs the fixture {name}")
        function = getattr(instance, name, test.fixtures[name])._get_wrapped_function()
        if inspect.isgeneratorfunction(function):
            values[name] = stack.enter_context(invoke(contextlib.contextmanager(function), name))
        else:
            values[name] = invoke(function, name)
        return values[name]

    for start, end in ("setup_class", "teardown_class"), ("setup_method", "teardown_method"):
        getattr(instance, start, tuple)()
        stack.callback(getattr(instance, end, tuple))
    for name, fixture in test.fixtures.items():
        if fixture._fixture_function_marker.autouse:
            value(name)
    invoke(
        getattr(instance, test.name.split("::")[1].split("[")[0]) if instance else test.function, ""
    )


assert numpy.__version__ == "2.6.0", "differences.tsv is for another version"
