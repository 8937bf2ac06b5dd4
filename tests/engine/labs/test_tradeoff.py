import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm

from engine import api
from engine.evaluation.folds import shuffled_fold, slack
from engine.labs import LABS


def run(**settings):
    return api.run("tradeoff", settings).to_json()


@pytest.mark.parametrize(("degree", "bias2", "variance"), [(0, 0.5, 0.25), (1, 0.2067, 1.6763)])
def test_two_points_of_a_sine(degree, bias2, variance):
    """Abu-Mostafa, Magdon-Ismail and Lin, Learning from Data, example 2.8."""
    data = {"f": "sin(pi*x)", "low": -1, "high": 1, "sigma": 0, "n": 2}
    result = run(data=data, model={"degree": degree}, sweep={"values": [degree]}, runs=20_000)
    for name, exact in (("bias2", bias2), ("variance", variance)):
        assert abs(result[name] - exact) < 3.5 * result["standard_error"][name] < 0.06 * exact


def test_neighbours_on_fixed_inputs_have_variance_noise_over_k():
    result = run(
        data={"design": "even", "n": 40, "sigma": 0.5}, model={"k": 5}, sweep={"values": [10, 1]}, runs=4000
    )
    assert {p["value"]: p["variance"] for p in result["sweep"]} == approx({10: 0.025, 1: 0.25}, rel=0.04)
    assert result["variance"] == approx(0.05, rel=0.04)
    assert result["sweep"][1]["train_error"] == 0


def test_least_squares_on_fixed_inputs_matches_its_closed_form_out_to_the_edges():
    n, degree = 40, 16
    data = {"f": "x", "low": -1, "high": 1, "sigma": 1, "n": n, "design": "even"}
    result = run(data=data, model={"degree": degree}, sweep={"values": [degree]}, runs=20_000)
    design = np.polynomial.legendre.legvander((2 * np.arange(n) + 1) / n - 1, degree)
    exact = np.diag(np.linalg.inv(design.T @ design)) @ (1 / (2 * np.arange(degree + 1) + 1))
    assert result["variance"] == approx(exact, rel=0.02)
    assert result["train_error"] == approx(1 - (degree + 1) / n, rel=0.01)


def test_few_runs_do_not_inflate_bias():
    settings = {"model": {"kind": "tree", "depth": None}, "sweep": {"values": [None]}, "runs": 9}
    assert np.mean([run(**settings, seed=seed)["bias2"] for seed in range(100)]) == approx(0.0054, abs=0.002)


def test_training_error_never_rises_with_degree():
    result = run(
        data={"f": "sin(x/20)", "low": 1000, "high": 1200, "n": 30},
        sweep={"values": list(range(26))},
        runs=30,
    )
    assert np.all(np.diff([point["train_error"] for point in result["sweep"]]) <= 0)


@pytest.mark.parametrize(
    ("degree", "codes"),
    [(1, []), (10, ["unstable-variance"]), (22, ["unstable-variance", "underdetermined"])],
)
def test_shaky_polynomials_are_flagged(degree, codes):
    assert [w["code"] for w in run(model={"degree": degree}, sweep={"values": [degree]})["warnings"]] == codes


def test_any_numeric_setting_can_be_swept():
    sweep = run(data={"design": "even"}, model={"degree": 7}, sweep={"parameter": "alpha"}, runs=200)["sweep"]
    assert np.all(np.diff([point["variance"] for point in sweep]) < 0)
    assert sweep[-1]["bias2"] > 0.4 > 0.01 > sweep[0]["bias2"]


def test_one_neighbour_on_gaussians_nears_cover_and_harts_limit():
    result = run(data={"kind": "classes", "n": 400}, model={"k": 1}, sweep={"values": [1]}, runs=60)
    assert result["noise"] == approx(norm.cdf(-1), abs=1e-4)
    assert result["test_error"] == approx(0.2248, abs=0.008)
    assert result["noise"] + result["bias_effect"] + result["variance_effect"] == approx(result["test_error"])


def test_disjoint_pairs_recover_the_true_split_on_a_table(write_table):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 6, 3000)
    data = {"path": write_table(x=x, y=np.sin(x) + rng.normal(0, 0.3, 3000)), "target": "y"}
    result = run(data=data, model={"k": 1}, sweep={"values": [1]}, runs=30)
    assert (result["variance"], result["bias2_plus_noise"]) == approx((0.09, 0.09), rel=0.1)
    assert (result["bias2"], result["noise"], result["measured_at_n"]) == (None, None, 1350)


def test_the_brier_score_is_summed_over_classes():
    result = run(data={"path": "example:iris"}, model={"degree": 0}, sweep={"values": [0]}, runs=40)
    assert result["test_error"] == approx(2 / 3, abs=0.02)


def test_moving_along_the_sweep_needs_no_new_fit():
    lab = LABS["tradeoff"]
    assert lab.plan(lab.setup.build({"model.degree": 2})) == lab.plan(lab.setup.build({"model.degree": 7}))


@pytest.mark.parametrize(
    ("degree", "words"),
    [
        (1, "is bias²"),
        (1, "With degree 6"),
        (6, "No other value"),
        (18, "is variance"),
        (18, "less variance"),
    ],
)
def test_the_reading_follows_the_numbers(degree, words):
    reading = " ".join(
        run(data={"n": 40, "sigma": 0.5, "design": "even"}, model={"degree": degree})["reading"]
    )
    assert words in reading.replace("variance drops", "less variance")


def test_one_fits_error_is_its_distance_from_the_truth_plus_noise():
    result = api.run("tradeoff", {"model.kind": "knn", "runs": 20})
    picture, weights = result.errors.picture, result.setup.data.grid().weights
    distance = (picture.fits[result.axis.current, 7] - picture.truth) ** 2 @ weights
    shown = [float(term.value) for term in result.reading_of_fit(7).terms]
    assert shown == approx([distance + 0.09, distance, 0.09], abs=6e-4)


def test_small_units_keep_their_digits_and_only_an_exact_fit_is_called_so():
    tiny = api.run("tradeoff", {"data": {"f": "1e-9*sin(x)", "sigma": 3e-10}, "model.k": 3})
    assert tiny.reading.terms[3].value == "9.00e−20" and "no error" not in tiny.reading.sentences[0]
    assert run(data={"f": "x", "sigma": 0}, model={"degree": 1})["test_error"] == 0


def test_bias_is_not_claimed_beside_runaway_variance():
    assert "cannot be measured" in " ".join(run(model={"degree": 15})["reading"])


UNCHECKED = {"ignore_checks": ["duplicate-rows"]}


def test_groups_never_span_two_parts(write_table):
    """Each subject's rows are identical, so a neighbour from the same subject would make no error."""
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 100)).repeat(3, axis=1)
    data = {"path": write_table(x=x, who=np.arange(100).repeat(3), y=y), "target": "y", "features": ["x"]}
    leaky, honest = (
        run(data=data | group, model={"k": 1}, runs=30) for group in (UNCHECKED, {"group": "who"})
    )
    assert leaky["test_error"] < 0.5 * honest["test_error"]
    problem = LABS["tradeoff"].plan(LABS["tradeoff"].setup.build({"data": data | {"group": "who"}})).problem
    for number in range(20):
        fold = shuffled_fold(problem.table, problem.held, 0, number)
        first, second = fold.pair(problem.n, slack(problem.table))
        subjects = [set(rows // 3) for rows in (fold.test, first.train, second.train)]
        assert sum(map(len, subjects)) == len(set.union(*subjects))
