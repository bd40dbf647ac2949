"""Write classifiers/data: the word lists, and the built-in table of English word vectors.

It needs the extra `embeddings` and the package wordfreq[jieba], and takes a few minutes.
"""

import argparse
import math
from collections import Counter, defaultdict
from itertools import islice
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import wordfreq
from wordfreq.chinese import SIMPLIFIED_MAP

from hubwalk.classifiers import rarity
from hubwalk.classifiers.distil import distil, load_model
from hubwalk.classifiers.embeddings import BUILT_IN_FOLDER
from hubwalk.core.language import is_han, stemmer_of, words_of

MODELS = ["sentence-transformers/all-mpnet-base-v2", "sentence-transformers/all-MiniLM-L6-v2"]
LIST_LENGTHS = defaultdict(lambda: 5_000, en=50_000, zh=20_000)
# These have a stemmer and no list in wordfreq. Their function words are enough to know them by.
FUNCTION_WORDS = {
    "eo": "la kaj de en estas al por ke ne kun pri ĝi li ŝi ili estis tiu kiu kiel sed ankaŭ da el",
    "et": "ja on ei et ta see oli ka kui mis aga ning või nii siis oma kes seda nad ole kus veel",
    "eu": "eta da ez ere bat du dira zen izan edo baina hau hori dute zuen bere egin dago ditu",
    "ga": "agus an na ar ag is le go sa ach atá bhí tá sé sí ní mar seo sin faoi leis nó den ón",
    "hy": "և է են էր որ ու այս այն մի ից համար հետ մեջ նա իր նաև կամ բայց չի էին որը մասին",
    "ne": "र छ मा को पनि यो हो छन् थियो गर्न भएको गरेको एक तथा लागि रहेको हुन्छ भने तर गर्ने यस",
    "st": "le ho ka ya ba ha wa tsa hore sa ke se bona hae ena joale empa tse kapa mme batho",
    "yi": "און די דער פון אין איז צו דאס מיט ניט אויף ער זי האט זיך וואס ווי אבער דעם זיי נישט",
}


def bands_of(language: str) -> dict[float, list[str]]:
    """A word is as rare as its stem, so that its forms weigh the same."""
    if language in FUNCTION_WORDS:
        return {0.0: list(words_of(FUNCTION_WORDS[language]))}
    stem, shares, by_stem = stemmer_of(language), wordfreq.get_frequency_dict(language), Counter()
    for word, share in islice(shares.items(), 300_000):
        by_stem[stem(word)] += share
    if language == "zh":
        plain = filter(is_han, shares)
    else:
        plain = (word for word in shares if [word] == list(words_of(word)) and not is_han(word))
    bands = defaultdict(list)
    for word in islice(filter(is_wordy, plain), LIST_LENGTHS[language]):
        value = min(max(0, -math.log(1_000 * by_stem[stem(word)])), rarity.RAREST)
        bands[round(4 * value) / 4].append(word)
    return bands


def is_wordy(word: str) -> bool:
    return not any(map(str.isdigit, word))


def write_simplified() -> None:
    pairs = sorted((chr(code), simple) for code, simple in SIMPLIFIED_MAP.items())
    pairs = [pair for pair in pairs if pair[0] != pair[1] and all(map(is_han, pair))]
    rarity.SIMPLIFIED.write_text(
        "".join(f"{''.join(it)}\n" for it in zip(*pairs, strict=True)), "utf-8"
    )


def write_lists() -> None:
    with ZipFile(rarity.LISTS, "w") as lists:
        for language in sorted({*wordfreq.available_languages(), *FUNCTION_WORDS}):
            bands = sorted(bands_of(language).items())
            text = "".join(f"{value:g} {' '.join(sorted(words))}\n" for value, words in bands)
            lists.writestr(ZipInfo(f"{language}.txt"), text, ZIP_DEFLATED, 9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dtype", default="bfloat16", help="float32, where that is faster")
    dtype = parser.parse_args().dtype
    write_simplified()
    write_lists()
    words = [word for word, value in rarity.listed("en").items() if value]
    models = [load_model(name, model_kwargs={"dtype": dtype}) for name in MODELS]
    distil(models, words, ["en"], BUILT_IN_FOLDER, " + ".join(MODELS))


if __name__ == "__main__":
    main()
