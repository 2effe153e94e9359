"""Rows of results as tables for the terminal."""

import math
from statistics import geometric_mean, median


def digits(number):
    """Three significant digits, never in exponent form."""
    return f"{number:,.{max(0, 2 - math.floor(math.log10(number)))}f}" if number > 0 else "0"


def duration(seconds):
    units = (("s", 1), ("ms", 1e-3), ("µs", 1e-6))
    unit, size = next((entry for entry in units if seconds >= entry[1]), units[-1])
    return f"{digits(seconds / size)} {unit}"


def margin(row):
    """How many times over its target a row is."""
    return math.inf if row["ratio"] is None else row["ratio"] / row["target_ratio"]


def is_over_memory(row):
    most = row["max_bytes_per_cell"]
    return most is not None and row["bytes_per_cell"] > most


def is_miss(row):
    return margin(row) < 1 or is_over_memory(row)


def figures(row):
    """One row's measurements as text, by column."""
    columns = dict.fromkeys(
        ["Ratio", "Target", "Ours", "Peer", "Of bandwidth bound", "Bytes/cell"], ""
    )
    columns["Ours"] = duration(row["seconds"])
    if row["peer"]:
        columns["Ratio"] = f"{digits(row['ratio'])}x"
        columns["Target"] = f"{row['target_ratio']:.3g}x{' missed' if margin(row) < 1 else ''}"
        columns["Peer"] = f"{duration(row['peers'][row['peer']])}, {row['peer']}"
    if row["share_of_bound"] is not None:
        columns["Of bandwidth bound"] = f"{row['share_of_bound']:.0%}"
    if row["bytes_per_cell"] is not None:
        over = f", over {row['max_bytes_per_cell']:g}" if is_over_memory(row) else ""
        columns["Bytes/cell"] = f"{row['bytes_per_cell']:.2f}{over}"
    return columns


def grouped(rows):
    """Rows by work and interface, in their first order."""
    groups = {}
    for row in rows:
        groups.setdefault(f"{row['work']} ({row['interface']})", []).append(row)
    return groups


def summary(rows):
    """A line for each kind of work that has peers."""
    lines = []
    for title, group in grouped(row for row in rows if row["peer"]).items():
        ratios = [row["ratio"] for row in group]
        lines.append(
            {
                "Work": title,
                "Against": ", ".join(dict.fromkeys(row["peer"] for row in group)),
                "Worst": f"{digits(min(ratios))}x",
                "Median": f"{digits(median(ratios))}x",
                "Geometric mean": f"{digits(geometric_mean(ratios))}x",
                "Targets met": f"{sum(not is_miss(row) for row in group)} of {len(group)}",
            }
        )
    return lines


def cells_of(lines):
    """The heading and the lines as lists, without the columns that are empty throughout."""
    names = [name for name in lines[0] if any(line[name] for line in lines)]
    return [names, *([line[name] for name in names] for line in lines)]


def aligned(lines):
    table = cells_of(lines)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table)


def terminal_report(rows):
    """Every row, the furthest below its target first, then the summary."""
    lines = [
        {**figures(row), "Case": f"{row['work']} / {row['input']} / {row['interface']}"}
        for row in sorted(rows, key=lambda row: (not is_miss(row), margin(row)))
    ]
    return "\n\n".join(aligned(table) for table in (lines, summary(rows)) if table)
