"""A web that changes in known ways."""

from zlib import crc32

from archives import page
from support import prose, response, short


def serve(site, name, body, validator="ETag"):
    """A page that answers conditional requests."""
    tag = {"ETag": f'"{crc32(body.encode())}"', "Last_Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}
    condition = "If-None-Match" if validator == "ETag" else "If-Modified-Since"

    def answer(handler):
        if handler.headers[condition] == tag[validator]:
            return response(status=304)
        return response(body, **{validator: tag[validator]})

    return site.script(name, answer)


def changes(found):
    return {short(it.url): it.change for it in found.pages()}


def with_advert(name, advert):
    """It stands within the article, under no telling name."""
    story = "".join(f"<p>{prose(f'{name} {n}', 40)}.</p>" for n in range(3))
    box = (
        f"<div><div>Today we recommend the {advert} to all of our readers and friends.</div></div>"
    )
    return f"<title>{name}</title><article>{story}{box}{story.upper()}</article>"


class Web:
    """It changes in known ways."""

    NAMES = "same same2 edited retitled moved renamed gone soft homeward denied locked broken"
    CHANGES = {  # noqa: RUF012
        "a.test/": "changed",
        "a.test/fresh": "new",
        "a.test/edited": "changed",
        "a.test/retitled": "changed",
        "a.test/moved": "moved",
        "a.test/renamed": "moved",
        "a.test/gone": "gone",
        "a.test/soft": "gone",
        "a.test/homeward": "gone",
        "a.test/denied": "blocked",
        "a.test/locked": "blocked",
        "a.test/broken": "failed",
    }

    def __init__(self, site):
        self.site, url = site, site.url
        self.links = [f"/{it}" for it in self.NAMES.split()] + [
            url(f"ads.test/{n}") for n in range(4)
        ]
        for name in self.NAMES.split():
            serve(site, f"a.test/{name}", page(name, None, url(f"from-{name}.test/a.png")))
        site.respond("a.test/same2", page("same2"))
        self.adverts("teapot")
        self.start = serve(site, "a.test/", page("Home", None, *self.links))

    def adverts(self, product):
        for n in range(4):
            self.site.respond(f"ads.test/{n}", with_advert(n, f"{product} number {n % 2}"))

    def change(self):
        site, url = self.site, self.site.url
        self.adverts("bicycle")
        serve(
            site, "a.test/", page("Home", f"{prose('Home')} News!", *self.links, "/fresh", "/name2")
        )
        serve(site, "a.test/fresh", page("fresh", None, url("gained.test/a.png")))
        edited = prose("edited").replace(" ", " one ", 1)
        serve(site, "a.test/edited", page("edited", edited, url("from-edited.test/a.png")))
        serve(
            site, "a.test/retitled", page("T", prose("retitled"), url("from-retitled.test/a.png"))
        )
        site.routes["a.test/there"] = site.routes["a.test/moved"]
        site.redirect("a.test/moved", "/there")
        site.routes["a.test/name2"] = site.routes.pop("a.test/renamed")
        site.respond("a.test/gone", status=410)
        site.respond("a.test/soft", page("Page not found", "Sorry, this page does not exist."))
        site.redirect("a.test/homeward", "/")
        site.robots("a.test", "User-agent: *\nDisallow: /denied")
        site.respond("a.test/locked", status=403)
        site.respond("a.test/broken", status=501)
