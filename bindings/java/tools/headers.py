"""The declarations of Weft's headers, as clang sees them."""

import json
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Node = dict[str, Any]


@dataclass
class Member:
    """A parameter, a field or an enumerator."""

    name: str
    type: str
    comment: str = ""


@dataclass
class Declaration:
    name: str
    header: str
    comment: str
    members: list[Member]
    result: str = "void"


@dataclass
class Api:
    functions: list[Declaration] = field(default_factory=list)
    callbacks: list[Declaration] = field(default_factory=list)
    structs: dict[str, Declaration] = field(default_factory=dict)
    enums: list[Declaration] = field(default_factory=list)
    macros: list[str] = field(default_factory=list)
    typedefs: dict[str, str] = field(default_factory=dict)
    values: dict[str, int] = field(default_factory=dict)  # of each constant, sizeof(struct) and offsetof(struct, field)

    def resolve(self, c_type: str) -> str:
        """A type without its typedefs."""
        while c_type in self.typedefs:
            c_type = self.typedefs[c_type]
        return c_type


def walk(node: Node) -> Iterator[Node]:
    yield node
    for key, value in node.items():
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, dict) and key != "includedFrom":
                yield from walk(child)


def children(node: Node, *kinds: str) -> list[Node]:
    return [child for child in node.get("inner", []) if child.get("kind") in kinds]


def comment_of(node: Node) -> str:
    pieces = [part.get("text", "") for comment in children(node, "FullComment") for part in walk(comment)]
    return " ".join("".join(pieces).split())


def members_of(node: Node) -> list[Member]:
    found = children(node, "ParmVarDecl", "FieldDecl", "EnumConstantDecl")
    return [Member(child["name"], child["type"]["qualType"], comment_of(child)) for child in found]


def callback(name: str, header: str, comment: str, c_type: str) -> Declaration:
    result, parameters = c_type.replace("(*)", "").removesuffix(")").split("(")
    members = [Member(f"argument{i}", each.strip()) for i, each in enumerate(parameters.split(","))]
    return Declaration(name, header, comment, members, result.strip())


def with_headers(nodes: list[Node]) -> Iterator[tuple[Node, str]]:
    """Clang names a file only where it differs from the last one that it named."""
    file = ""
    for node in nodes:
        for place in walk(node["loc"]):
            file = place.get("file", file)
        yield node, Path(file).stem if Path(file).parent.name == "weft" else ""
        for place in walk(node):
            file = place.get("file", file)


def note(api: Api, node: Node, header: str) -> None:
    name, kind, c_type = node.get("name", ""), node["kind"], node.get("type", {}).get("qualType", "")
    if kind == "TypedefDecl" and "(" not in c_type:
        api.typedefs[name] = c_type
    if not header:
        return
    found = Declaration(name, header, comment_of(node), members_of(node))
    if kind == "FunctionDecl" and node.get("storageClass") != "static":
        found.result = c_type.split("(")[0].strip()
        if not found.comment and api.functions and api.functions[-1].header == header:
            found.comment = api.functions[-1].comment  # One comment covers a run of declarations.
        api.functions.append(found)
    elif kind == "TypedefDecl" and "(" in c_type:
        api.callbacks.append(callback(name, header, found.comment, c_type))
    elif kind == "EnumDecl":
        api.enums.append(found)
    elif kind == "RecordDecl" and found.members:
        api.structs[name] = found
        pointers = [member for member in found.members if "(*)" in member.type]
        api.callbacks += [callback(f"{name}_{each.name}", header, each.comment, each.type) for each in pointers]


def read_api(clang: str, include_folders: list[Path], headers: Sequence[str] = ("weft.h",)) -> Api:
    includes = "".join(f"#include <weft/{header}>\n" for header in headers)

    def run(source: str, *options: str) -> str:
        command = [clang, "-x", "c", *(f"-I{folder}" for folder in include_folders), *options, "-"]
        return subprocess.run(command, input=includes + source, stdout=subprocess.PIPE, text=True, check=True).stdout

    def parse(source: str, *options: str) -> Node:
        tree: Node = json.loads(run(source, "-fsyntax-only", "-Xclang", "-ast-dump=json", *options))
        return tree

    api = Api()
    for node, header in with_headers(parse("", "-fparse-all-comments")["inner"]):
        note(api, node, header)
    api.macros = re.findall(r"^#define (WEFT_\w+) \(?(?:-?\d\w*|U?INT\d+_M..)\)?$", run("", "-E", "-dM"), re.MULTILINE)

    # The compiler works out every number, as the enumerators of one more enum.
    wanted = api.macros + [member.name for enum in api.enums for member in enum.members]
    for name, struct in api.structs.items():
        wanted += [f"sizeof({name})", *(f"offsetof({name}, {member.name})" for member in struct.members)]
    items = ", ".join(f"asked{i} = {expression}" for i, expression in enumerate(wanted))
    answers = parse(f"enum questions : long long {{ {items} }};", "-Xclang", "-ast-dump-filter=questions")
    for expression, answer in zip(wanted, children(answers, "EnumConstantDecl"), strict=True):
        api.values[expression] = int(next(part["value"] for part in walk(answer) if "value" in part))
    return api
