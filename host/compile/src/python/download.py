"""Unpack one pinned package into a folder: download.py PACKAGE FOLDER.

Runs on the user's Python, 3.9 or later, which may have no pip. No package's code is run.
"""

from __future__ import annotations

import base64
import hashlib
import html
import http.client
import io
import os
import platform
import re
import sys
import tarfile
import urllib.error
import urllib.parse
import urllib.request
import zipfile
from pathlib import Path

BUILDERS = {
    ("Linux", "x86_64"): "8623cd8cab8453cb0cd8bf03f3c7103420d06f2f3d360186a280a70a1ca5e89f",
    ("Linux", "aarch64"): "7b6a87c520358166843af0daa86d2312d7af4cbcbbf1e598951085cf7f2991ca",
    ("Darwin", "x86_64"): "65fbc4a94df1de8acf7da50a1f5ed1711230188844e53e6332d99029be4e0afa",
    ("Darwin", "arm64"): "a556991534cc496207a9d2ca733c4b0f17ed38ef56a8d6b5f1847fdf1225dd1b",
}
# A version, and the SHA-256 of its file.
PINS = {
    "componentize-py": ("0.25.1", BUILDERS.get((platform.system(), platform.machine()))),
    "textarena": ("0.7.4", "684784e78278e518066f67557ee93b47c238d16cbbd15d3abdaa3147562d3024"),
    "chess": ("1.11.2", "a8b43e5678fdb3000695bdaa573117ad683761e5ca38e591c4826eba6d25bb39"),
    # The wheel for Emscripten, which numpy/mod.rs ports.
    "numpy": ("2.6.0", "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc"),
}


class Credentials(urllib.request.BaseHandler):
    """Sends the user name and password of the index's URL to the index, and to no other server."""

    def __init__(self, index: urllib.parse.SplitResult) -> None:
        self.user, _, host = index.netloc.rpartition("@")
        self.index = index._replace(netloc=host)

    def http_request(self, request: urllib.request.Request) -> urllib.request.Request:
        if self.user and urllib.parse.urlsplit(request.full_url)[:2] == self.index[:2]:
            name, _, password = self.user.partition(":")
            basic = base64.b64encode(urllib.parse.unquote_to_bytes(f"{name}:{password}"))
            request.add_unredirected_header("Authorization", f"Basic {basic.decode()}")
        return request

    https_request = http_request


def fetch(url: str) -> tuple[str, bytes]:
    """The address after redirects, and the content."""
    with urllib.request.urlopen(url, timeout=60) as response:
        return response.url, response.read()


def index_page(package: str) -> str:
    """The package's address on the index. From here on, requests bring its credentials."""
    index = urllib.parse.urlsplit(os.environ.get("PIP_INDEX_URL") or "https://pypi.org/simple")
    if index.scheme not in ("http", "https", "file"):
        raise ValueError
    credentials = Credentials(index)
    urllib.request.install_opener(urllib.request.build_opener(credentials))
    return credentials.index._replace(path=f"{index.path.rstrip('/')}/{package}/").geturl()


def cause(error: Exception) -> str:
    """Any part of the index's URL may be a key, and urllib's own messages quote it."""
    if isinstance(error, urllib.error.HTTPError):
        return f"the package index answered with HTTP {error.code}"
    if isinstance(error, (ValueError, http.client.InvalidURL)):
        return "the package index's URL or page is malformed"
    reason = error.reason if isinstance(error, urllib.error.URLError) else error
    # `strerror` leaves out the path of a `file:` index.
    return f"cannot reach the package index: {getattr(reason, 'strerror', None) or reason}"


def download(package: str) -> bytes:
    version, digest = PINS[package]
    if digest is None:
        sys.exit(f"{package} has no build for {platform.system()} on {platform.machine()}")
    page_url, page = fetch(index_page(package))
    link = re.search(rf'href="([^"#]+)#sha256={digest}"', page.decode())
    if link is None:
        sys.exit(f"the package index does not offer {package} {version}")
    _, content = fetch(urllib.parse.urljoin(page_url, html.unescape(link[1])))
    if hashlib.sha256(content).hexdigest() != digest:
        sys.exit(f"the download of {package} {version} does not have its pinned hash")
    return content


def unpack(package: str, content: bytes, folder: Path) -> None:
    if zipfile.is_zipfile(io.BytesIO(content)):
        zipfile.ZipFile(io.BytesIO(content)).extractall(folder)
        return
    # A source archive of pure Python: only the package's own folder is wanted.
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        for member in archive:
            path = Path(*Path(member.name).parts[1:])
            if path.parts[:1] == (package,) and (file := archive.extractfile(member)):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(file.read())


if __name__ == "__main__":
    if sys.version_info < (3, 9):  # noqa: UP036
        sys.exit("set-up needs Python 3.9 or later")
    try:
        content = download(sys.argv[1])
    except (OSError, ValueError, http.client.HTTPException) as error:
        sys.exit(f"{cause(error)}. The first use needs PyPI, or a mirror named by PIP_INDEX_URL.")
    unpack(sys.argv[1], content, Path(sys.argv[2]))
