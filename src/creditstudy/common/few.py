"""Groups of so few applicants that their outcomes would be a person's.

Hiding such a group's figures is not enough, since the total less all other groups gives them back.
So it is counted together with a larger group.
"""

import numpy as np

from creditstudy.common.arrays import Array

FEW = 10  # Applicants, wherever the study's `rare_rows` does not apply.


def are_few(people: Array, rare: int = FEW) -> Array:
    """Which groups have some applicants, but fewer than `rare`."""
    return (people > 0) & (np.round(people, 6) < rare)


def with_neighbours(people: Array, rare: int = FEW) -> Array:
    """Number groups that have an order, so that each of a few shares a neighbour's number.

    For 3, 50, 0, 40 and 2 applicants that is 0, 0, 1, 2, 2.
    """
    number = np.arange(len(people))
    while len(sizes := np.bincount(number, people)) > 1 and (few := are_few(sizes, rare)).any():
        smallest = int(np.where(few, sizes, np.inf).argmin())
        number[number >= max(smallest, 1)] -= 1
    return number


def with_the_largest(people: Array, rare: int = FEW) -> Array:
    """Number any groups, so that those of a few share the largest one's number.

    If they are many together, each keeps its own: their total is then no one person's.
    """
    number, few = np.arange(len(people)), are_few(people, rare)
    if are_few(people[few].sum(), rare):
        number[few] = people.argmax()
    return number
