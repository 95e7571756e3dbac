"""The page's files, and signing a tab in. `browsers.py` says why it is done this way."""

from base64 import b64encode
from hashlib import sha256
from string import Template
from typing import Annotated

import msgspec

from andon.http.messages import Request, Response
from andon.mcp.card import FOLDER, card
from andon.server.app import not_found
from andon.server.browsers import Browsers
from andon.server.guards import HEADERS, HELLO
from andon.server.routing import Call, Routes, reply

# Named here because Windows takes them from its registry, where `.js` is often plain text.
CONTENT_TYPES = {".css": "text/css", ".js": "text/javascript"}
POLICY = "Content-Security-Policy"
COOKIE_SECONDS = 400 * 86_400  # Browsers keep none for longer.

Nonce = Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{32}$")]


class Hello(msgspec.Struct, forbid_unknown_fields=True):
    """The body of `POST /hello`, with which a tab asks who has the port."""

    tab: Nonce
    challenge: Nonce


class BrowserRoutes(Routes):
    """The routes that need no token, for one opening of the port."""

    def __init__(self, browsers: Browsers) -> None:
        super().__init__()
        self._browsers = browsers
        self.get("/")(self._page)
        # The page asks under a path that is new with each run, which no stranger can have put in the browser's cache.
        self.get(r"/static/(?:[0-9a-f]+/)?(?P<name>[a-z-]+\.(?:css|js))")(_static_file)
        self.post(HELLO)(self._hello)

    async def _page(self, call: Call) -> Response:
        tab = None
        cookie = None
        if _is_shown_in_a_tab(call.request):
            has_ticket = self._browsers.redeem(call.request.query.get("ticket", ""))
            cookie = await self._cookie_to_set(call.request, has_ticket=has_ticket)
            if has_ticket or cookie:
                tab = self._browsers.new_tab(remembered=cookie is not None)
        response = _page_with(msgspec.json.encode(tab).decode(), f"/static/{self._browsers.run}")
        if cookie:
            attributes = f"Max-Age={COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Strict"
            response.headers["Set-Cookie"] = f"{self._browsers.cookie_name}={cookie}; {attributes}"
        return response

    async def _cookie_to_set(self, request: Request, *, has_ticket: bool) -> str | None:
        """The browser's own cookie if that counts, or else a new one in return for a ticket."""
        peer = request.peer.address()
        # Every server on this host shares the header, and `http.cookies` gives up at the first cookie that it dislikes.
        for pair in request.header("Cookie").split(";"):
            name, _, cookie = pair.strip().partition("=")
            if name == self._browsers.cookie_name and await self._browsers.honours(cookie, peer):
                return cookie
        if has_ticket:
            return await self._browsers.cookie_for(peer)
        return None

    async def _hello(self, call: Call) -> Response:
        asked = call.decode(Hello)
        return reply({"run": self._browsers.run, "proof": self._browsers.proof(asked.tab, asked.challenge)})


def _page_with(tab_json: str, files: str) -> Response:
    from html import escape  # Its tables take half a megabyte, which a daemon with no page can do without.

    # The first script is inline, so that no cache or service worker that a stranger left behind can replace it.
    boot = (FOLDER / "boot.js").read_text("utf-8")
    template = Template((FOLDER / "index.html").read_text("utf-8"))
    html = template.substitute(files=files, boot=boot, tab=escape(tab_json))
    digest = b64encode(sha256(boot.encode()).digest()).decode()
    policy = HEADERS[POLICY].replace("script-src", f"script-src 'sha256-{digest}'")
    return Response(html.encode(), "text/html; charset=utf-8", headers={POLICY: card().allowed_in(policy)})


async def _static_file(call: Call) -> Response:
    path = FOLDER / call.parameters["name"]
    if not path.is_file():
        return not_found()
    return Response(path.read_bytes(), f"{CONTENT_TYPES[path.suffix]}; charset=utf-8")


def _is_shown_in_a_tab(request: Request) -> bool:
    """Whether the response goes straight to a tab, and to no script or service worker. No script can set these."""
    is_document = request.header("Sec-Fetch-Dest") == "document"
    return is_document and not request.header("Service-Worker-Navigation-Preload")
