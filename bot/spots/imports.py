"""Writing the name of a class into a file."""

import re

from bot.spots.chains import Edit

_IMPORT = re.compile(rb"(?m)^use ([\w\\]+);")


def named_in(content: bytes, full_name: str) -> tuple[str, list[Edit]]:
    """How the file can write the class, with the import that this needs, in alphabetical order."""
    imports = {found[1].decode(): found for found in _IMPORT.finditer(content)}
    for name in sorted(imports, key=len, reverse=True):
        if f"{full_name}\\".startswith(f"{name}\\"):
            return name.rpartition("\\")[2] + full_name[len(name) :], []
    short = full_name.rpartition("\\")[2]
    if not imports or any(name.endswith(f"\\{short}") for name in imports):
        return f"\\{full_name}", []
    later = next((found for name, found in imports.items() if name.lower() > full_name.lower()), None)
    if later:
        return short, [Edit(later.start(), later.start(), f"use {full_name};\n")]
    end = list(imports.values())[-1].end()
    return short, [Edit(end, end, f"\nuse {full_name};")]
