"""A test that takes `case` runs once for each of 200 seeds, or `@pytest.mark.cases(count)`."""

import zlib

import pytest

import pten
from cases import Case

CASES = 200


def pytest_addoption(parser):
    parser.addoption("--seed", type=int, default=0, help="draw another set of cases")


def pytest_configure(config):
    config.addinivalue_line("markers", "cases(count): how many cases to generate")


def pytest_generate_tests(metafunc):
    if "case" in metafunc.fixturenames:
        marker = metafunc.definition.get_closest_marker("cases")
        metafunc.parametrize("case", range(marker.args[0] if marker else CASES), indirect=True)


@pytest.fixture
def case(request):
    name = f"{request.module.__name__} {request.node.name} {request.config.getoption('seed')}"
    drawn = Case(zlib.crc32(name.encode()))
    pten.set_num_threads(drawn.choice([1, 2, 3]))
    yield drawn
    pten.set_num_threads(0)
