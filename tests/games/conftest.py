from functools import partial

import pytest

from tests.games.scripted import Script


@pytest.fixture(params=["native", "interpreter"])
def start(request):
    """Starts a game with scripted dice, once on each engine."""
    return partial(Script, engine=request.param)
