"""Reading many rows or cells at once gives just what reading them one by one does."""

import random
from dataclasses import replace

import numpy as np
import pytest

from engine.data.readers import cells, delimited
from engine.data.readers.progress import Interrupted, watched
from engine.data.readers.rows import Dialect
from engine.data.tables import numbers, sheet
from engine.data.tables.numbers import Numerals
from engine.messages import SetupError

KINDS = (
    lambda rng: f"{rng.gauss(0, 30):.4f}",
    lambda rng: repr(rng.gauss(0, 1) * 10.0 ** rng.randint(-9, 20)),
    lambda rng: f"{rng.uniform(0, 2000):.2f}".replace(".", ","),
    lambda rng: f"{rng.randrange(10**7):,}",
    lambda rng: str(rng.randint(-3, 120)),
    lambda rng: f"{rng.randrange(3000):05}",
    lambda rng: str(rng.randrange(10**16, 10**17)),
    lambda rng: f"2021{rng.randint(1, 12):02}{rng.randint(1, 28):02}",
    lambda rng: f"{rng.randint(1, 28)}/{rng.randint(1, 12)}/2020",
    lambda rng: f"{rng.choice('$$$$$$€')}{rng.randrange(900)}",
    lambda rng: f"{rng.randrange(90)}{rng.choice(['%', '%', '%', ' kg'])}",
    lambda rng: rng.choice(["North East", "south", "South.", "NA", "EU", "Total"]),
    lambda rng: rng.choice(["Zürich", "Zu\u0308rich", "ＡＢ\u3000１", "東京", "a, b", "a;b"]),
)
ODD_CELLS = (
    *("", "", "NA", "nan", "NaN", "null", "?", "-", ".", "#DIV/0!", "#N/A", "-999", "inf", "-inf", "1e5"),
    *("1E400", "1_000", " 3", "3 ", "1  000", "\t4", "\xa05", "+.5", "5.", "-0", "007", "0x1f", "(5)", "5-"),
    *("−2", "٣", "1'000", "1 000", "3.2k", "```", "\ufeff1", "a\x1cb", "a\u2028b", "#1", "\x01 a"),
    *('"', '""', '"7"', ' "7"', '"7" ', '5"', '"a""b"', '"a\nb"', '"a\tb"', '"\n\n"', "\0"),
)


def random_file(rng):
    separator = rng.choice(list(delimited.SEPARATORS))
    mark, kinds = delimited.SEPARATORS[separator], rng.choices(KINDS, k=rng.randint(1, 5))
    oddness, quoting = rng.choice([0, 0.002, 0.02]), rng.choice([0, 0, 0.5])
    odd = rng.sample(ODD_CELLS, 3)

    def cell(kind):
        text = kind(rng)
        text = f'"{text}"' if mark in text or rng.random() < quoting else text
        return rng.choice(odd) if rng.random() < oddness else text

    header = mark.join(f"c{place}" for place in range(len(kinds)))
    lines = [header, *(mark.join(map(cell, kinds)) for _ in range(rng.choice([5, 130, 300])))]
    for extra in ("", " ", mark * (len(kinds) - 1), header, lines[-1] + mark, lines[-1] + mark + "1", "7"):
        if rng.random() < 0.12:
            lines.insert(rng.randint(0, len(lines)), extra)
    lines[:0] = ["Sales by shop", ""] * (rng.random() < 0.2)
    lines += [rng.choice(["Total" + f"{mark}1" * (len(kinds) - 1), "Source: a survey"])] * (
        rng.random() < 0.3
    )
    ending = rng.choice(["\n", "\r\n", "\r"])
    given = Dialect(separator=separator, encoding="utf-8", header=rng.choice([None] * 8 + [0, 3]))
    given = replace(given, numeric=("c0",)) if rng.random() < 0.15 else given
    return (ending.join(lines) + ending * rng.randint(0, 2)).encode(), given


def outcome(content, given):
    try:
        read = sheet._read(content, given)
    except SetupError as error:
        return error.key, error.reason
    columns = [
        vars(c) | {"values": c.values.tobytes(), "fault": str(c.fault), "coded": bool(c.coded)}
        for c in read.columns
    ]
    return columns, read.notices, read.dialect


@pytest.mark.parametrize("seed", range(4))
def test_blocks_give_the_cells_types_and_messages_of_single_rows(monkeypatch, seed):
    rng, refused = random.Random(seed), 0
    monkeypatch.setattr(cells, "_CHUNK_CELLS", 100)
    for module in (cells, delimited):
        monkeypatch.setattr(module, "SAMPLE_ROWS", 8)
    for _ in range(60):
        content, given = random_file(rng)
        monkeypatch.setattr(delimited, "_BLOCK_SIZE", rng.choice([1, 50, 700, 10**6]))
        monkeypatch.setattr(numbers, "_PIECE_CHARACTERS", rng.choice([1, 100, 10**6]))
        found = outcome(content, given)
        with monkeypatch.context() as patch:
            patch.setattr(delimited, "_columns", lambda *_: ())
            patch.setattr(numbers, "_distinct_shapes", lambda column: set(numbers._shapes(column)))
            assert found == outcome(content, given), content
        refused += len(found) == 2
    assert 5 < refused < 40


@pytest.mark.parametrize("seed", range(3))
def test_a_column_holds_to_the_last_bit_what_its_cells_hold_alone(seed):
    rng = random.Random(seed)
    plain = [kind(rng) for kind in rng.choices((KINDS[0], KINDS[1], KINDS[6]), k=500)]
    plain += ["-0", "1e5", "+.5", "5.", "007", "4.9e-324", "0." + "0" * 150 + "7"]
    expected = {cell: float(cell) for cell in plain}
    expected |= dict.fromkeys(["", "NA", "nan", "-", ".", "#DIV/0!"], np.nan)
    expected |= dict.fromkeys(["inf", "-inf", "1_000", "0x1f", "٣", "1e400", "#1"][: 4 * seed], np.inf)
    column = [*rng.choices(list(expected), k=2000), *expected, "", "", "NA", "NA", "NA"]
    text = "\n".join(column)
    assert Numerals.of(text).read(text, "point").tobytes() == np.array([*map(expected.get, column)]).tobytes()


def test_a_clean_file_reports_its_progress_and_can_be_stopped():
    content = b"x,y\n" + b"".join(b"%d.5,%d\n" % (row, row % 7) for row in range(40_000))
    shares = []
    with watched(shares.append):
        sheet._read(content, Dialect())
    assert shares == sorted(shares) and len({share for share in shares if 0 < share < 0.4}) > 2

    def stop(share):
        if 0.1 < share < 0.3:
            raise Interrupted

    with watched(stop), pytest.raises(Interrupted):
        sheet._read(content, Dialect())
