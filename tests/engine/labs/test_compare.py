import pytest
from pytest import approx

from engine import api
from engine.messages import SetupError


@pytest.mark.parametrize("data", [{"n": 15}, {"kind": "classes", "n": 30}, {"path": "example:iris"}])
def test_each_model_gets_the_figures_that_it_has_alone(data):
    models = [{"degree": 1, "alpha": 1}, {"kind": "forest", "trees": 3}, {"kind": "tree"}]
    together = api.run("compare", {"data": data, "models": models, "runs": 6}).to_json()["models"]
    for model, figures, value in zip(models, together, (1, None, 3), strict=True):
        alone = api.run(
            "tradeoff", {"data": data, "model": model, "sweep.values": [value], "runs": 6}
        ).to_json()
        assert [figures[name] for name in ("test_error", "variance")] == approx(
            [alone["test_error"], alone["variance"]]
        )


def test_the_reading_names_a_winner_only_when_it_is_clear():
    def first_sentence(*models):
        return api.run("compare", {"models": models, "runs": 200}).reading.sentences[0]

    assert first_sentence({"kind": "linear"}, {"k": 3}) == "Lowest test error: 3-NN."
    assert "3-NN (2) is within Monte-Carlo error" in first_sentence({"k": 3}, {"k": 3})


@pytest.mark.parametrize(
    ("models", "named"),
    [
        ([], "models: must be a list of 1 to 8"),
        ([{"k": 1}] * 9, "models: must be a list of 1 to 8"),
        ([{"k": 1}, {"kind": "knn", "k": 0}], "models[1].k"),
        ([{"kind": "forrest"}], '"forest"'),
        ([3], "models[0]"),
        ([{"k": 1}, {"k": 50}], "models: 50-NN"),
    ],
)
def test_a_bad_list_is_refused_by_name(models, named):
    with pytest.raises(SetupError) as refusal:
        api.run("compare", {"models": models})
    assert named in str(refusal.value)
