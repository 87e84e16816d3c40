"""A test that takes `case` runs once for each of 200 seeds, or `@pytest.mark.cases(count)`."""

import zlib

import pytest

import places
import pten
from cases import Case

CASES = 200


def pytest_addoption(parser):
    parser.addoption("--seed", type=int, default=0, help="draw another set of cases")
    parser.addoption("--cases", type=int, help="run at most this many cases of each test")
    parser.addoption("--place", choices=["cpu", "gpu"], default="cpu", help="where pten runs")


def pytest_configure(config):
    config.addinivalue_line("markers", "cases(count): how many cases to generate")
    if config.getoption("place") == "gpu":
        if not pten.gpu_count():
            raise pytest.UsageError("--place gpu: there is no GPU, so nothing was compared")
        places.run_operators_on("gpu:0")


def pytest_generate_tests(metafunc):
    if "case" in metafunc.fixturenames:
        marker = metafunc.definition.get_closest_marker("cases")
        seeds = range(marker.args[0] if marker else CASES)
        metafunc.parametrize("case", seeds[: metafunc.config.getoption("cases")], indirect=True)


@pytest.fixture
def case(request):
    name = f"{request.module.__name__} {request.node.name} {request.config.getoption('seed')}"
    drawn = Case(zlib.crc32(name.encode()))
    pten.set_num_threads(drawn.choice([1, 2, 3]))
    yield drawn
    pten.set_num_threads(0)
