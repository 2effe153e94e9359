"""The layer check reports forbidden includes, wrong namespaces and oversized directories."""

from tools import check_layers


def find_violations(root, monkeypatch, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    monkeypatch.setattr(check_layers, "ROOT", root)
    return [violation.split()[-1] for violation in check_layers.find_violations()]


def test_includes_against_the_arrows(tmp_path, monkeypatch):
    files = {
        "include/gridreach/grid.hpp": "#include <vector>\n#include <hwy/highway.h>\n",
        "src/core/scan/scan.hpp": '#include "gridreach/grid.hpp"\n#include "regions/count.hpp"\n',
        "src/regions/count.hpp": '#include "core/scan/scan.hpp"\n',
        "cli/commands/count.cpp": '#include "core/scan/scan.hpp"\n#include <gdal_priv.h>\n',
    }
    expected = ["src/core/scan", "gdal", "hwy", "src/regions"]
    assert find_violations(tmp_path, monkeypatch, files) == expected


def test_header_in_the_namespace_of_another_layer(tmp_path, monkeypatch):
    files = {
        "src/band/keys.hpp": "namespace gridreach::band {\n}\n",
        "cli/render/image.hpp": "namespace gridreach::cli::app {\n}\n",
    }
    assert find_violations(tmp_path, monkeypatch, files) == ["gridreach::cli::render"]


def test_directory_with_too_many_files(tmp_path, monkeypatch):
    limit = check_layers.MAX_FILES_PER_DIRECTORY
    files = {f"src/band/file{index}.cpp": "" for index in range(limit + 1)}
    assert find_violations(tmp_path, monkeypatch, files) == [str(limit)]
