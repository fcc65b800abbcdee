"""Rewrite docs/reference.md from the package's signatures and docstrings."""

import inspect
from pathlib import Path
from typing import Any

import macrame
import macrame.dask

PAGE = Path(__file__).with_suffix(".md")
INTRODUCTION = """\
# API reference

`import macrame as mc`. `help()` has the full text of each entry, with examples.
`python docs/reference.py` writes this page.
"""


def summary(thing: Any) -> str:
    return " ".join((inspect.getdoc(thing) or "").partition("\n\n")[0].split()).replace("|", r"\|")


def usage(name: str, thing: Any) -> str:
    if not callable(thing):
        return name
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(thing).parameters.values()
        if parameter.name != "self"
    ]
    return f"{name}{inspect.Signature(parameters)}"


def table(entries: dict[str, Any]) -> str:
    rows = [f"| `{usage(name, thing)}` | {summary(thing)} |" for name, thing in entries.items()]
    return "\n".join(["| Name | Meaning |", "|---|---|", *rows])


def members(owner: type) -> dict[str, Any]:
    ours = [base for base in owner.__mro__ if base.__module__.startswith("macrame")]
    names = {name for base in ours for name in vars(base) if not name.startswith("_")}
    return {name: getattr(owner, name) for name in sorted(names - {*getattr(owner, "_fields", ())})}


def class_section(name: str, owner: type) -> str:
    fields = getattr(owner, "_fields", ())
    text = [f"## {name}", summary(owner)]
    if fields:
        text.append("Fields: " + ", ".join(f"`{field}`" for field in fields) + ".")
    if members(owner):
        text.append(table(members(owner)))
    return "\n\n".join(text)


def error_table(errors: dict[str, type]) -> str:
    rows = ["| Error | Is also | Meaning |", "|---|---|---|"]
    for name, error in errors.items():
        bases = ", ".join(
            f"`{b.__name__}`" for b in error.__bases__ if b is not macrame.MacrameError
        )
        rows.append(f"| `{name}` | {bases} | {summary(error)} |")
    return "\n".join(rows)


def render() -> str:
    public = {name: getattr(macrame, name) for name in sorted(macrame.__all__)}
    functions = {name: thing for name, thing in public.items() if inspect.isfunction(thing)}
    classes = {name: thing for name, thing in public.items() if inspect.isclass(thing)}
    errors = {name: thing for name, thing in classes.items() if issubclass(thing, Exception)}
    sections = [
        INTRODUCTION.rstrip(),
        "## Functions",
        table(functions | {"dask.join": macrame.dask.join}),
    ]
    sections += [
        class_section(name, owner) for name, owner in classes.items() if name not in errors
    ]
    return "\n\n".join([*sections, "## Errors", error_table(errors)]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render())
