from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=30, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def beside_the_checkout(name):
    folder = Path(__file__).parents[2] / "shared" / name
    if not folder.is_dir():
        pytest.skip(f"no shared/{name} beside the checkout")
    return folder


@pytest.fixture(scope="session")
def public_data():
    """The public graphs. They are never committed."""
    return beside_the_checkout("data")


@pytest.fixture(params=["ours/v1", "ours/v2", "shared/v1", "shared/v2"])
def released(request):
    """A study with its results from a released format version."""
    place, version = request.param.split("/")
    return (Path(__file__).with_name("released") if place == "ours" else beside_the_checkout("released")) / version


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "pipeline" or {"odd_study", "public_data"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
