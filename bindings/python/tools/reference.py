"""Writes docs/reference.md from the op table, the public headers and the Python signatures.

With --check it writes nothing, and fails if the page is not current.
"""

import argparse
import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from generate import untyped_signature
from op_table import CLASSES, read_ops

ROOT = Path(__file__).resolve().parents[3]
OP_TABLE = ROOT / "kernels/include/weft/op_table.h"
HEADERS = ROOT / "runtime/include/weft"
MPI_HEADERS = ROOT / "bindings/mpi/include/weft"
PACKAGE = ROOT / "bindings/python/weft"
PAGE = ROOT / "docs/reference.md"

SECTIONS = {
    "elementwise": "Element-wise operations",
    "create": "Creation",
    "shape": "Shapes",
    "index": "Indexing",
    "layout": "Layouts",
    "reduce": "Reductions and scans",
    "sort": "Sorting and sets",
    "blas": "Matrix products and BLAS",
    "linalg": "Linear algebra",
    "fft": "Fourier transforms",
    "signal": "Signals",
    "image": "Images",
    "vision": "Computer vision",
    "statistics": "Statistics",
    "sparse": "Sparse matrices",
    "random": "Random numbers",
    "io": "Files and text",
    "archive": "Archives",
    "image_io": "Image files",
    "array": "Handles and evaluation",
    "types": "Status codes, types and device descriptions",
    "device": "Devices",
    "hardware": "Hardware and drivers",
    "native": "Outside memory",
    "dlpack": "DLPack",
    "event": "Events and copies",
    "kernel": "Your own kernels",
    "texture": "Textures for your own kernels",
    "opengl": "Sharing with OpenGL",
    "opencl": "OpenCL handles",
    "cuda": "CUDA handles",
    "profile": "Plans and profiles",
    "waits": "Long calls",
    "error": "Errors and the log",
    "settings": "Settings",
    "mpi": "MPI",
}

# The C functions that Python has under another name, or as syntax.
SPELLINGS = {
    "slice": "x[key]",
    "assign": "x[key] = value",
    "random_uniform": "Random.uniform",
    "random_normal": "Random.normal",
    "random_integers": "Random.integers",
    "random_integers_inclusive": "Random.integers",
    "random_permutation": "Random.permutation",
    "random_choice": "Random.choice",
    "lfilter_from": "lfilter",
    "histogram_along": "histogram",
    "image_moments": "moments",
    "histogram_between": "histogram",
    "convolve_image": "image.convolve",
    "correlate_image": "image.correlate",
    "resize_image": "resize",
    "rotate_image": "rotate",
    "sparse_from_csr": "from_csr",
    "sparse_from_coo": "from_coo",
    "sparse_from_dense": "from_dense",
    "sparse_transpose": "matrix.T",
    "sparse_shape": "matrix.shape",
    "sparse_values": "matrix.data",
    "sparse_rows": "matrix.row",
    "sparse_columns": "matrix.indices",
    "sparse_offsets": "matrix.indptr",
    "sparse_to_dense": "matrix.todense()",
    "sparse_matmul": "matrix @ x",
    "load_npy": "load",
    "save_npy": "save",
    "read_npy": "load",
    "write_npy": "save",
    "load_image": "imread",
    "read_image": "imread",
    "save_image": "imwrite",
    "write_image": "imwrite",
    "archive_open": "load",
    "archive_read": "archive[name]",
    "archive_metadata_key": "archive.metadata",
    "save_npz": "savez",
    "from_host": "asarray",
    "to_host": "numpy.asarray(x)",
    "to_device": "x.to_device(device)",
    "item_real": "x.item()",
    "device_get": "Device(backend, index)",
    "device_open": "Device(backend, index, new_queue=True)",
    "device_stats": "stats",
    "set_thread_device": "using",
    "profile_start": "profile",
    "profile_report": "str(profile)",
    "profile_trace": "profile.save_trace(file)",
    "pin_view": "interop.pin",
    "find_devices": "interop.find_devices",
    "best_device": "interop.best_device",
    "device_property": "interop.properties",
    "device_split": "interop.split",
    "device_native": "interop.handles",
    "device_adopt": "interop.adopt",
    "driver_function": "interop.driver_function",
    "event_record": "interop.Event.record",
    "event_mark": "interop.Event.record(timed=False)",
    "event_create": "interop.Event",
    "device_wait": "interop.Event.hold",
    "pinned_alloc": "interop.pinned",
    "from_host_async": "interop.upload",
    "to_host_async": "interop.download",
    "texture_create": "interop.Texture",
    "texture_write": "interop.Texture.write",
    "texture_read": "interop.Texture.read",
    "gl_open_device": "opengl.open_device",
    "gl_register_buffer": "opengl.Buffer",
    "gl_register_texture": "opengl.Texture",
    "gl_is_direct": "opengl.Buffer.is_direct",
    "gl_write_buffer": "opengl.Buffer.write",
    "gl_read_buffer": "opengl.Buffer.read",
    "gl_write_texture": "opengl.Texture.write",
    "gl_read_texture": "opengl.Texture.read",
    "kernel_build": "interop.Kernel",
    "kernel_sibling": "interop.Kernel.sibling",
    "kernel_save": "interop.Kernel.save",
    "kernel_load": "interop.Kernel.load",
    "kernel_describe": "interop.Kernel.limits",
    "kernel_build_async": "interop.Kernel.in_background",
    "kernel_launch": "interop.Kernel.__call__",
    "kernel_launch_range": "interop.Kernel.over",
}


