"""crawlberg, which gives links and Markdown, on one host of the test web.

one_host_crawlberg.py PAGES URL
"""

import asyncio
import re
import sys
from urllib.parse import urlsplit

import crawlberg


async def main(pages: int, url: str) -> None:
    place = urlsplit(url)
    config = crawlberg.CrawlConfig(
        max_pages=pages,
        max_depth=100,
        max_concurrent=64,
        rate_limit_ms=0,
        respect_robots_txt=True,
        stay_on_domain=True,
        include_paths=[f"^http://{re.escape(place.netloc)}/"],
        path_patterns_match_url=True,
        download_documents=False,
        browser=crawlberg.BrowserConfig(mode="never"),  # the pages' scripts are real sites' own
        # It refuses private addresses but for those named here.
        ssrf=crawlberg.SsrfPolicy(allowlist=[crawlberg.HostMatcher.cidr(f"{place.hostname}/32")]),
    )
    async for event in crawlberg.crawl_stream(crawlberg.create_engine(config), url):
        if event.type == "error":
            print(event.error, file=sys.stderr)


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]), sys.argv[2]))
