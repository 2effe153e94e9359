"""Checks each directory's includes and namespace against the layers in docs/architecture.md."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INCLUDE = re.compile(r'^\s*#\s*include\s*([<"])([^>"]+)', re.MULTILINE)
NAMESPACE = re.compile(r"^namespace ([\w:]+) \{", re.MULTILINE)

PUBLIC = "include/gridreach"
MAX_FILES_PER_DIRECTORY = 24

# For each layer: the layers and libraries that it may include. It may also include the public
# headers, and whatever those layers may. A file belongs to the longest entry that contains it.
DEPENDENCIES = {
    PUBLIC: set(),
    "src/core/base": set(),
    "src/core/simd": {"src/core/base", "hwy"},
    "src/core/scan": {"src/core/simd"},
    "src/core/strips": {"src/core/scan"},
    "src/regions": {"src/core/strips"},
    "src/landscape": {"src/regions"},
    "src/band": {"src/core/strips"},
    "src/vision": {"src/regions"},
    "cli/support": set(),
    "cli/app": {"cli/support", "nlohmann"},
    "cli/formats": {"cli/support", "nlohmann"},
    "cli/modules/api": {"cli/formats"},
    "cli/modules/inflate": {"isal"},
    "cli/modules/geo": {"cli/modules/api", "cli/modules/inflate", "gdal", "tiff"},
    "cli/modules/image": {"cli/modules/api", "vips"},
    "cli/modules/volume": {"cli/modules/api", "cli/modules/inflate", "nifti", "teem"},
    "cli/render": {"cli/modules/api"},
    "cli/commands": {"cli/app", "cli/render"},
    "python/bindings": {"nanobind"},
}
LIBRARIES = {
    "gdal": r"(gdal|ogr|cpl_)",
    "hwy": r"hwy/",
    "isal": r"isa-l/",
    "nanobind": r"nanobind/",
    "nifti": r"nifti",
    "nlohmann": r"nlohmann/",
    "teem": r"teem/",
    "tiff": r"tiff",
    "vips": r"(vips/|glib|gio/|libxml/)",
}


def get_layer(path):
    parents = [layer for layer in DEPENDENCIES if path.is_relative_to(ROOT / layer)]
    return max(parents, key=len, default=str(path.parent.relative_to(ROOT)))


def get_allowed_dependencies(layer):
    return {layer, PUBLIC}.union(*map(get_allowed_dependencies, DEPENDENCIES.get(layer, ())))


def get_namespace(layer):
    top, *_, name = layer.split("/")
    return {"src": f"gridreach::{name}", "cli": f"gridreach::cli::{name}"}.get(top)


def find_dependencies(path):
    """Yields each header that a file includes, except the system's, with its layer or library."""
    for _, header in INCLUDE.findall(path.read_text()):
        roots = (path.parent, ROOT / "include", ROOT / "src", ROOT / "cli")
        found = next((root / header for root in roots if (root / header).is_file()), None)
        if found:
            yield header, get_layer(found.resolve())
        for library, pattern in LIBRARIES.items():
            if not found and re.match(pattern, header):
                yield header, library


def find_violations():
    tops = ("include", "src", "cli", "python")
    paths = sorted(path for top in tops for path in (ROOT / top).rglob("*.[ch]pp"))
    for path in paths:
        name, layer = path.relative_to(ROOT), get_layer(path)
        for header, dependency in find_dependencies(path):
            if dependency not in get_allowed_dependencies(layer):
                yield f"{name}: includes {header}, but may not use {dependency}"
        if path.suffix == ".hpp" and (expected := get_namespace(layer)):
            for namespace in NAMESPACE.findall(path.read_text()):
                if namespace.startswith("gridreach") and not namespace.startswith(expected):
                    yield f"{name}: declares names in {namespace}; expected {expected}"
    directories = [path.parent for path in paths]
    for directory in sorted(set(directories)):
        if (count := directories.count(directory)) > MAX_FILES_PER_DIRECTORY:
            name = directory.relative_to(ROOT)
            yield f"{name}: has {count} files; the limit is {MAX_FILES_PER_DIRECTORY}"


if __name__ == "__main__":
    sys.exit("\n".join(find_violations()) or None)
