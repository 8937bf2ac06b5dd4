"""Compressed files and Parquet."""

import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pytest
from arro3.core import Array, DataType, Table, fixed_size_list_array
from arro3.io import write_parquet

from engine.data.readers import rows as limits
from engine.data.readers import unpacking
from engine.data.readers.progress import Interrupted, watched
from engine.data.tables.dates import date_texts
from engine.data.tables.table import TableData
from engine.messages import SetupError

TEXT = b"x,y\n" + b"".join(b"%d.125,%d\n" % (i, i * 7) for i in range(300))


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def parquet(path, **columns):
    write_parquet(Table.from_pydict(columns), path, compression="snappy")
    return path.read_bytes()


@pytest.fixture
def read(tmp_path):
    def read(content, **settings):
        (tmp_path / "table").write_bytes(content)
        return TableData(path=str(tmp_path / "table"), **settings).read()

    return read


@pytest.fixture(params=["gzip", "bzip2", "xz", "zip", "parquet", "zipped parquet"])
def packed(request, tmp_path):
    columns = parquet(tmp_path / "a", x=Array(np.arange(300) + 0.125), y=Array(np.arange(300) * 7))
    return {
        "gzip": gzip.compress(TEXT),
        "bzip2": bz2.compress(TEXT),
        "xz": lzma.compress(TEXT, preset=0),
        "zip": zipped({"d/": "", "d/a.txt": TEXT, "__MACOSX/d/._a.txt": "x", "README.txt": "About"}),
        "parquet": columns,
        "zipped parquet": zipped({"a.parquet": columns}),
    }[request.param]


def test_a_packed_table_reads_like_the_plain_one(read, packed):
    found, plain = (
        [(c.name, c.values.tolist()) for c in read(content).columns] for content in (packed, TEXT)
    )
    assert found == plain


def test_a_cut_off_file_is_refused(read, packed):
    with pytest.raises(SetupError, match="damaged"):
        read(packed[: len(packed) // 2])


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_CELLS"])
def test_the_limits_on_a_table_hold(read, packed, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 280)
    with pytest.raises(SetupError, match="limit of 280"):
        read(packed)


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lambda text: zipped({"a.csv": text})])
def test_a_file_that_unpacks_past_the_limit_is_refused(read, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_BYTES", len(TEXT) - 1)
    with pytest.raises(SetupError, match="unpacks to more"):
        read(pack(TEXT))


def test_parquet_that_unpacks_past_the_limit_is_refused(read, tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(SetupError, match="unpacks to more"):
        read(parquet(tmp_path / "a", x=Array(["word" * 250] * 300, DataType.string())))


def test_reading_can_be_stopped_part_way(read, packed):
    shares = []

    def stop(share):
        shares.append(share)
        if len(shares) == 2:
            raise Interrupted

    with watched(stop), pytest.raises(Interrupted):
        read(packed)


@pytest.mark.parametrize(
    ("members", "reason"),
    [
        ({"a.csv": TEXT, "b.csv": TEXT}, 'several tables: "a.csv", "b.csv"'),
        ({"README.md": "About"}, "no table"),
        ({"a.csv.gz": gzip.compress(TEXT)}, "another archive"),
    ],
)
def test_a_zip_without_one_table_is_explained(read, members, reason):
    with pytest.raises(SetupError, match=reason):
        read(zipped(members))


@pytest.mark.parametrize("decimal", [None, "comma"])
def test_the_types_of_parquet(read, tmp_path, decimal):
    whole, words = Array(np.array([0, 86400, -5400])), Array(["a\nb", None, "c"], DataType.string())
    content = parquet(
        tmp_path / "a",
        single=Array(np.array([0.1, np.nan, 1.234], np.float32)),
        moment=whole.cast(DataType.timestamp("s", tz="Europe/Berlin")),
        length=whole.cast(DataType.duration("s")),
        flag=Array([True, False, None], DataType.bool()),
        word=words.cast(DataType.dictionary(DataType.int8(), DataType.string())),
        user=Array(np.array([1, 2, 3]) + 2**60),
        pairs=fixed_size_list_array(Array(np.arange(6)), 2),
        __index_level_0__=whole,
    )
    sheet = read(content, decimal=decimal)
    single, moment, length, flag, word, user, index = sheet.columns
    np.testing.assert_array_equal(single.values, np.float32([0.1, np.nan, 1.234]))
    assert date_texts(moment.values) == ["1970-01-01", "1970-01-02", "1969-12-31"]
    assert length.values.tolist() == [0, 86400, -5400]
    assert (flag.categories, word.categories, len(user.categories)) == (("false", "true"), ("a b", "c"), 3)
    assert not index.has_heading and [notice.column for notice in sheet.notices] == ["pairs"]
