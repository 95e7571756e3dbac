"""Every built-in driver keeps the contract that plug-ins get. A kind joins with a module in `devices/`."""

import pytest

from andon.lights.descriptor import LIGHT_KINDS
from andon.testing.driver_contract import checks_for
from tests.lights.devices import every_device

DEVICES = every_device()


def kind_of(make):
    return getattr(make, "func", make).kind


def every_check():
    """The quick run has only the first device of each kind."""
    kinds = set()
    for name, make in DEVICES.items():
        marks = [pytest.mark.slow] if kind_of(make) in kinds else []
        kinds.add(kind_of(make))
        for check in checks_for(make):
            yield pytest.param(check, id=f"{name}: {check}", marks=marks)


def test_every_kind_of_device_is_under_contract():
    built_in = {name for name, kind in LIGHT_KINDS.items() if str(kind.driver).startswith("andon.")}
    assert set(map(kind_of, DEVICES.values())) == built_in - {"virtual"}


@pytest.mark.parametrize("check", list(every_check()))
def test_the_driver_contract(check):
    check()
