"""What the scripts share on the command line: choosing cases, and Markdown tables."""

import argparse


def parse(description, cases=(), **options):
    """Parse ``[CASE ...]``, all by default, and an option for each ``name=(default, help)``."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    if cases:
        parser.add_argument("cases", nargs="*", default=list(cases), help=", ".join(cases))
    for name, (default, text) in options.items():
        kind = {"nargs": "*"} if isinstance(default, list) else {"type": type(default)}
        parser.add_argument(f"--{name}", default=default, help=f"{text} ({default})", **kind)
    arguments = parser.parse_args()
    if cases and (unknown := set(arguments.cases) - set(cases)):
        parser.error(f"unknown: {', '.join(sorted(unknown))}; choose from {', '.join(cases)}")
    return arguments


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*names):
    row(*names)
    row(*["---"] * len(names))


def duration(seconds):
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{seconds / size:.3g} {unit}"


def verdict(ratio, target):
    """A speed ratio beside its target."""
    return f"{ratio:.1f}× (target {target}×: {'met' if ratio >= target else 'missed'})"
