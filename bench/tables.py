"""Prints Markdown tables, a row at a time."""


def header(*cells: str) -> None:
    print(f"\n| {' | '.join(cells)} |\n{'|---' * len(cells)}|")


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def met(condition: bool) -> str:
    return "met" if condition else "missed"
