"""Cells that look like one thing and mean another, each beside the ordinary cells that resemble it."""

import json
from datetime import date, timedelta

import numpy as np
import pytest

from engine import api
from engine.data.tables.dates import date_texts
from engine.data.tables.preview import preview
from engine.data.tables.table import TableData
from engine.messages import SetupError

AREAS = [round(40 + i * 37 % 160 + i / 10, 1) for i in range(40)]
DAYS = [date(2021, 1, 14) + timedelta(17 * i) for i in range(40)]


@pytest.fixture
def data_with(write_table):
    def data(cells, name="x", **settings):
        path = write_table(**{name: cells}, y=np.arange(len(cells)) * 7 % 11 + 0.5)
        return TableData.build({"path": path, "target": "y", **settings}, "data.")

    return data


def first(data):
    return data.read().columns[0]


def codes(column):
    return [notice.code for notice in column.notices]


def fixed(data, notice):
    return preview(data).fixed(notice.fix.changes)


@pytest.mark.parametrize(
    ("names", "is_name"),
    [
        (["EU", "APAC", "NA"], True),
        (["EMEA", "Other", "NA"], True),
        (["eu", "apac", "na"], True),
        (["DE", "NO", "NA"], True),
        (["K", "Mg", "Na"], True),
        (["north", "south", "NA"], False),
        (["YES", "NO", "NA"], False),
        (["M", "F", "NA"], False),
        (["LOW", "HIGH", "NA"], False),
        (["TX", "CA", "NA"], False),
    ],
)
def test_na_is_a_name_only_among_codes_and_either_reading_can_be_asked_for(data_with, names, is_name):
    data = data_with(names * 5)
    assert (names[2] in first(data).categories) == is_name
    assert codes(first(data)) == ["assumed-category"] * is_name
    assert names[2] in first(data.changed(not_missing=["NA"])).categories
    assert names[2] not in first(data.changed(missing_values={"X": ["NA"]})).categories


def test_na_is_missing_among_codes_if_the_file_uses_it_among_numbers(write_table):
    data = TableData(path=write_table(zone=["RL", "RM", "NA"] * 5, y=["NA", *range(14)]))
    assert first(data).categories == ("RL", "RM")


