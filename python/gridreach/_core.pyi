from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, overload

from gridreach._arguments import Array

# bindings/runtime.cpp

def build_info() -> tuple[str, str, list[str]]: ...
def use_simd_target(name: str, /) -> None: ...

# bindings/band.cpp

def narrowest_band(
    grid: Array,
    mask: Array | None,
    avoid: Array | None,
    points: Array | None,
    connectivity: int,
    nodata: float | None,
    threads: int,
    /,
) -> tuple[float, float, float]: ...
def find_bottleneck(
    grid: Array,
    mask: Array | None,
    avoid: Array | None,
    points: Array | None,
    connectivity: int,
    nodata: float | None,
    threads: int,
    across: int | None,
    is_low: bool,
    /,
) -> tuple[float, tuple[int, int, int]]: ...
def reachable(
    grid: Array,
    mask: Array | None,
    avoid: Array | None,
    points: Array | None,
    connectivity: int,
    nodata: float | None,
    threads: int,
    low: float,
    high: float,
    /,
) -> Array: ...
def route(
    grid: Array,
    mask: Array | None,
    avoid: Array | None,
    points: Array | None,
    connectivity: int,
    nodata: float | None,
    threads: int,
    low: float,
    high: float,
    spacing: Spacing,
    climb_weight: float | None,
    max_grade: float | None,
    is_closed: bool,
    keeps_order: bool,
    /,
) -> tuple[Array, Array, float, float, float, float]: ...

# bindings/spacing.cpp

class Spacing:
    @overload
    def __init__(self, sizes: Sequence[Sequence[float]], shear: float = 0) -> None: ...
    @overload
    def __init__(self, shape: Sequence[int], step: Sequence[int], samples: Array, /) -> None: ...
    def __bool__(self) -> bool: ...

def compute_map_cell(transform: Sequence[float], scale: float, /) -> tuple[float, float, float]: ...
def compute_ground_sizes(
    shape: Sequence[int],
    transform: Sequence[float],
    unit: float,
    radii: Sequence[float],
    unproject: Callable[[float, float], Sequence[float]] | None,
) -> tuple[Any, ...] | None: ...

# bindings/region_options.cpp

class RegionOptions:
    def __init__(
        self,
        *,
        mask: Array | None = ...,
        connectivity: int = ...,
        background: float | None = ...,
        nodata: float | None = ...,
        same: Sequence[Sequence[float]] = ...,
        tolerance: float = ...,
        wrap: Sequence[int] = ...,
        threads: int = ...,
        by_value: bool = ...,
        value_range: tuple[float | None, float | None] | None = ...,
        batch_axes: Sequence[int] = ...,
    ) -> None: ...

def decode_connectivity(connectivity: int, axis_count: int, /) -> int: ...
def find_spatial_axes(
    shape: Sequence[int], connectivity: int, spacing_count: int, /
) -> tuple[int, int]: ...

# bindings/regions.cpp

def count(grid: Array, options: RegionOptions, /) -> int: ...
def label(grid: Array, options: RegionOptions, out: Array, /) -> int: ...
def label_new(grid: Array, options: RegionOptions, /) -> tuple[Array, int]: ...
def contacts(grid: Array, options: RegionOptions, /) -> tuple[Array, Array, Array, list[Array]]: ...
def index_colors(image: Array, channel_axis: int, /) -> tuple[Array, Array]: ...

# bindings/measure.cpp

def get_default_properties(has_spacing: bool, has_intensity: bool, /) -> list[str]: ...
def measure(
    grid: Array,
    options: RegionOptions,
    spacing: Spacing,
    intensity: Array | None,
    properties: Sequence[str],
    /,
) -> dict[str, Array]: ...

class LandscapeOptions:
    def __init__(
        self, spacing: Spacing, level: int, metrics: list[str], edge_depth: int, /
    ) -> None: ...

def measure_landscape(
    grid: Array, options: RegionOptions, extras: LandscapeOptions, /
) -> dict[str, Array]: ...
def measure_zones(
    grid: Array,
    options: RegionOptions,
    extras: LandscapeOptions,
    zones: Array,
    zone_options: RegionOptions,
    /,
) -> tuple[Array, list[dict[str, Array]]]: ...

