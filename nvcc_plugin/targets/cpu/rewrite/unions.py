"""Names an anonymous __shared__ union, so that it can be given space like any other variable.

    __shared__ union { int a[8]; float b[8]; };

becomes

    __shared__ union { int a[8]; float b[8]; } a_or_b; static thread_local auto& a = a_or_b.a; …
"""

import re
from collections.abc import Iterator

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarators import declared_names

_MAY_HAVE_ONE = re.compile(r"__shared__\s+(?:\w+\s+)*union\s*\{")


def name_shared_unions(preprocessed: str) -> str:
    if not _MAY_HAVE_ONE.search(preprocessed):
        return preprocessed
    code = Code(preprocessed)
    for index in code.find_all("__shared__"):
        while code.is_name(index + 1):
            index += 1
        end = code.skip(index + 1)
        if code.words[index : index + 2] == ["union", "{"] and code[end] == ";":
            members = list(_members(code, index + 1))
            name = "_or_".join(members) if len(members) > 1 else f"__union_{index}"
            code.insert_before(end, f" {name}")
            for member in members:
                reference = f"static thread_local auto& {member} = {name}.{member};"
                code.insert_after(end, f" [[maybe_unused]] {reference}")
    return code.render()


def _members(code: Code, brace: int) -> Iterator[str]:
    start = brace + 1
    for end in code.outermost(code.inside(brace)):
        if code[end] != ";":
            continue
        if code[start] in ("struct", "union") and code.partners.get(start + 1) == end - 1:
            yield from _members(code, start + 1)
        else:
            yield from (code[name] for name, _ in declared_names(code, range(start, end)))
        start = end + 1
