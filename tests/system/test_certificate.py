import stat
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509

from companion.system.certificate import renew_if_needed

NOW, NEVER_SET = datetime(2030, 5, 1, tzinfo=UTC), datetime(1970, 1, 1, tzinfo=UTC)
HOME, SCHOOL = ["127.0.0.1", "192.168.1.7"], ["127.0.0.1", "10.0.0.7"]


@pytest.fixture
def path(tmp_path):
    assert renew_if_needed(tmp_path / "https.pem", HOME, NOW)
    return tmp_path / "https.pem"


def test_it_is_private_no_authority_and_short_lived_enough_for_safari(path):
    made = x509.load_pem_x509_certificate(path.read_bytes())
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert not made.extensions.get_extension_for_class(x509.BasicConstraints).value.ca
    assert made.not_valid_after_utc - made.not_valid_before_utc <= timedelta(days=825)


def test_a_new_network_renews_it_once(path):
    assert [renew_if_needed(path, each, NOW) for each in (HOME, SCHOOL, HOME, SCHOOL)] == [False, True, False, False]


@pytest.mark.parametrize(
    ("now", "renews"),
    [
        (NOW + timedelta(days=700), False),
        (NOW + timedelta(days=800), True),
        (NOW - timedelta(days=30), False),
        (NOW - timedelta(days=400), True),
        (NEVER_SET, False),
    ],
)
def test_only_a_clock_that_has_been_set_can_expire_it(path, now, renews):
    assert renew_if_needed(path, HOME, now) == renews
    assert not renew_if_needed(path, HOME, now)


def test_one_made_with_no_clock_is_not_from_1970(tmp_path):
    renew_if_needed(path := tmp_path / "https.pem", HOME, NEVER_SET)
    assert x509.load_pem_x509_certificate(path.read_bytes()).not_valid_after_utc.year > 2027


@pytest.mark.parametrize("kept", [slice(0), slice(300), slice(100, None)])
def test_a_damaged_file_is_replaced(path, kept):
    path.write_bytes(path.read_bytes()[kept])
    assert [renew_if_needed(path, HOME, NOW) for _ in range(2)] == [True, False]
