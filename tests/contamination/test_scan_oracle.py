"""The scan agrees exactly with plain Python, wherever the corpus happens to be cut."""

import json
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ownbench
from ownbench.contamination.scanning import corpus, matching, reading, streams
from ownbench.contamination.scanning.findings import Findings
from ownbench.contamination.scanning.grams import index_items
from ownbench.contamination.scanning.items import Item, Texts
from ownbench.contamination.scanning.words import Folded, word_hashes, words
from tests.support.overlap import counts, overlaps
from tests.support.project import public_data

EXAMPLES = 50
# Some differ only past their eighth letter or in their high bytes, and so have one hash.
WORDS = [
    "a",
    "A",
    "b",
    "don’t",
    "dont",
    "1,000",
    "1000",
    "7,5",
    "é",
    "e\u0301",
    "ﬁx",
    "fix",
    "東京",
    "š",
    "ѡ",
]
WORDS += ["understand", "understood", "so\xadft", "\U00020000"]
BLANKS = [" ", " ", "\n", ", ", '" ', " \\ ", ".\r\n", "\xa0", "\t—"]


@st.composite
def cases(draw):
    """Texts, documents made of slices of them, and n. Two texts are too few to have boilerplate."""
    rng = draw(st.randoms(use_true_random=True))
    sources = [rng.choices(WORDS, k=draw(st.integers(0, 30))) for _ in range(2)]

    def written(chosen):
        return "".join(word + rng.choice(BLANKS) for word in chosen)

    def piece():
        return rng.choice(sources)[rng.choice([0, rng.randrange(20)]) :][: rng.randrange(40)]

    documents = [
        written(["a", *piece(), *rng.choices(WORDS, k=2), *piece()]).strip()
        for _ in range(draw(st.integers(1, 4)))
    ]
    return [written(source) for source in sources], documents, draw(st.sampled_from([1, 2, 3, 5, 8, 9, 13]))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("corpus")


@settings(max_examples=EXAMPLES)
@given(cases(), st.sampled_from(["documents", "txt", "jsonl", "json"]), st.integers(20, 400), st.booleans())
def test_counts_equal_the_oracles_with_tiny_buffers_and_shards(folder, case, kind, size, escaped):
    texts, documents, n = case
    path = folder / f"corpus.{kind}"
    if kind == "txt":
        documents = ["\n".join(documents)]
        path.write_bytes(documents[0].encode())
    elif kind == "jsonl":
        path.write_bytes(
            "\n".join(json.dumps({"text": each}, ensure_ascii=escaped) for each in documents).encode()
        )
    elif kind == "json":
        path.write_bytes(json.dumps([{"text": each} for each in documents], ensure_ascii=escaped).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matching, "BATCH", size)
        patch.setattr(corpus, "SHARD_BYTES", size * 2)
        patch.setattr(reading, "LONGEST_LINE", size * 2)
        patch.setattr(reading, "CHUNK", size // 3)
        patch.setattr(streams, "CHUNK", size // 3)
        source = {"documents": documents} if kind == "documents" else {"corpus": path}
        result = ownbench.scan(texts, n=n, workers=1, progress=False, **source)
    got, expected = counts(result.items), overlaps(texts, documents, n)
    if max(map(len, documents)) >= size:  # a long document is weighed a piece at a time
        got, expected = [each[:2] for each in got], [each[:2] for each in expected]
    assert got == expected
    assert (result.complete, result.documents) == (True, len(documents))


@settings(max_examples=EXAMPLES)
@given(st.text(st.characters(exclude_categories=()) | st.sampled_from("1,0 a'-\0ßﷺ東\ud800")))
def test_numpy_finds_the_words_that_python_does(text):
    folded, plain = Folded(text), words(text)
    assert (folded.words(0, len(folded) - 1) if len(folded) else []) == plain
    assert folded.hashes().tolist() == word_hashes(plain).tolist()


def test_a_number_is_whole_after_more_blanks_than_a_buffer_holds():
    start = "it costs".ljust(3 * matching.BATCH - 3)
    assert ownbench.scan(["it costs 1000"], documents=[start + "1,000"], n=3).flagged == ["1"]


def test_gsm8k_test_against_train(project):
    paths = public_data("gsm8k/test.jsonl"), public_data("gsm8k/train.jsonl")
    test, train = ([json.loads(line) for line in path.read_bytes().splitlines()] for path in paths)
    result = ownbench.scan(*paths, parts="prompt", fields="question", workers=1, progress=False)
    assert [row for row, item in enumerate(result.items) if item.flagged] == [581, 602, 632]
    questions = ([row["question"] for row in rows] for rows in (test, train))
    assert counts(result.items) == overlaps(*questions, 13)


def test_shards_can_be_scanned_elsewhere_and_merged_in_any_order(tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "SHARD_BYTES", 100)
    text = "one two three four five"
    lines = [json.dumps({"text": text if line in (17, 31) else "something else"}) for line in range(1, 41)]
    data = "\n".join(lines).encode()
    path = tmp_path / "corpus.jsonl"
    path.write_bytes(data)
    index, _ = index_items([Item("a", {"prompt": Texts((text,))})], ["prompt"], 3)
    shards = corpus.file_shards(path, len(data), (), 3)
    path.unlink()

    findings = Findings(index)
    for number, shard in reversed(list(enumerate(shards))):
        in_hand = shard._replace(source=data[shard.start : shard.start + shard.size])
        partial = reading.scan_shard(*pickle.loads(pickle.dumps((index, in_hand))))
        findings.add(number, shard, pickle.loads(pickle.dumps(partial)))
    assert len(shards) > 5
    assert (findings.documents, index.counts(findings.grams), findings.unread()) == (40, [3], [])
    assert findings.match(0).document == 17