@pytest.mark.parametrize("start", [90071992547409920, 10**15, 10**25, -(10**18)])
def test_long_identifiers_stay_apart(write_table, start):
    path = write_table(user=[start + i // 2 for i in range(40)], x=AREAS, y=AREAS[::-1])
    table = TableData(path=path, target="y", group="user").load()
    assert table.groups.max() == 19 and not table.notices


def test_identifiers_that_a_spreadsheet_has_rounded_are_named(write_table):
    path = write_table(user=[f"9.0072{i % 3}E+16" for i in range(40)], x=AREAS, y=AREAS[::-1])
    assert "groups may have merged" in TableData(path=path, target="y", group="user").load().notices[0].text


@pytest.mark.parametrize(
    ("others", "suspects"),
    [
        (AREAS, [-999]),
        (AREAS, [9999]),
        (AREAS, [-99.9]),
        (AREAS, [-1] * 3),
        (AREAS, [-200] * 3),
        (AREAS, [32767]),
        ([4 * area for area in AREAS], [999] * 3),
        (AREAS, [-9999, 998, 998, 998, 999]),
        ([1000 * area for area in AREAS], [-999]),
        ([area - 100 for area in AREAS], [-999]),
        (range(18, 66), [99] * 4),
        ([1, 2, 3, 4, 5] * 8, [9] * 3),
        (DAYS, ["1900-01-01"]),
    ],
)
def test_a_code_for_missing_is_a_gap_or_a_question_and_its_button_gives_the_other_reading(
    data_with, others, suspects
):
    data = data_with([*others, *suspects])
    (notice,) = first(data).notices
    assert (notice.code, notice.column) == ("suspect-code", "x")
    answers = first(data), first(fixed(data, notice))
    kept, cured = answers if notice.question else answers[::-1]
    assert np.isnan(cured.values).tolist() == [False] * len(others) + [True] * len(suspects)
    assert not np.isnan(kept.values).any() and not first(data.changed(not_missing=suspects)).notices


@pytest.mark.parametrize(
    "values",
    [
        [*range(18, 85), 99],
        [*range(900, 1100)],
        [49, 99, 149, 199, 299, 349, 999] * 4,
        [-1, 0, 1] * 9,
        [*range(-1, 30)] * 3,
        [1, 3, 9] * 9,
        [*AREAS, 5000],
        [*AREAS, *[0] * 9],
    ],
)
def test_ordinary_values_are_not_suspect(data_with, values):
    assert not first(data_with(values)).notices


def test_one_fix_serves_the_columns_that_share_a_code_and_keeps_earlier_ones(write_table):
    path = write_table(a=[*AREAS, -999], b=[-999, *AREAS], c=["n.d.", *range(-999, -959)])
    data = TableData(path=path, missing_values=("n.d.",))
    notice = first(data).notices[0]
    assert notice.fix.label == "Keep as a value in 2 columns"
    assert [np.isnan(c.values).sum() for c in fixed(data, notice).read().columns] == [0, 0, 1]


@pytest.mark.parametrize("cell", ["-999", "-999.0", "−999", "-999.000", "-9.99e2", "N.D."])
def test_a_declared_code_matches_however_it_is_spelt(data_with, cell):
    values = first(data_with([*AREAS, cell], missing_values='[-999, "n.d."]')).values
    np.testing.assert_array_equal(values, [*AREAS, np.nan])


def test_declared_codes_survive_json_and_apply_to_examples():
    data = {"path": "example:iris", "missing_values": {"petal width (cm)": [0.2], "species": ["virginica"]}}
    result = api.run("validation", {"data": data, "sweep.values": [5]})
    saved = json.loads(json.dumps(result.to_json()))
    assert saved["rows"] == 100 and "fills 29 missing numbers" in saved["warnings"][-1]["text"]
    again = type(result.setup).build(saved["setup"])
    assert again == result.setup and hash(again) == hash(result.setup)


@pytest.mark.parametrize("value", ["[null]", "[[1]]", "[true]", "[NaN]", '{"z": [1]}', "n.d."])
def test_a_faulty_list_of_codes_names_its_key(data_with, value):
    with pytest.raises(SetupError, match=r"data\.missing_values"):
        data_with(AREAS, missing_values=value).load()


@pytest.mark.parametrize("error", ["#NAME?", "#NULL!", "#SPILL!", "#WERT!", "#¡VALOR!", "#ЗНАЧ!", "Err:502"])
def test_a_spreadsheets_error_is_missing(data_with, error):
    assert np.isnan(first(data_with([*AREAS, error])).values[-1])
    assert first(data_with(["#wow!", "#FFF", error])).categories == ("#FFF", "#wow!")


def test_leading_zeros_make_categories_until_told_otherwise(data_with):
    data = data_with(["02134", "10001", "90210"] * 4)
    assert first(data).categories == ("02134", "10001", "90210")
    assert first(fixed(data, first(data).notices[0])).values[0] == 2134
    for numbers in (["01", "02", "12"], ["001.5", "010", "100"], ["007", "8", "900"]):
        assert first(data_with(numbers)).values.tolist() == list(map(float, numbers))


def test_postcodes_without_leading_zeros_are_categories(data_with):
    data = data_with([2134, 10001, 90210] * 4, "zip code")
    assert first(data).categories == ("2134", "10001", "90210")
    assert first(fixed(data, first(data).notices[0])).categories is None


@pytest.mark.parametrize("form", ["%Y%m%d", "%Y%m%d.0", "%Y%m%dT000000", "%Y%m%d0000", "%d%m%Y", "%m%d%Y"])
def test_dates_without_separators(data_with, form):
    assert date_texts(first(data_with([day.strftime(form) for day in DAYS])).values) == list(map(str, DAYS))


def test_numbers_of_six_or_eight_digits_are_dates_only_if_they_fit_a_calendar(data_with):
    assert first(data_with([day.strftime("%Y%m") for day in DAYS])).values[0] == 2021
    assert "If it holds dates" in first(data_with([day.strftime("%y%m%d") for day in DAYS])).notices[0].text
    for numbers in (range(20210001, 20210600), range(190000, 210000, 500)):
        assert first(data_with(numbers)).values.tolist() == list(numbers)


@pytest.mark.parametrize(
    "cell",
    [
        "1. März 2021",
        "Mrz 2021",
        "Montag, 1. März 2021",
        "1er mars 2021",
        "1 de marzo de 2021",
        "1 марта 2021",
    ],
)
def test_months_in_other_languages(data_with, cell):
    assert date_texts(first(data_with([cell] * 3)).values) == ["2021-03-01"] * 3


@pytest.mark.parametrize(
    ("usual", "other"), [("${}", "¥{}"), ("${}", "￥{}"), ("{} €", "{} £"), ("USD {}", "€{}")]
)
def test_a_second_currency_is_refused_with_its_line(data_with, usual, other):
    data = data_with([(other if i % 4 == 3 else usual).format(area) for i, area in enumerate(AREAS)])
    with pytest.raises(SetupError, match=r"line 5 has .* one currency"):
        data.load()
    assert np.isnan(first(data.changed(numeric=["x"])).values).sum() == 10


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["3.2k", "950", "1.5M"], [3200, 950, 1.5e6]),
        (["3,2 k", "950", "12 k"], [3200, 950, 12000]),
        (["1,2 Mio. €", "950 €", "3 Tsd. €"], [1.2e6, 950, 3000]),
        (["$3K", "-$2m", "$1.5bn"], [3000, -2e6, 1.5e9]),
        (["300 K", "295.5 K", "4 K"], [300, 295.5, 4]),
        (["USD 5", "$6", "$7"], [5, 6, 7]),
        ([f"{area}kg" for area in AREAS], AREAS),
        ([f"{area} m2" for area in AREAS], AREAS),
        (["01:22.6", "59.8", "75:00.25"], [82.6, 59.8, 4500.25]),
        (["58:40", "1:02:10", "59:00"], [3520, 3730, 3540]),
        (["−1:30:00", "30:00:00", "0:00:01,5"], [-5400, 108000, 1.5]),
        (["1 days 06:00:00", "-1 day, 22:30:00", "PT1M2.5S"], [108000, -5400, 62.5]),
    ],
)
def test_scales_units_and_times(data_with, cells, values):
    assert first(data_with(cells)).values.tolist() == values


