"""Lists the macros, functions, enums and structs of the installed headers."""

import os
import re
import shlex
from pathlib import Path

from scenes import run

# The plugin allocates this one and programs only follow a pointer to it, so it may grow. All
# others lie in arrays, whose stride is compiled into the programs that read them.
MAY_GROW = {"GstDetectPyramidMeta"}

BODY = r"\{((?:[^{}]|\{[^{}]*\})*)\}"


def tidy(text):
    return " ".join(text.replace("*", " * ").split())


def split_name(declaration):
    """Returns the type and the name in `const gint *name[2]`."""
    before, name, after = re.fullmatch(r"(.*?)(\w*)((?:\[.*\])?)", tidy(declaration)).groups()
    return tidy(before + after), name


def own_text(preprocessed):
    """Leaves out what comes from the headers of other projects."""
    parts = re.split(r'^# \d+ "(.*)".*\n', preprocessed, flags=re.M)
    return "".join(text for path, text in zip(parts[1::2], parts[2::2])
                   if Path(path).parent.match("gst/cudadetect"))


def macros(text):
    # One without a value is an include guard.
    for name, value in re.findall(r"^#define (\w+(?:\(.*?\))?) +(\S.*)", text, re.M):
        yield f"macro {name} {value.strip()}"


def functions(code):
    while re.search(r"\{[^{}]*\}", code):
        code = re.sub(r"\{[^{}]*\}", ";", code)
    for statement in code.split(";"):
        if found := re.fullmatch(r"(?!typedef)([\w *]+?)(\w+) ?\((.*)\)", tidy(statement)):
            result, name, parameters = found.groups()
            types = [split_name(each)[0] or tidy(each) for each in parameters.split(",")]
            yield f"function {name} {tidy(result)} ({', '.join(types)})"


def fields(body):
    for declaration in filter(str.strip, body.split(";")):
        first, *others = declaration.split(",")
        base = split_name(first)[0].partition("*")[0].partition("[")[0]
        yield from map(split_name, [first] + [f"{base} {other}" for other in others])


def definitions(keyword, code):
    for tag, body, name in re.findall(rf"\b{keyword}\s*(\w*)\s*{BODY}\s*(\w*)", code):
        yield name or tag.lstrip("_"), body


def measurements(code):
    """Yields the arguments of a printf() for each fact that only the compiler knows."""
    for name, body in definitions("struct", code):
        if name not in MAY_GROW:
            yield f'"layout {name} size %zu\\n", sizeof ({name})'
        for kind, field in fields(body):
            yield f'"struct {name} field {field} {kind}\\n"'
            yield (f'"layout {name} field {field} offset %zu size %zu\\n", '
                   f"offsetof ({name}, {field}), sizeof ((({name} *) 0)->{field})")
    for name, body in definitions("enum", code):
        for value in re.findall(r"(?:^|,)\s*(\w+)", body):
            yield f'"enum {name} {value} %lld\\n", (long long) {value}'


def facts(path, name):
    """Lists the header at `path`, which programs include as `name`."""
    compiler = [*shlex.split(os.environ["RELEASE_CC"]), "-I" + path.removesuffix(name),
                *shlex.split(run("pkg-config", "--cflags", "gstreamer-video-1.0"))]
    program = Path("header.c")

    program.write_text(f"#include <{name}>\n")
    text = own_text(run(*compiler, "-E", "-dD", program))
    code = re.sub(r'^#.*|"(?:\\.|[^"\\])*"', "", text, flags=re.M)
    calls = "".join(f"printf ({arguments});\n" for arguments in measurements(code))
    program.write_text(f"#include <{name}>\n#include <stdio.h>\nint main (void) {{\n{calls}}}\n")
    run(*compiler, "-O1", program, "-o", "header")
    return {f"{name} {fact}"
            for fact in [*macros(text), *functions(code), *run("./header").splitlines()]}
