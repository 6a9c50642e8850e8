"""Random notebooks are edited and really run in random order, and compared with a clean run."""

import random

import pytest

from harness.modelled_notebook import ModelledNotebook
from harness.random_notebooks import FIRST, SEEDS, Kernel, a_cell, act, check_against_clean_run


def check(seed):
    chance, kernel = random.Random(seed), Kernel()
    sources = [FIRST, *(a_cell(chance) for _ in range(8))]
    notebook = ModelledNotebook.ran(*sources, execute=kernel, knows_cell_ids=seed % 3 > 0)
    for _ in range(3):
        for _ in range(chance.randint(1, 3)):
            act(notebook, chance)
        check_against_clean_run(notebook, kernel, seed)
        if seed % 3 > 0:
            assert set(notebook.marks) == {"."}, seed


@pytest.mark.filterwarnings("ignore:The inplace keyword")
@pytest.mark.parametrize("first_seed", range(0, SEEDS, 50))
def test_fresh_means_equal_to_a_clean_run_and_run_stale_cells_makes_all_equal(first_seed):
    for seed in range(first_seed, first_seed + 50):
        check(seed)
