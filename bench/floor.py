"""The floor: aiohttp on uvloop and one lexbor parse of each page, with the URLs known beforehand.

floor.py PAGES URL...     one URL of the broad web for each host
"""

import asyncio
import itertools
import sys
from urllib.parse import urljoin

import aiohttp
import uvloop
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

AT_ONCE = 64


async def main(pages: int, starts: list[str]) -> None:
    urls = (urljoin(start, f"{number}.html") for number in itertools.count() for start in starts)
    left = itertools.islice(urls, pages)

    async def fetch_and_parse(session: aiohttp.ClientSession) -> None:
        for url in left:
            async with session.get(url, allow_redirects=False) as response:
                LexborHTMLParser(await response.read(), options=LexborDocumentOptions.WO_EVENTS)

    async with aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as session:
        await asyncio.gather(*(fetch_and_parse(session) for _ in range(AT_ONCE)))


if __name__ == "__main__":
    uvloop.run(main(int(sys.argv[1]), sys.argv[2:]))