class ChunkMeasurer:
    def __init__(
        self,
        shape: Sequence[int],
        sample: Array,
        options: RegionOptions,
        spacing: Spacing,
        properties: Sequence[str],
        intensity_shape: Sequence[int],
        /,
    ) -> None: ...
    def measure_chunk(
        self,
        cells: Array,
        mask: Array | None,
        intensity: Array | None,
        origin: Sequence[int],
        values: Array | None,
        /,
    ) -> Array: ...
    def remove_inner_faces(
        self, rows: Array, labels: Array, origin: Sequence[int], axis: int, is_far_side: bool, /
    ) -> None: ...
    def merge_rows(self, rows: Array, groups: Array, group_count: int, /) -> Array: ...
    def finalize_rows(self, rows: Array, /) -> dict[str, Array]: ...

# bindings/sieve.cpp

class SieveOptions:
    def __init__(
        self,
        *,
        seed_mask: Array | None,
        intensity: Array | None,
        min_size: int,
        largest: int | None,
        fill: float | None,
        fill_from_neighbor: bool,
        per_class: bool,
        clear_border: bool,
        seed_points: Sequence[Sequence[int]] | None,
        where: Sequence[tuple[str, float | None, float | None]],
        spacing: Spacing,
    ) -> None: ...

class FillHolesOptions:
    def __init__(self, max_size: int | None) -> None: ...

class SieveChunk:
    def __init__(
        self,
        cells: Array,
        options: RegionOptions,
        rule: SieveOptions | FillHolesOptions,
        grid_shape: Sequence[int],
        origin: Sequence[int],
        /,
    ) -> None: ...
    def record(self, rejected: Array | None, /) -> bytes: ...
    def merge(self, records: Sequence[bytes], chunk_counts: Sequence[int], /) -> list[bytes]: ...
    def write(self, table: bytes, out: Array, /) -> None: ...

def replace_regions(
    grid: Array, options: RegionOptions, rule: SieveOptions | FillHolesOptions, out: Array, /
) -> None: ...

# bindings/stream.cpp

def label_in_slabs(grid: Array, options: RegionOptions, out: Array, layers: int, /) -> int: ...

class Stream:
    def __init__(
        self, options: RegionOptions, spacing: Spacing, properties: Sequence[str], /
    ) -> None: ...
    def push(
        self, cells: Array, mask: Array | None, intensity: Array | None, /
    ) -> dict[str, Array]: ...
    def finish(self) -> dict[str, Array]: ...

# bindings/graph.cpp

def join_pairs(nodes: int, a: Array, b: Array, /) -> tuple[Array, int]: ...
def renumber(labels: Array, table: Array, /) -> None: ...

# bindings/vision.cpp

_Place: TypeAlias = tuple[int, int, tuple[int, int, int, int], int]
_Pair: TypeAlias = tuple[tuple[str, str], tuple[str, str], float, float, int, list[_Place], float]
_Levels: TypeAlias = tuple[int, int, int]

class Repair:
    def replacements(self) -> dict[str, str]: ...

class VisionReport:
    verdict: str
    regions: int | None
    def viewers(self) -> list[tuple[str, bool, int | None, list[_Pair]]]: ...
    def palette(self) -> dict[str, str]: ...
    def suggest_repair(self) -> Repair: ...
    def describe(self, repair: Repair, /) -> str: ...
    def fixed(self, image: Array, threads: int, /) -> Array: ...
    def mark_borders(self, image: Array, viewer: str, /) -> None: ...

def simulate(image: Array, viewer: str, severity: float, threads: int, /) -> Array: ...
def check_vision(
    image: Array, viewers: list[str], threads: int, source_colors: list[_Levels], /
) -> VisionReport: ...
def check_classes(
    classes: Array,
    mask: Array | None,
    table: list[_Levels | None],
    viewers: list[str],
    threads: int,
    /,
) -> tuple[Array, VisionReport | None]: ...
def check_palette(colors: list[_Levels], use: str, viewers: list[str], /) -> VisionReport: ...
def parse_css_color(text: str, /) -> tuple[int, int, int, float] | None: ...
