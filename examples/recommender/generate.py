"""Writes the tables of a small made-up shop into the folder data/ beside this file.

Each user has a taste for one of the items' genres, and mostly buys within it. No table names a genre, but the region
hints at it.
"""

import random
from pathlib import Path

USERS, ITEMS, GENRES, PURCHASES = 300, 120, 6, 10


def main() -> None:
    draw = random.Random(0)
    users, purchases = ["id,age,region"], ["user,item"]
    for user in range(USERS):
        taste = draw.randrange(GENRES)
        region = taste if draw.random() < 0.5 else draw.randrange(GENRES)
        users.append(f"u{user},{draw.randint(18, 80)},r{region}")
        weights = [50 if item % GENRES == taste else 1 for item in range(ITEMS)]
        purchases += [f"u{user},{item}" for item in sorted(set(draw.choices(range(ITEMS), weights, k=PURCHASES)))]
    folder = Path(__file__).parent / "data"
    folder.mkdir(exist_ok=True)
    for name, rows in ("users.csv", users), ("purchases.csv", purchases):
        (folder / name).write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    main()