def class_signatures(node: ast.ClassDef) -> Iterator[tuple[str, str]]:
    """Those of its constructor and its methods, by their names. A property has none."""
    for method in node.body:
        if isinstance(method, ast.FunctionDef) and "property" not in map(ast.unparse, method.decorator_list):
            signature = re.sub(r"(?<=\()(self|cls)(, )?|\*, _\w+=None", "", untyped_signature(method))
            if method.name == "__init__":
                yield node.name, node.name + signature.removeprefix("__init__")
            else:
                yield f"{node.name}.{method.name}", f"{node.name}.{signature}"


def interop_signatures() -> Iterator[tuple[str, str]]:
    """Those of weft.interop and weft.opengl, by their names within weft."""
    for file, module in (("interop.py", "interop"), ("_kernels.py", "interop"), ("opengl.py", "opengl")):
        for node in ast.parse((PACKAGE / file).read_text()).body:
            if isinstance(node, ast.FunctionDef):
                yield f"{module}.{node.name}", f"{module}.{untyped_signature(node)}"
            elif isinstance(node, ast.ClassDef):
                yield from ((f"{module}.{name}", f"{module}.{text}") for name, text in class_signatures(node))


def python_signatures() -> dict[str, str]:
    signatures = {}
    for path in [PACKAGE / "_core.pyi", *sorted(PACKAGE.glob("*.py"))]:
        for node in ast.parse(path.read_text()).body:
            if isinstance(node, ast.FunctionDef) and path.name != "_methods.py":
                prefix = "" if path.name.startswith("_") else f"{path.stem}."
                signatures[node.name] = prefix + untyped_signature(node)
            elif isinstance(node, ast.ClassDef):
                signatures.update(class_signatures(node))
    exported = re.findall(r" as (\w+)$", (PACKAGE / "__init__.py").read_text(), re.MULTILINE)
    exported += re.findall(r"^def (\w+)", (PACKAGE / "_core.pyi").read_text(), re.MULTILINE)
    for extension in ("fft.py", "image.py", "linalg.py", "signal.py", "sparse.py", "vision.py"):
        exported += re.findall(r"^def ([a-z]\w+)", (PACKAGE / extension).read_text(), re.MULTILINE)
    public = {name: signature for name, signature in signatures.items() if name.split(".")[0] in exported}
    return public | dict(interop_signatures())


