"""What was built, and which instruction set runs."""

from typing import TypedDict

from gridreach import _core


class BuildInfo(TypedDict):
    """The result of `build_info`."""

    version: str
    simd: str
    simd_targets: list[str]


def build_info() -> BuildInfo:
    """Describe this build.

    Returns
    -------
    dict
        ``version``; ``simd``, the instruction set in use; and ``simd_targets``, all that this
        build can run here, best first. A build without Highway's headers has only ``"none"``.

    Examples
    --------
    >>> info = gridreach.build_info()
    >>> info["simd"] in info["simd_targets"]
    True
    """
    version, simd, simd_targets = _core.build_info()
    return {"version": version, "simd": simd, "simd_targets": simd_targets}


def use_simd_target(name: str) -> None:
    """Switch the process to another instruction set, to test or time it.

    Results never depend on the choice.

    Parameters
    ----------
    name : str
        One of ``build_info()["simd_targets"]``.
    """
    if not isinstance(name, str):
        raise TypeError(f"name: must be a string, not {type(name).__name__}")
    _core.use_simd_target(name)
