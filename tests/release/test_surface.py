"""A program written against a release's docs works today. `surface.py` wrote each snapshot."""

from pathlib import Path

import pytest

from tests.release.surface import public_surface

pytestmark = pytest.mark.no_database


@pytest.mark.parametrize(
    "snapshot", sorted(Path(__file__).parent.glob("*.txt")), ids=lambda p: p.stem
)
def test_every_route_parameter_flag_tool_and_setting_is_there(snapshot):
    assert set(snapshot.read_text().splitlines()) - set(public_surface()) == set()
