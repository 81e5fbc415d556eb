"""The dashboard's own files, as the server sends them."""

import mimetypes

import pytest

from support.web_server import serving


@pytest.fixture
def web():
    with serving() as client:
        yield client


@pytest.mark.parametrize(
    ("path", "media_type"),
    [
        ("/", "text/html"),
        ("/static/base.css", "text/css"),
        ("/static/icon.svg", "image/svg+xml"),
        ("/static/js/main.js", "text/javascript"),
    ],
)
def test_a_file_has_its_type_whatever_the_system_says_and_is_cached(
    web, monkeypatch, path, media_type
):
    mimetypes.init()
    for suffix in (".html", ".css", ".svg", ".js"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    got, head = web.get(path), web.head(path)
    assert got.headers["content-type"].partition(";")[0] == media_type
    assert (head.content, int(head.headers["content-length"])) == (b"", len(got.content))
    assert web.get(path, headers={"If-None-Match": got.headers["etag"]}).status_code == 304


def test_only_files_in_the_folder_can_be_named(web):
    outside = ["%2e%2e/server.py", "js/%2e%2e/%2e%2e/server.py", "..%5cserver.py", __file__]
    for name in ["absent.js", "js", "a%00.js", "a" * 5000, *outside]:
        response = web.get(f"/static/{name}")
        assert (response.status_code, response.json()["code"]) == (404, "not_found")
    assert web.post("/static/base.css").status_code == 405