def split_comment(text: str) -> tuple[str, str]:
    """The leading comment as Markdown, and what follows it."""
    comment, rest = text[2:].split("*/", 1) if text.startswith("/*") else ("", text)
    prose = re.sub(r"^ \* ?", "", comment, flags=re.MULTILINE).strip()
    # Names from C are set as code, and the characters that Markdown would act on are escaped outside code.
    prose = re.sub(r"`[^`]*`|(\b(?:weft|WEFT)_\w+(?:\([\w, ]*\))?|<weft/\w+\.h>)|([*<])", _markdown_token, prose)
    return prose, rest.strip()


def _markdown_token(match: re.Match[str]) -> str:
    if match[1]:
        return f"`{match[1]}`"
    return f"\\{match[2]}" if match[2] else match[0]


def op_table() -> Iterator[str]:
    yield "| C | Python | Result | Types | Rule |\n|---|---|---|---|---|"
    for op in read_ops(OP_TABLE):
        summary = re.sub(r"([|*<])", r"\\\1", op.summary)
        types = "all" if len(op.classes) == len(CLASSES) else ", ".join(op.classes)
        call = f"weft_{op.name}({', '.join(op.operands)})"
        yield f"| `{call}` | `{op.standard_name}` | {summary} | {types} | {op.rule} |"
    yield "\nOperands promote to one type. The rule then gives the type that is computed in, which must be among the"
    yield "row's types, and the type of the result.\n\n| Rule | Meaning |\n|---|---|"
    for rule, meaning in re.findall(r"WEFT_RULE_(\w+) = \d+,? +/\* (.*) \*/", OP_TABLE.read_text()):
        yield f"| {rule} | {meaning} |"
    yield ""


def section(header: str, signatures: dict[str, str]) -> Iterator[str]:
    folder = MPI_HEADERS if header == "mpi" else HEADERS
    introduction, body = split_comment((folder / f"{header}.h").read_text())
    yield f"## {SECTIONS[header]}\n\n`<weft/{header}.h>`. {introduction}\n"
    if header == "elementwise":
        yield from op_table()
    # A blank line before an indented one lies within a declaration.
    for paragraph in re.split(r"\n\n(?! )", body):
        prose, code = split_comment(paragraph)
        is_constant = re.fullmatch(r"(#define \w+ .+\n?)+|#define WEFT_\w+_TABLE\(X\)(?s:.*)", code)
        if not code.startswith(("WEFT_API", "typedef", "enum")) and not is_constant:
            # Macros have a C and a C++ form, so only their description is shown.
            yield from [f"{prose}\n"] if prose and "WEFT_OP_TABLE" not in code else []
            continue
        declarations = code.replace("WEFT_API ", "").replace("\n" + " " * len("WEFT_API "), "\n")
        yield f"```c\n{declarations}\n```\n"
        names = re.findall(r"^WEFT_API [^(]*\bweft_(\w+)\(", code, re.MULTILINE)
        spellings = [SPELLINGS.get(name, name) for name in names if name in SPELLINGS or name in signatures]
        python = ", ".join(f"`{signatures.get(spelling, spelling)}`" for spelling in spellings)
        yield from (f"{text}\n" for text in (prose, python and f"Python: {python}") if text)


def page() -> str:
    rules, _ = split_comment((HEADERS / "weft.h").read_text())
    titles = ["Conventions", *SECTIONS.values()]
    links = " · ".join(f"[{title}](#{title.lower().replace(',', '').replace(' ', '-')})" for title in titles)
    lines = [
        "# Reference of operations\n",
        "Generated from the op table and the public headers by `python3 bindings/python/tools/reference.py`.",
        "[python.md](python.md) says how Python differs, and [configuration.md](configuration.md) covers settings.\n",
        f"{links}\n",
        "## Conventions\n",
        rules.split("\n\n", 1)[1] + "\n",
    ]
    signatures = python_signatures()
    return "\n".join(lines + [line for header in SECTIONS for line in section(header, signatures)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    if not parser.parse_args().check:
        PAGE.write_text(page(), encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != page():
        sys.exit("docs/reference.md is not current: run python3 bindings/python/tools/reference.py")


if __name__ == "__main__":
    main()
