"""The yardstick: Scrapy that only extracts links, and writes them as JSON Lines.

bare_scrapy.py OUTPUT PAGES URL...
"""

import sys

import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor


class Links(scrapy.Spider):
    name = "links"
    extractor = LinkExtractor()

    def parse(self, response):
        links = self.extractor.extract_links(response)
        yield {"url": response.url, "links": [(link.url, link.text) for link in links]}
        for link in links:
            yield scrapy.Request(link.url)


def run(spider, **options):
    output, pages, *urls = sys.argv[1:]
    process = CrawlerProcess(
        {
            "CONCURRENT_REQUESTS": 64,
            "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
            "DOWNLOAD_DELAY": 0,
            "ROBOTSTXT_OBEY": True,
            "COOKIES_ENABLED": False,
            "TELNETCONSOLE_ENABLED": False,
            "CLOSESPIDER_PAGECOUNT": int(pages),
            "LOG_LEVEL": "ERROR",
            "FEEDS": {output: {"format": "jsonlines", "overwrite": True}},
        }
    )
    process.crawl(spider, start_urls=urls, **options)
    process.start()


if __name__ == "__main__":
    run(Links)
