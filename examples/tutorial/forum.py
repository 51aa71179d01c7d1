"""Makes the tutorial's CSV files: two invented forums, whose members mostly follow those who share their hobby.

python examples/tutorial/forum.py FOLDER
"""

import csv
import random
import sys
from collections.abc import Iterable
from pathlib import Path

HOBBIES = ["chess", "cooking", "cycling", "gardening"]
CITIES = ["Lima", "Oslo", "Pune", "Riga"]


def write(path: Path, header: str, rows: Iterable[Iterable[object]]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(","), *rows])


def forum(folder: Path, prefix: str, ids: range, labeled: bool) -> dict[str, str]:
    """Writes a forum's two tables, and returns each member's hobby."""
    draw = random.Random(ids.start)
    hobby = {f"m{i}": draw.randrange(len(HOBBIES)) for i in ids}
    members = []
    for member, h in hobby.items():  # Each column says a little about the hobby.
        age = max(16, round(draw.gauss(50 if h % 2 else 38, 12)))
        posts = max(0, round(draw.gauss(40 if h < 2 else 25, 14)))
        city = CITIES[h] if draw.random() < 0.2 else draw.choice(CITIES)
        members.append([member, age if draw.random() > 0.03 else "", posts, city] + [HOBBIES[h]] * labeled)
    write(folder / f"{prefix}members.csv", "id,age,posts,city" + ",hobby" * labeled, members)

    popular = list(hobby)[: len(ids) // 4]
    follows: list[tuple[str, str]] = []
    for member, h in hobby.items():
        others = [other for other in popular if other != member]
        chosen = draw.choices(others, [15 if hobby[other] == h else 1 for other in others], k=draw.randint(2, 7))
        follows += [(member, other) for other in dict.fromkeys(chosen) if (other, member) not in follows]
    write(folder / f"{prefix}follows.csv", "follower,followed", follows)
    return {member: HOBBIES[h] for member, h in hobby.items()}


def main(folder: Path) -> dict[str, str]:
    """Writes all four files, and returns the hobbies that the second forum's table leaves out."""
    forum(folder, "", range(1000, 2000), labeled=True)
    return forum(folder, "new_", range(5000, 5300), labeled=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
