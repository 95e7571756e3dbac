import json

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from andon.mcp.tools import TOOLS
from tests.server.room import furnished

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["every", "at", "latitude"]), inner),
    max_leaves=3,
)


@pytest.fixture
def room(andon):
    with furnished(andon) as room:
        yield room


def text(result):
    [content] = result["content"]
    return content["text"]


def test_a_label_is_told_only_by_a_choice_of_its_own(room):
    room.andon.client.post("/emit", {"agent": "claude", "session": "1", "event": "done", "project": "shop"})
    room.andon.client.post("/unread", {"session": "shop"})
    settings = (room.andon.folder / "config.toml").read_text()
    for choice, label in (("projects", ""), ("labels", "shop")):
        room.andon.configure(f"{settings}\n[mcp]\n{choice} = true\n")
        room.andon.client.post("/reload")
        result = room.call("agent_status")["structuredContent"]
        assert (result["text"], result["unread"]) == ("Claude in shop has finished, and is unread.", 1)
        assert [(each["unread"], each["label"]) for each in result["sessions"]] == [(True, label)]


@pytest.mark.journey
def test_every_tool_acts_and_answers_in_its_schema_and_in_words(room):
    tools = {tool["name"]: tool for tool in room.ask("tools/list")["result"]["tools"]}
    unused = set(tools)

    def call(name, **arguments):
        jsonschema.validate(arguments, tools[name]["inputSchema"])
        result = room.call(name, **arguments)
        jsonschema.validate(result["structuredContent"], tools[name]["outputSchema"] | {"additionalProperties": False})
        assert not result["isError"], result
        assert text(result).endswith(".") and not set(text(result)) & set("{}[]_#`")
        unused.discard(name)
        return result["structuredContent"]

    assert call("set_lights", lights=["Kitchen"], color="red", brightness=50)["deliveries"][0]["result"] == "verified"
    assert room.bulb.color == "#ff0000"
    call("step_brightness", by=25)
    assert call("get_lights")["lights"][0]["brightness"] == room.bulb.values["brightness"] == 75
    call("toggle_lights")
    assert room.bulb.color is None
    call("say", sentence="Alexa, make the kitchen blue", dry_run=True)
    assert room.bulb.color is None
    call("say", sentence="Alexa, make the kitchen blue")
    assert call("get_weather", place="Paris")["weather"]["condition"] == "overcast"
    assert call("leave")["away"] and room.bulb.color is None
    assert not call("come_home")["away"] and room.bulb.color == "#0000ff"
    assert call("match_weather")["weather"]["credits"] and room.bulb.values["saturation"] < 50
    [routine] = call("cycle_color", when={"every": 60})["routines"]
    assert [each["every"] for each in call("list_routines")["routines"]] == [60]
    assert len(call("stop_routines", ids=[routine["id"]])["stopped"]) == 1
    call("agent_status")
    assert unused == set()


def test_no_tool_clears_a_wait_and_project_names_stay_here_until_they_are_shared(room):
    for session, event in enumerate(["waiting", "working"]):
        emission = {"agent": "claude", "session": str(session), "event": event, "project": "moonshot"}
        room.andon.client.post("/emit", emission)
    sentences = ["who is waiting", "acknowledge everything", "stop everything", "clear the wait"]
    results = [room.call("say", sentence=sentence) for sentence in sentences] + [room.call(name) for name in TOOLS]
    assert "moonshot" not in json.dumps(results).lower()
    assert room.andon.status()["state"] == "waiting"
    status = room.call("agent_status")
    assert [each["state"] for each in status["structuredContent"]["sessions"]] == ["waiting", "working"]
    assert "claude" in text(status).lower() and text(status).endswith("1 working.")

    room.configure("[mcp]\nprojects = true")
    room.andon.client.post("/reload")
    for result in room.call("agent_status"), room.call("say", sentence="who is waiting"):
        assert result["structuredContent"]["sessions"][0]["project"] == "moonshot"


