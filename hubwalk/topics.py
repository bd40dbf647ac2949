"""A topic from a crawl's settings and files, and a snapshot's topic outside its crawl."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from hubwalk.classifiers.classifier import Classifier, ClassTopic
from hubwalk.classifiers.explain import deciding_words
from hubwalk.classifiers.features import Featuriser, TextVector
from hubwalk.classifiers.sample import sample_of
from hubwalk.classifiers.steering import Fit, TopicSteering
from hubwalk.classifiers.topic import Judge, Teaching, Topic
from hubwalk.config.settings import Settings
from hubwalk.core.errors import InputError, UsageError
from hubwalk.core.records import WordWeight
from hubwalk.store.labels import Labels
from hubwalk.store.material import Material
from hubwalk.store.reader import Reader
from hubwalk.store.story import Story
from hubwalk.store.tables import read_file

_NOTHING_TAKEN = '{"words": null, "examples": [], "pages": []}'


def _is_model(source: bytes) -> bool:
    return not source.startswith(b"{")


def _teaching(settings: Settings, source: bytes | None) -> tuple[Featuriser, Fit, Teaching]:
    """`source` is what `topic_source` gave for the setting `topic_from`."""
    if source is not None and _is_model(source):
        if settings.examples or settings.counter_examples or settings.topic:
            raise UsageError(
                "A trained model takes no examples and no --topic. Give pages as start URLs; "
                '--example "" and --topic "" drop those of an earlier run.'
            )
        classifier = Classifier.from_bytes(source, str(settings.topic_from))
        classifier.places_of(settings.classes)

        def fixed(_: Teaching, pages: Sequence[TextVector]) -> Judge:
            return ClassTopic(classifier, settings.classes, pages)

        return classifier.featurise, fixed, Teaching(is_trained=True)
    if settings.classes:
        raise UsageError(
            '--class names a class of a trained model. Give that with --topic-from, or --class "".'
        )
    featurise = Featuriser(settings.embeddings)
    taken = json.loads(source or _NOTHING_TAKEN)
    words = " ".join(filter(None, [taken["words"], settings.topic]))
    teaching = Teaching(
        featurise.words(words) if words else None,
        [(featurise.vector(title, text), it) for title, text, it in taken["examples"]],
        background=[featurise.vector(title, text) for title, text in taken["pages"]],
    )
    if teaching.words and not len(teaching.words.stems):
        raise UsageError(f"--topic {words!r} has only the commonest words. Give some telling ones.")
    return featurise, partial(Topic, kind=settings.model), teaching


def steering_for(settings: Settings, source: bytes | None) -> TopicSteering:
    return TopicSteering(settings.chosen_strategy, *_teaching(settings, source))


def topic_source(path: Path) -> bytes:
    """A model file as it is, or the texts that a snapshot's topic is learned from, as JSON."""
    if path.is_dir():
        return SnapshotTopic(Reader(path)).as_source()
    data = read_file(path, "a snapshot, or a model from `hubwalk train`")
    Classifier.from_bytes(data, str(path))
    return data


class SnapshotTopic:
    """Fitted again from the stored texts. A snapshot needs no model of its own for that."""

    def __init__(self, reader: Reader) -> None:
        self._settings = settings = reader.settings()
        if not settings.has_topic:
            raise UsageError(
                f"{reader.folder} was crawled without a topic. "
                "Resume it with an --example or a --topic to score its pages."
            )
        self._material, self._labels = Material(reader), Labels(reader.folder)
        self._source = reader.example_file(settings.topic_from) if settings.topic_from else None
        self.featurise, self._fit, self._teaching = _teaching(settings, self._source)
        self._examples = self._material.examples(settings)
        self._teaching.examples += [
            (self._vector(*it[:3]), bool(it.relevant)) for it in self._examples
        ]
        if not self._teaching.has_topic:
            raise InputError(
                f"{reader.folder} has the text of none of its examples. "
                "Resume it, or give it another --example or a --topic."
            )
        self._example_ids = {it.capture_id: bool(it.relevant) for it in self._examples}
        pages = sample_of(it for it in self._material.scorable() if it not in self._example_ids)
        self._texts = self._material.texts(pages)
        self._sample = {text[0]: self._vector(*text) for text in self._texts}
        self.last_label = 0

    def _vector(self, _: int | None, title: str, text: str) -> TextVector:
        return self.featurise.vector(title, text)

    def _take_labels(self) -> None:
        changes, self.last_label = self._labels.since(self.last_label)
        for page, title, text, relevant in self._material.labelled(changes):
            self._teaching.labels.pop(page or 0, None)
            if page and relevant is not None and page not in self._example_ids:
                self._teaching.labels[page] = self.featurise.vector(title, text), relevant

    def fit(self, *, without: int | None = None) -> tuple[Judge, dict[int | None, float]]:
        """With the latest labels. Also the relevance of the pages that it was fitted on."""
        self._take_labels()
        labels = {page: relevant for page, (_, relevant) in self._teaching.labels.items()}
        pages = [page for page in self._sample if page not in labels and page != without]
        topic = self._fit(self._teaching, [self._sample[page] for page in pages])
        known: dict[int | None, float] = dict(zip(pages, topic.relevance.tolist(), strict=True))
        return topic, known | {page: float(it) for page, it in (labels | self._example_ids).items()}

    def scores(self, condition: str = "1") -> Iterator[tuple[int, float]]:
        """Of every stored page that meets this SQL, by capture id."""
        topic, known = self.fit()
        for page, title, text in self._material.all_texts(condition):
            is_known = page in known
            yield (
                page,
                known[page] if is_known else topic.relevance_of(self.featurise.vector(title, text)),
            )

    def words_for(self, story: Story) -> list[WordWeight]:
        """Under the topic as it is now, fitted without the page itself."""
        page = self._material.locate([story.url]).get(story.url)
        texts = self._material.texts([page.capture_id] if page else [])
        anchors = ". ".join(link.anchor for link in story.in_links)
        key, title, text = texts[0] if texts else (None, "", anchors)
        return deciding_words(self.fit(without=key)[0].direction, title, text, self.featurise)

    @property
    def trained_model(self) -> bytes | None:
        """The file, if the topic is one from `hubwalk train`."""
        return self._source if self._source is not None and _is_model(self._source) else None

    def as_source(self) -> bytes:
        if self.trained_model:
            return self.trained_model
        taken = json.loads(self._source or _NOTHING_TAKEN)
        labelled = self._material.labelled(self._labels.current())
        skipped = {it.capture_id for it in labelled}
        return json.dumps(
            {
                "words": " ".join(filter(None, [taken["words"], self._settings.topic])),
                "examples": taken["examples"] + [it[1:] for it in (*self._examples, *labelled)],
                "pages": [text[1:] for text in self._texts if text[0] not in skipped],
            }
        ).encode()
