"""The server saves a request and dies before its reply; the page sends it again to the next one."""

import pytest

from tests.web.devices import RULE, Device


@pytest.mark.parametrize(
    ("path", "fields"),
    [("/api/tables", {}), ("/api/lessons", {"name": "8C", "rules": [RULE], "format": "pupils", "tables": 1})],
)
def test_one_table_or_lesson_is_made(make_app, store, path, fields):
    device = Device(make_app()).as_host()
    first = device.post(path, fields, key="once")
    device.app = make_app()
    again = device.post(path, fields, key="once")
    assert (first.status_code, again.status_code, again.json, len(store.tables())) == (201, 201, first.json, 1)
    assert device.post(path, fields, key="another").json != first.json
