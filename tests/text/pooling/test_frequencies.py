import bz2
import gzip

import pytest

from skmeta import SIFPooler
from skmeta.text.pooling._frequencies import read_counts

CLEAN = "the 90\nnull 7\npäivä 3\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.strip().encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", " \r\n\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace(" ", "\t").encode(),
        ("word,count\n" + CLEAN.replace(" ", ",")).encode(),
        '"word";"count"\n"the";90\n"null";7.0\n"päivä";3e0\n'.encode(),
        gzip.compress(CLEAN.encode(), mtime=0),
        bz2.compress(CLEAN.encode(), 1),
        b"word count\n" + CLEAN.encode(),
        "  90 the\n   7 null\n   3 päivä\n".encode(),
        (CLEAN + "Total 100").encode(),
        *(
            template.format(*CLEAN.split()).encode()
            for template in [
                ",count\n{},{}\n{},{}\n{},{}\n",
                ",0\n{},{}\n{},{}\n{},{}\n",
                "word,0\n{},{}\n{},{}\n{},{}\n",
                ",word,count\n5,{},{}\n0,{},{}\n3,{},{}\n",
                "1\t{}\t{}\n2\t{}\t{}\n3\t{}\t{}\n",
                "Counts\n\nword,Freq,share,note\n{},{},0.9,ok\n{},{},0.07,\n{},{},0.03,ok\n",
                "sep=;\n{};{}\n{};{}\n{};{}\n",
                "# From the news\n{} {}\n{} {}\n{} {}\n",
                '{{"w": "{}", "n": {}}}\n{{"w": "{}", "n": {}}}\n{{"w": "{}", "n": {}}}',
            ]
        ),
    ],
    ids=range(22),
)
def test_files_as_people_save_them(tmp_path, content):
    (tmp_path / "counts").write_bytes(content)
    words, counts = read_counts(tmp_path / "counts")
    assert (words, counts.tolist()) == (["the", "null", "päivä"], [90, 7, 3])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "it is empty"),
        (b"the\ncat\n", "2 filled cells, but line 1"),
        (b"the 9\n7 cat\n", "count on line 2 is not a number"),
        (b"the -9\ncat 1\n", "count on line 1 is not a number of 0 or more"),
        (b"the 9\ncat nan\n", "count on line 2"),
        (b"the\tabout 900\ncat\t1\n", "count on line 1"),
        (b"the 0\ncat 0\n", "some above 0"),
        (b"the 9 000\ncat 1 000\n", "unclear which columns.*line 1"),
        (b"the 9.000\ncat 900\n", "thousands"),
        (b"the 1\nof 2\nand 3\nto 4\n", "ranks or ids"),
        (CLEAN.encode("latin-1"), "UTF-8"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "Cannot read"),
    ],
    ids=range(12),
)
def test_a_bad_file_is_named(tmp_path, content, message):
    (tmp_path / "counts.txt").write_bytes(content)
    with pytest.raises(ValueError, match=message) as error:
        read_counts(tmp_path / "counts.txt")
    assert "counts.txt" in str(error.value)


@pytest.mark.parametrize(
    "content",
    [
        "the 9,000\n#tag 1,000\nNew York 5\n",
        'the,"9,000"\n#tag,"1,000"\nNew York,5\n',
        "the\t\t9_000\n#tag\t\t1_000\nNew York\t5\n",
        "the;9 000,0\n#tag;1 000,0\nNew York;5\n",
        "the;9 000\n#tag;1 000\nNew York;5\n",
    ],
)
def test_grouped_digits_hashtags_and_phrases(tmp_path, content):
    (tmp_path / "counts").write_text(content)
    words, counts = read_counts(tmp_path / "counts")
    assert (words, counts.tolist()) == (["the", "#tag", "New York"], [9000, 1000, 5])


def test_a_changed_file_is_read_again(embedding, texts, tmp_path):
    pooler = SIFPooler(embedding, a=1, word_frequencies=tmp_path / "counts.txt")
    pooler.word_frequencies.write_text("the 1\n")
    assert pooler.fit(texts).word_weights_[0] == 0.5
    pooler.word_frequencies.write_text("the 1\nw1 3\n")
    assert pooler.fit(texts).word_weights_[0] == pytest.approx(0.8)