def test_a_bad_call_names_its_cause_and_changes_nothing(room):
    for name, arguments, cause in [
        ("set_lights", {"brightness": 150}, "150 is out of range"),
        ("set_lights", {"light": "kitchen", "on": False}, "unknown field `light`"),
        ("set_lights", {"lights": ["garage"], "on": False}, "garage"),
        ("set_lights", {"on": "no"}, "Expected `bool"),
        ("cycle_color", {"when": {"every": 0.1}}, "once a second"),
        ("get_lights", {"do": "leave"}, "not valid"),
        ("say", {"sentence": "kitchen off " * 100}, "000 characters"),
        ("say", {"sentence": "match the weather", "position": {"latitude": 91, "longitude": 0}}, "latitude"),
        ("say", {}, "sentence"),
    ]:
        result = room.call(name, **arguments)
        assert result["isError"] and cause in text(result), result
    assert room.bulb.writes == []
    assert "set_lights" in room.ask("tools/call", name="acknowledge")["error"]["message"]
    assert "error" in room.ask("resources/read", uri="ui://andon/other.html")
    assert room.post(b"{")[1]["error"]["code"] == -32700

    fields = st.sampled_from(["lights", "on", "brightness", "color", "when", "by", "ids", "sentence", "position"])

    @given(st.sampled_from(list(TOOLS)), st.dictionaries(fields, JSON, min_size=1, max_size=2))
    def any_arguments_get_a_sentence(name, arguments):
        assert text(room.call(name, **arguments))

    any_arguments_get_a_sentence()


def test_a_bulb_that_drops_writes_is_an_error_with_its_tries(room):
    room.bulb.faults.dropped_writes = 100
    result = room.call("set_lights", color="red")
    [delivery] = result["structuredContent"]["deliveries"]
    assert result["isError"] and delivery["result"] == "error" and len(delivery["tries"]) == 3


def test_it_agrees_on_the_clients_version_and_serves_a_card_that_needs_nothing_else(room):
    for asked, agreed in [("2025-11-25", "2025-11-25"), ("2025-03-26", "2025-03-26"), ("2020-01-01", "2025-11-25")]:
        params = {"protocolVersion": asked, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        _, reply = room.post({"jsonrpc": "2.0", "id": "first", "method": "initialize", "params": params})
        assert (reply["id"], reply["result"]["protocolVersion"]) == ("first", agreed)
        assert "io.modelcontextprotocol/ui" in reply["result"]["capabilities"]["extensions"]
    assert room.post({"jsonrpc": "2.0", "method": "notifications/initialized"}) == (202, None)

    [uri] = {tool["_meta"]["ui"]["resourceUri"] for tool in room.ask("tools/list")["result"]["tools"]}
    [card] = room.ask("resources/read", uri=uri)["result"]["contents"]
    assert card["mimeType"] == "text/html;profile=mcp-app"
    assert "ui/initialize" in card["text"] and not any(each in card["text"] for each in ("import ", "src=", "url("))


def test_what_a_client_says_is_never_logged(andon, capfd):
    with furnished(andon) as room:
        room.call("say", sentence="my secret plan")
        room.ask("tools/call", name=["my secret plan"])
        room.post({"my secret plan": 1})
        room.post({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": ["my secret plan"]}})
        room.andon.stop()
    log = capfd.readouterr().err
    assert "andon is running" in log and "secret" not in log
    files = [path for path in room.andon.folder.rglob("*") if path.is_file()]
    assert not any(b"secret" in path.read_bytes() for path in files)


def test_the_list_of_tools_is_short_and_null_means_left_out(room):
    assert len(json.dumps(room.ask("tools/list"), separators=(",", ":"))) < 32_000
    assert not room.call("set_lights", lights=None, on=None, color="red", when=None)["isError"]
    assert room.bulb.color == "#ff0000"
