"""Writes weft.ffi.C: every function, constant, struct and callback under its C name."""

import re

from headers import Api, Declaration
from java_text import block, identifier, javadoc

PRIMITIVES = {
    "void": "void",
    "bool": "boolean",
    "_Bool": "boolean",
    "char": "byte",
    "int": "int",
    "unsigned int": "int",
    "long": "long",
    "unsigned long": "long",
    "unsigned long long": "long",
    "float": "float",
    "double": "double",
}
BYTES = {"boolean": 1, "byte": 1, "int": 4, "float": 4, "long": 8, "double": 8, "MemorySegment": 8}


def carrier(api: Api, c_type: str) -> str:
    resolved = api.resolve(c_type)
    if "*" in resolved or resolved.startswith("struct "):
        return "MemorySegment"
    return "int" if resolved.startswith("enum ") else PRIMITIVES[resolved]


def layout(api: Api, c_type: str) -> str:
    if c_type in api.structs:
        return f"{c_type}.LAYOUT"
    java = carrier(api, c_type)
    return "ADDRESS" if java == "MemorySegment" else f"JAVA_{java.upper()}"


def descriptor(api: Api, function: Declaration) -> str:
    layouts = [layout(api, member.type) for member in function.members]
    if function.result == "void":
        return f"FunctionDescriptor.ofVoid({', '.join(layouts)})"
    return f"FunctionDescriptor.of({', '.join([layout(api, function.result), *layouts])})"


def signature(api: Api, function: Declaration) -> tuple[str, str, str]:
    """The result, the parameters, and their names as arguments."""
    parameters = [(carrier(api, member.type), identifier(member.name)) for member in function.members]
    if function.result in api.structs:
        parameters.insert(0, ("SegmentAllocator", "allocator"))
    names = ", ".join(name for _, name in parameters)
    return carrier(api, function.result), ", ".join(" ".join(each) for each in parameters), names


def function_text(api: Api, function: Declaration) -> str:
    name = function.name
    result, parameters, arguments = signature(api, function)
    return f"""private static final class {name}$ {{
    static final MethodHandle HANDLE = Library.link("{name}", {descriptor(api, function)});
}}

{javadoc(function.comment)}public static {result} {name}({parameters}) {{
    try {{
        {"" if result == "void" else f"return ({result}) "}{name}$.HANDLE.invokeExact({arguments});
    }} catch (Throwable thrown) {{
        throw Library.unchecked(thrown);
    }}
}}
"""


def callback_text(api: Api, function: Declaration) -> str:
    name = function.name
    result, parameters, _ = signature(api, function)
    return f"""{javadoc(function.comment)}@FunctionalInterface
public interface {name} {{
    {result} call({parameters});

    /** A C function that lasts as long as the arena. See {{@link Library}} for what happens if it throws. */
    static MemorySegment allocate({name} function, Arena arena) {{
        return Library.upcall({name}.class, function, {descriptor(api, function)}, arena);
    }}
}}
"""


def struct_text(api: Api, struct: Declaration) -> str:
    name, size = struct.name, api.values[f"sizeof({struct.name})"]
    layouts, accessors, end = [], [], 0
    for member in struct.members:
        offset, field = api.values[f"offsetof({name}, {member.name})"], identifier(member.name)
        if offset > end:
            layouts.append(f"MemoryLayout.paddingLayout({offset - end})")
        array = re.fullmatch(r"(.*?) ?\[(\d+)\]", member.type)
        c_type, count = (array[1], int(array[2])) if array else (member.type, 1)
        own, java = layout(api, c_type), carrier(api, c_type)
        length = count * api.values.get(f"sizeof({c_type})", BYTES[java])
        end = offset + length
        layouts.append((f"MemoryLayout.sequenceLayout({count}, {own})" if array else own) + f'.withName("{field}")')
        start = f"{javadoc(member.comment)}public static"
        if array and c_type == "char":
            accessors.append(f"{start} String {field}(MemorySegment self) {{ return self.getString({offset}); }}")
        elif array or c_type in api.structs:
            body = f"return self.asSlice({offset}, {length});"
            accessors.append(f"{start} MemorySegment {field}(MemorySegment self) {{ {body} }}")
        else:
            accessors += [
                f"{start} {java} {field}(MemorySegment self) {{ return self.get({own}, {offset}); }}",
                f"{start} void {field}(MemorySegment self, {java} value) {{ self.set({own}, {offset}, value); }}",
            ]
    if size > end:
        layouts.append(f"MemoryLayout.paddingLayout({size - end})")
    parts = [
        f"private {name}() {{}}",
        f"public static final StructLayout LAYOUT = MemoryLayout.structLayout({', '.join(layouts)})",
        f'    .withName("{name}");',
        "/** The struct that a pointer from C points to. */",
        f"public static MemorySegment at(MemorySegment pointer) {{ return Library.sized(pointer, {size}); }}",
    ]
    sized = struct.members[0].name == "size"
    parts += [
        f"/** So many of them in a row, zeroed{' apart from the size of the first' * sized}. */",
        block(
            "public static MemorySegment create(Arena arena, long count)",
            [
                "MemorySegment self = arena.allocate(LAYOUT, count);",
                *[f"if (count > 0) size(self, {size});"] * sized,
                "return self;",
            ],
        ),
        "public static MemorySegment create(Arena arena) { return create(arena, 1); }",
    ]
    return javadoc(struct.comment) + block(f"public static final class {name}", parts + accessors)


def constant_text(api: Api, name: str, comment: str) -> str:
    value = api.values[name]
    java, suffix = ("int", "") if -(2**31) <= value < 2**31 else ("long", "L")
    return f"{javadoc(comment)}public static final {java} {name} = {value}{suffix};"


def low_level_text(api: Api) -> str:
    parts = ["private C() {}"]
    parts += [constant_text(api, name, "") for name in api.macros]
    parts += [constant_text(api, member.name, member.comment) for enum in api.enums for member in enum.members]
    parts += [struct_text(api, struct) for struct in api.structs.values()]
    parts += [callback_text(api, function) for function in api.callbacks]
    parts += [function_text(api, function) for function in api.functions]
    return (
        "package weft.ffi;\n\nimport static java.lang.foreign.ValueLayout.*;\n\n"
        "import java.lang.foreign.*;\nimport java.lang.invoke.MethodHandle;\n\n"
        + javadoc("Weft's C API under its own names. It checks nothing, and C's rules of ownership hold.")
        + block("public final class C", parts)
    )