@pytest.mark.parametrize("names", [["4K", "5K", "8K"], ["1B", "2B", "3B"], ["1:5", "6:10", "11:15"]])
def test_names_that_look_like_quantities_stay_names(data_with, names):
    assert set(first(data_with(names * 5)).categories) == set(names)


def test_a_bare_number_among_hours_is_not_taken_for_seconds(data_with):
    assert 'line 22 has "8"' in first(data_with([*(f"{i}:30" for i in range(20)), "8"])).fault.reason


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([f"{i}.5 {('m2', 'sqft')[i % 2]}" for i in range(60)], 'units: "m2" on line 2, "sqft" on line 3'),
        ([f"{i % 28 + 1} tammikuuta {1990 + i}" for i in range(60)], "seems to hold dates"),
        ([f"{i}-{i + 5}" if i % 2 else i for i in range(60)], 'text, such as "1-6" on line 3'),
    ],
)
def test_why_a_column_is_text_is_said_for_a_feature_and_for_a_target(data_with, cells, cause):
    for target in "xy":
        with pytest.raises(SetupError) as refusal:
            data_with(cells, target=target).load()
        assert cause in refusal.value.reason and "identifier" not in refusal.value.reason


@pytest.mark.parametrize(
    ("odd", "said", "count"),
    [
        ("East.", ["merged-categories"], 5),
        ("east ;", ["merged-categories"], 5),
        ("Eats", ["similar-categories"], 6),
        ("East?", ["similar-categories"], 6),
        ("North-East", ["similar-categories"], 6),
        ("Zurich", ["similar-categories"], 6),
        ("West", [], 6),
        ("Type B", [], 6),
        ("AA-", [], 6),
    ],
)
def test_a_slip_in_a_category_is_merged_or_named(data_with, odd, said, count):
    column = first(data_with([*["East", "North East", "Zürich", "Type A", "AA"] * 10, odd]))
    assert (codes(column), len(column.categories)) == (said, count)


def test_a_nearly_empty_column_is_counted_and_not_rounded(data_with):
    notices = data_with([*range(13), *[""] * 2917]).load().notices
    assert '"x" has a value in only 13 of the 2,930 rows.' in [notice.text for notice in notices]
