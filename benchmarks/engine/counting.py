"""N-grams and PPMI beside nltk; tf-idf and SVD beside scikit-learn. Unequal results stop the run.

Counting uses one thread on both sides. Except in tf-idf, each side starts from tokens in its own
form; `with_reading` is the ratio when our side also pays for tokenising the raw text.
"""

import math

import numpy as np
from scipy.sparse import csr_array

from benchmarks.engine.harness import (
    LIMIT,
    Report,
    Row,
    compared,
    english,
    memory,
    report,
    require,
    timed,
)
from engine.numerics.counts import cooccurrence, term_document
from engine.numerics.language import perplexity, split_corpus
from engine.numerics.ngrams import NgramCounts, Sentences, count_sentences
from engine.numerics.smoothing import NgramModel
from engine.numerics.svd import Matrix, truncated
from engine.numerics.tokens import END, START, UNKNOWN, Corpus, read_corpus, tokenise
from engine.numerics.weights import ppmi, tfidf

ADD_K, WINDOW, DIMENSIONS = 0.01, 2, 100


def run(quick: bool) -> Report:
    quick_sizes = {_ngram: 150_000, _ppmi: 200_000, _tfidf: 500_000, _svd: 200_000}
    rows: list[Row] = []
    for case, words in quick_sizes.items():
        larger = words if quick else LIMIT
        rows += case(larger // 10) + case(larger)
    if not quick:
        rows += [
            memory("5-gram model", _five_grams),
            memory("PPMI (window 10) and SVD", _ppmi_vectors),
            memory("tf-idf and SVD", _lsa_vectors),
        ]
    return report(rows)


def _fit(corpus: Corpus, n: int) -> tuple[NgramCounts, float]:
    split = split_corpus(corpus, min_count=2)
    counts = count_sentences(split.train, n)
    return counts, perplexity(NgramModel(counts, ADD_K), split.held_out)


def _ngram(words: int) -> list[Row]:
    from nltk.lm import Lidstone, Vocabulary
    from nltk.lm.preprocessing import flatten
    from nltk.util import everygrams, trigrams

    def padded(sentences: Sentences) -> list[list[str]]:
        spelt = np.array(sentences.vocabulary, dtype=object)[sentences.ids]
        return [[START, START, *part] for part in np.split(spelt, sentences.offsets[1:-1])]

    def theirs() -> tuple[Lidstone, float]:
        vocabulary = Vocabulary((w for w in flatten(train) if w != END), unk_label=UNKNOWN)
        vocabulary.update([END])
        model = Lidstone(ADD_K, 3, vocabulary=vocabulary)
        model.fit(everygrams(sentence, max_len=3) for sentence in train)
        return model, model.perplexity(flatten(map(trigrams, held_out)))

    text = english(words)
    reading, corpus = timed(lambda: read_corpus(text))
    split = split_corpus(corpus, min_count=2)
    train, held_out = padded(split.train), padded(split.held_out)
    seconds, (counts, ours) = timed(lambda: _fit(corpus, 3))
    peer_seconds, (peer, peers) = timed(theirs)

    size, spell = len(counts.vocabulary), counts.vocabulary.__getitem__
    firsts = [START, *map(spell, counts.orders[0].keys.tolist())]
    pairs = (divmod(key, size) for key in counts.orders[1].keys.tolist())
    histories = [(START, START)] + [(firsts[h], spell(word)) for h, word in pairs]
    triples = (divmod(key, size) for key in counts.orders[2].keys.tolist())
    found = [peer.counts[3][histories[h]][spell(word)] for h, word in triples]
    require(found == counts.orders[2].counts.tolist(), "trigram counts")
    require(sum(found) == peer.counts[3].N(), "trigram totals")
    require(math.isclose(ours, peers, rel_tol=0.002), "perplexities")  # nltk's V counts <s> too
    checks = {
        "with_reading": round(peer_seconds / (seconds + reading), 1),
        "perplexity": round(ours, 1),
        "peer_perplexity": round(peers, 1),
    }
    return [compared("ngram", "nltk.lm", words, 1, seconds, peer_seconds, **checks)]


def _ppmi(words: int) -> list[Row]:
    from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder

    def ours() -> tuple[csr_array, csr_array]:
        counts = cooccurrence(corpus, WINDOW, "right")  # nltk's windows look only to the right
        return counts, ppmi(counts)

    def theirs() -> tuple[BigramCollocationFinder, object]:
        finder = BigramCollocationFinder.from_words(tokens, window_size=WINDOW + 1)
        return finder, finder.score_ngrams(BigramAssocMeasures.pmi)

    text = english(words)
    reading, corpus = timed(lambda: read_corpus(text))
    gap = [None] * WINDOW  # how nltk keeps a window from crossing into the next line
    tokens = [token for i in range(corpus.line_count) for token in (*corpus.line(i), *gap)]
    seconds, (counts, _) = timed(ours)
    peer_seconds, (finder, _) = timed(theirs)

    cells, spelt = counts.tocoo(), np.array(corpus.words, dtype=object)
    found = [finder.ngram_fd[pair] for pair in zip(spelt[cells.row], spelt[cells.col], strict=True)]
    require(found == cells.data.tolist() and len(found) == len(finder.ngram_fd), "pair counts")
    checks = {"with_reading": round(peer_seconds / (seconds + reading), 1), "pairs": len(found)}
    return [compared("ppmi", "nltk collocations", words, 1, seconds, peer_seconds, **checks)]


def _tfidf(words: int) -> list[Row]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    def ours() -> tuple[Corpus, csr_array]:
        corpus = read_corpus(text)
        return corpus, tfidf(term_document(corpus), "1+log", "smooth", math.e)

    text = english(words)
    lines = text.splitlines()
    seconds, (corpus, weights) = timed(ours)
    # The peer is timed with its own simpler, quicker tokeniser, and checked with ours.
    peer = TfidfVectorizer(sublinear_tf=True, norm=None)
    peer_seconds, _ = timed(lambda: peer.fit_transform(lines))
    peer.set_params(analyzer=tokenise, vocabulary=corpus.words, use_idf=False)
    their_tf = peer.fit_transform(lines).T
    idf = np.log((len(lines) + 1) / (their_tf.getnnz(axis=1) + 1))
    require(abs(their_tf.multiply(idf[:, None]) - weights).max() < 1e-9, "tf-idf weights")
    return [compared("tfidf", "scikit-learn", words, 1, seconds, peer_seconds, weights=weights.nnz)]


def _svd(words: int) -> list[Row]:
    from sklearn.utils.extmath import randomized_svd

    matrix = ppmi(cooccurrence(read_corpus(english(words)), WINDOW)).astype(np.float32)

    def captured(u: Matrix) -> float:
        """The share of the matrix's squared length that lies in the span of `u`."""
        inside = np.square(matrix.T @ u).sum(dtype=np.float64)
        return round(float(inside / np.square(matrix.data).sum(dtype=np.float64)), 5)

    def race(threads: int) -> Row:
        seconds, ours = timed(lambda: truncated(matrix, DIMENSIONS, seed=0), threads)
        # TruncatedSVD's defaults, without the explained variance that it would also work out.
        peer_seconds, theirs = timed(
            lambda: randomized_svd(matrix, DIMENSIONS, n_iter=5, random_state=0), threads
        )
        checks = {"captured": captured(ours[0]), "peer_captured": captured(theirs[0])}
        require(checks["captured"] >= 0.999 * checks["peer_captured"], "SVD accuracy")
        return compared("svd", "scikit-learn", words, threads, seconds, peer_seconds, **checks)

    return [race(1), race(2)]


def _five_grams(text: str) -> None:
    _fit(read_corpus(text), 5)


def _ppmi_vectors(text: str) -> None:
    truncated(ppmi(cooccurrence(read_corpus(text), 10), alpha=0.75), DIMENSIONS)


def _lsa_vectors(text: str) -> None:
    truncated(tfidf(term_document(read_corpus(text))), DIMENSIONS)
