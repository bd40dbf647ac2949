"""Scrapy at hubwalk's job: main text by trafilatura, best-first by a linear SVM, and WARC.

full_scrapy.py OUTPUT PAGES URL...
"""

import sys
from io import BytesIO
from pathlib import Path

import scrapy
import trafilatura
from bare_scrapy import Links, run
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.svm import LinearSVC
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

LESSONS = 50  # the first pages; the start URLs among them are the positives


class Pages(Links):
    name = "pages"

    def __init__(self, warc, **options):
        super().__init__(**options)
        self.writer = WARCWriter(warc, gzip=True)
        self.words = HashingVectorizer(n_features=2**18)
        self.lessons, self.model = [], None

    def parse(self, response):
        self.archive(response)
        text = trafilatura.extract(response.text) or ""
        score = self.score(text, is_example=response.url in self.start_urls)
        links = self.extractor.extract_links(response)
        anchors = [(link.url, link.text) for link in links]
        yield {"url": response.url, "text": text, "score": score, "links": anchors}
        for link in links:
            yield scrapy.Request(link.url, priority=round(10 * score))

    def archive(self, response):
        headers = StatusAndHeaders(
            str(response.status), list(response.headers.to_unicode_dict().items()), "HTTP/1.1"
        )
        self.writer.write_record(
            self.writer.create_warc_record(
                response.url, "response", BytesIO(response.body), http_headers=headers
            )
        )

    def score(self, text, is_example):
        if self.model:
            return float(self.model.decision_function(self.words.transform([text]))[0])
        self.lessons.append((text, is_example))
        if len(self.lessons) == LESSONS:
            texts, labels = zip(*self.lessons, strict=True)
            self.model = LinearSVC(class_weight="balanced").fit(self.words.transform(texts), labels)
        return 0.0


if __name__ == "__main__":
    with Path(sys.argv[1]).with_suffix(".warc.gz").open("wb") as file:
        run(Pages, warc=file)
