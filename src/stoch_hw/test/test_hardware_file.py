from pathlib import Path

import pytest

from stoch_description.errors import StochError
from stoch_hw.hardware_file import TEMPLATE, Hardware


def load_edited_template(old, new):
    path = Path("hardware.yaml")
    path.write_text(TEMPLATE.read_text().replace(old, new))
    return Hardware.load(path)


@pytest.mark.parametrize("value", ["null", "~", ""])
def test_a_null_imu_port_means_no_bno055(value):
    assert load_edited_template("/dev/stoch_imu", value).imu.port is None


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("/dev/stoch_imu", "none", "imu.port: 'none' is not a device path; .* write null"),
        ("/dev/stoch_imu", "None", "write null"),
        ("/dev/stoch_imu", "'null'", "write null"),
        ("max_temperature: 70", "max_temperature: 158", "Celsius"),
        ("fl: 0,", "fl: 2,", "trims.fl is 2, .*metres"),
        ("offset: 0", "offset: 5", "radians"),
    ],
)
def test_an_implausible_value_is_refused_with_its_unit(old, new, message):
    with pytest.raises(StochError, match=message):
        load_edited_template(old, new)
