import inspect

from streamlit import config, net_util
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import ScriptRunContext
from streamlit.web.server.server_util import is_url_from_allowed_origins

from app.scenes.scene import Scene
from app.scenes.sources import SAMPLES, UPLOAD, Upload
from app.scenes.workspace import Workspace
from app.ui.offline import stay_offline
from app.ui.visitors import Visitors


def test_results_go_soon_and_the_upload_only_when_nobody_can_come_back():
    visitors, here, gone = Visitors(patience=100), Workspace(), Workspace()
    for name, ws in {"here": here, "gone": gone}.items():
        ws.open(Scene(UPLOAD, model="linear"), Upload("iris.csv", SAMPLES["iris"].content()))
        visitors.note(ws, name, now=0)
    models, means = (here.stage.model, gone.stage.model), gone.stage.means
    assert visitors.sweep("here".__eq__, now=50)
    assert not visitors.sweep("here".__eq__, now=60)
    assert gone.stage.model is not models[1]
    assert gone.stage.means == means
    assert visitors.sweep("here".__eq__, now=101)
    assert (gone.upload, gone.scene) == (None, Scene())
    assert here.stage.model is models[0]


def test_a_foreign_page_is_refused_without_a_look_up(monkeypatch):
    for name in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, name, lambda: "page.invalid")
    assert is_url_from_allowed_origins("http://page.invalid"), "the look-ups have moved"
    stay_offline()
    assert not is_url_from_allowed_origins("http://page.invalid")


def test_the_undocumented_parts_of_streamlit_that_we_use_are_there():
    assert list(inspect.signature(Runtime.is_active_session).parameters) == ["self", "session_id"]
    assert "session_id" in inspect.signature(ScriptRunContext).parameters
    assert "runner.postScriptGC" in config.get_config_options()
