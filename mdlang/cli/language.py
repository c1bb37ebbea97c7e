"""Commands that turn one form of a network into another."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

import mdlang
from mdlang import limits
from mdlang.cli.common import AsJson, Force, NetworkFile, OptionalTaskFile, print_json
from mdlang.errors import InputError, Place
from mdlang.files import read_text, require_new, write_whole
from mdlang.network import Code, CodeName

app = typer.Typer()
_FORM_OF_ENDING = {
    ".py": "python",
    ".tex": "latex",
    ".ll": "llvm",
    ".mdl": "mdl",
    ".att": "att",
    ".dot": "dot",
}
OutFile = Annotated[
    Path | None, typer.Option("--out", "-o", metavar="FILE", help="Write here, not to stdout.")
]
WOULD_CHANGE = 1


def deliver(text: str, out: Path | None) -> None:
    if out is None:
        print(text, end="")
    else:
        write_whole(out, text)


@app.command()
def fmt(
    files: Annotated[list[Path], typer.Argument(metavar="NET.mdl...", help="Networks.")],
    check: Annotated[
        bool, typer.Option("--check", help="Change nothing; exit with 1 if a file would change.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Tidy network files in place, keeping comments and order."""
    from mdlang.language import formatted

    texts = {path: read_text(path, limits.NETWORK_BYTES) for path in files}
    tidy = {path: formatted(text, str(path)) for path, text in texts.items()}
    changed = [path for path in texts if tidy[path] != texts[path]]
    for path in changed:
        if not check:
            if not path.is_file():
                raise InputError("only a regular file can be rewritten", Place(str(path)))
            write_whole(path, tidy[path])
        if not as_json:
            print(f"{'would reformat' if check else 'reformatted'} {path}")
    if as_json:
        print_json({"changed": changed})
    if check and changed:
        raise typer.Exit(WOULD_CHANGE)


@app.command()
def expand(network_file: NetworkFile, out: OutFile = None, force: Force = False) -> None:
    """Write a network's classes, families and machines out as plain units."""
    from mdlang.parts import expanded

    require_new(out, force)
    deliver(str(expanded(mdlang.load(network_file))), out)


@app.command()
def encode(
    network_file: NetworkFile,
    task_file: OptionalTaskFile = None,
    code_name: Annotated[
        CodeName | None, typer.Option("--code", help="In place of the code that the files name.")
    ] = None,
    by_field: Annotated[bool, typer.Option("--fields", help="Explain each field.")] = False,
    out: OutFile = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write a network as the bits that measure its length."""
    from mdlang import codes
    from mdlang.language.bit_file import to_bit_file

    require_new(out, force)
    network = mdlang.load(network_file)
    code = network.code or Code()
    if task_file:
        from mdlang.config.reader import load_task

        code = load_task(task_file).network_settings.over(code)
    code = replace(code, name=code_name or code.name)
    if out or not as_json:
        deliver(to_bit_file(network, code, by_field), out)
    if as_json:
        bits = codes.encode(network, code)
        result = {"model_bits": len(bits), "bits": bits, "code": codes.code_line(code)}
        result["parts"] = codes.itemised(network, code)
        if by_field:
            result["fields"] = [field._asdict() for field in codes.fields(network, code)]
        print_json(result)


@app.command()
def decode(
    file: Annotated[Path, typer.Argument(metavar="NET.bits", help="What `encode` wrote.")],
    out: OutFile = None,
    force: Force = False,
) -> None:
    """Turn a stored bit string back into a network."""
    from mdlang.language.bit_file import load_bit_file

    require_new(out, force)
    deliver(str(load_bit_file(file)), out)


@app.command("import")
def import_json(
    file: Annotated[Path, typer.Argument(metavar="NET.json", help="A case, or a list of cases.")],
    name: Annotated[str | None, typer.Option(help="The case to take from a list.")] = None,
    out: OutFile = None,
    force: Force = False,
) -> None:
    """Turn a network in JSON into a .mdl file."""
    from mdlang.language.json_case import load_json

    require_new(out, force)
    deliver(str(load_json(file, name)), out)


@app.command()
def export(
    network_file: NetworkFile,
    to: Annotated[
        Literal["json", "python", "latex", "llvm", "mdl", "att", "dot"] | None,
        typer.Option(case_sensitive=False, help="By default, the file's ending, or else json."),
    ] = None,
    out: OutFile = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write a network as JSON, Python, LaTeX or LLVM IR, or its automaton as AT&T text or DOT."""
    require_new(out, force)
    form = to or _FORM_OF_ENDING.get(out.suffix.lower() if out else "", "json")
    text = mdlang.export(mdlang.load(network_file), form)
    if as_json and form != "json" and out is None:
        print_json({"to": form, "text": text})
    else:
        deliver(text, out)
