"""The page for several columns, in Streamlit's test harness."""

import base64
import json

import numpy as np
import pandas as pd
import pytest

from tests.driving import control, has_chart, open_app, study_of, visit

TABS = ["Contours", "Surface", "Pairs", "Conditional", "Dependence", "Samples", "Autoencoder"]
PCA = ["Projection", "Explained variance", "Loadings", "Held-out likelihood", "Whitening"]
VIEWS = [
    *({"joint_view": tab} for tab in TABS),
    {"joint_view": "Autoencoder", "autoencoder_view": "Real and sampled"},
    *({"joint_view": "PCA", "pca_view": view} for view in PCA),
]


def csv(frame):
    return frame.to_csv(index=False).encode()


def showing(app, view):
    return visit(app, "multivariate", view=view)


def spec(app):
    return app.get("plotly_chart")[0].proto.spec


def test_every_view_draws_one_chart():
    app = open_app("multivariate", label="species")
    for view in VIEWS:
        assert len(showing(app, view).get("plotly_chart")) == 1, view


@pytest.mark.parametrize("model", ["kde", "copula_mixture", "pca_kde", "independent"])
def test_other_models_draw(model):
    app = open_app("multivariate", view={"joint_model": model})
    assert has_chart(app)
    assert has_chart(showing(app, {"joint_model": model, "joint_view": "Conditional"}))


def test_settings_live_in_the_study_and_bad_ones_are_ignored():
    app = open_app(
        "multivariate", view={"joint:mixture:covariance": 7}, picked_columns={"joint_x": ["gone"]}
    )
    control(app, "Components").set_value("2").run()
    assert study_of(app).view["joint:mixture:components"] == 2
    assert "In use: components 2" in [caption.value for caption in app.caption]


def test_a_tiny_table_gets_a_chart_or_a_reason():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(5, 8))).add_prefix("v")
    app = open_app("multivariate", content=csv(frame))
    for view in VIEWS:
        showing(app, view | {"joint_model": "pca"})
        assert has_chart(app) or app.error or app.info, view


def test_labels_follow_counted_and_incomplete_rows():
    x = np.arange(40.0)
    frame = pd.DataFrame({"x": x, "y": np.sin(x), "n": x % 3, "side": np.where(x < 10, "<b>", "z")})
    frame.loc[1, "y"] = np.nan
    roles = {"columns": ("x", "y"), "weights": "n", "weight_kind": "counts", "label": "side"}
    traces = json.loads(spec(open_app("multivariate", content=csv(frame), **roles)))["data"]
    assert [trace["name"] for trace in traces[:2]] == ["&lt;b&gt;", "z"]
    assert (
        len(base64.b64decode(traces[0]["x"]["bdata"])) / 8 == frame.dropna().query("x < 10").n.sum()
    )


def test_no_chart_grows_with_the_rows():
    def sizes(rows):
        frame = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 2)), columns=["a", "b"])
        app = open_app("multivariate", content=csv(frame), view={"joint_model": "normal"})
        views = [{"joint_view": tab, "joint_model": "normal"} for tab in TABS[:4]]
        return [len(spec(showing(app, view))) for view in views]

    np.testing.assert_allclose(sizes(30_000), sizes(2000), rtol=0.1)


def test_the_digits_are_drawn_as_images_while_every_pixel_is_chosen():
    view = {"joint_view": "Samples", "joint_model": "normal_diagonal"}
    app = open_app("multivariate", sample="digits", view=view)
    assert json.loads(spec(app))["data"][0]["type"] == "heatmap"
    visit(app, "multivariate", columns=("px_3_3", "px_4_4"))
    assert json.loads(spec(app))["data"][0]["type"] == "scatter"
