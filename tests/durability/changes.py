"""Single changes, each with what it does to the facts. One that makes no sense just now is None."""

from typing import Any

from . import facts
from .client import ASSETS, Change, Client
from .ledger import ANYTHING, AT_ONCE, Facts


def by_http(client: Client, id: str, line: str, body: Any, changed: Facts, delay: float = AT_ONCE) -> Change:
    """`line` is a method and a path within the scene."""
    method, _, path = line.partition(" ")
    subjects = {id, changed.get("photo", id)}
    return Change(
        f"{method} /v1/scenes/{id}{path}", body, subjects, lambda due: client.ledgers[id].change(changed, due), delay
    )


def by_socket(client: Client, id: str, message: dict[str, Any], changed: Facts) -> Change:
    change = by_http(client, id, "", message, changed, client.delay(id))
    change.line = f"SOCKET {id}"
    return change


def set_either_way(client: Client, id: str, layer: str | None, params: dict[str, Any], changed: Facts) -> Change:
    if client.chance.random() < 0.4:
        return by_socket(client, id, {"type": "set", "params": params} | ({"layer": layer} if layer else {}), changed)
    return by_http(client, id, f"PATCH /layers/{layer}" if layer else "PATCH", params, changed)


def act_either_way(client: Client, id: str, layer: str, action: str, args: dict[str, Any], changed: Facts) -> Change:
    if client.chance.random() < 0.5:
        return by_socket(client, id, {"type": "action", "layer": layer, "action": action, "args": args}, changed)
    return by_http(client, id, f"POST /layers/{layer}/actions/{action}", args, changed, client.delay(id))


def some_photo(client: Client) -> str:
    return client.chance.choice([facts.BUILT_IN, *client.assets()])


def create(client: Client, id: str, slow: bool = False) -> Change:
    document, made = facts.new_scene(next(client.numbers), some_photo(client), client.chance.random() < 0.25, slow)
    made |= {"waste": ANYTHING} if slow else {}
    line = f"POST /v1/scenes?id={id}"
    return Change(line, document, {id, made["photo"]}, lambda due: client.ledgers[id].replace(made, due))


def restore(client: Client, id: str) -> Change | None:
    """Restores a snapshot in place, or as a new scene. Its picture comes back if that name is free."""
    fitting = [one for one in client.snapshots if not one.asset or client.facts(one.facts["photo"]) in ({}, one.asset)]
    if not fitting:
        return None
    snapshot = client.chance.choice(fitting)
    photo = snapshot.facts["photo"]

    def enter(due: float) -> None:
        client.ledgers[id].replace(snapshot.facts, due)
        if snapshot.asset:
            client.ledgers[photo].replace(snapshot.asset, due)

    line = f"PUT /v1/scenes/{id}/snapshot" if client.facts(id) else f"POST /v1/scenes?id={id}"
    return Change(line, snapshot.file, {id, photo}, enter)


def delete(client: Client, id: str) -> Change:
    return Change(f"DELETE /v1/scenes/{id}", None, {id}, lambda due: client.ledgers[id].replace({}, due))


def restart(client: Client, id: str, seed: int | None = None) -> Change:
    now = client.facts(id)
    fresh = facts.restarted(seed or now["seed"], now["land"][0])
    line, body = (f"PATCH /v1/scenes/{id}", {"seed": seed}) if seed else (f"POST /v1/scenes/{id}/restart", None)
    return Change(line, body, {id}, lambda due: client.ledgers[id].restart(fresh, due))


def reseed(client: Client, id: str) -> Change:
    return restart(client, id, next(client.numbers))


def resize(client: Client, id: str) -> Change:
    width = client.chance.randint(16, 64)
    return set_either_way(client, id, None, {"size": [width, 32]}, {"size": width})


def scale_time(client: Client, id: str) -> Change:
    scale = client.chance.choice([0.25, 0.5, 1, 2])
    return set_either_way(client, id, None, {"time_scale": scale}, {"time_scale": scale})


def set_pond(client: Client, id: str) -> Change:
    speed, damping = facts.speed(next(client.numbers)), client.chance.randint(0, 5)
    return set_either_way(client, id, "pond", {"speed": speed, "damping": damping}, {"pond": (speed, damping)})


def drag_slider(client: Client, id: str) -> Change | None:
    """Sets a value over a socket, and then the same one over HTTP."""
    if id not in client.idle_scenes():
        return None
    speed = facts.speed(next(client.numbers))
    params, changed = {"speed": speed}, {"pond": (speed, client.facts(id)["pond"][1])}
    client.make(by_socket(client, id, {"type": "set", "layer": "pond", "params": params}, changed))
    return by_http(client, id, "PATCH /layers/pond", params, changed)


def set_photo(client: Client, id: str) -> Change:
    photo = some_photo(client)
    return set_either_way(client, id, "photo", {"source": photo}, {"photo": photo})


def add_or_remove_layer(client: Client, id: str) -> Change:
    extras = client.facts(id)["extras"]
    if len(extras) > client.chance.randint(0, 2):
        return by_http(client, id, f"DELETE /layers/{extras[0]}", None, {"extras": extras[1:]})
    layer = {"kind": client.chance.choice(["water", "ripples"]), "name": f"extra{next(client.numbers)}"}
    return by_http(client, id, "POST /layers", layer, {"extras": (*extras, layer["name"])})


def put_script(client: Client, id: str) -> Change:
    version = next(client.numbers)
    return by_http(
        client, id, "PUT /script", facts.script(version).encode(), {"script": (version, facts.speed(version))}
    )


def import_height(client: Client, id: str) -> Change:
    side, height = client.chance.choice([8, 12, 16]), 10 * next(client.numbers)
    line = f"PUT /layers/land/fields/height.f32?size={side},{side}"
    return by_http(client, id, line, facts.level(side, height), {"land": (side, height, 0, 0)}, client.delay(id))


def import_water(client: Client, id: str) -> Change:
    (side, height, brushed, _), depth = client.facts(id)["land"], next(client.numbers)
    line, changed = f"PUT /layers/land/fields/water.f32?size={side},{side}", {"land": (side, height, brushed, depth)}
    return by_http(client, id, line, facts.level(side, depth), changed, client.delay(id))


def brush(client: Client, id: str) -> Change:
    (side, height, brushed, water), amount = client.facts(id)["land"], client.chance.randint(1, 9)
    args, changed = {"cell": [4, 4], "radius": 2, "amount": amount}, {"land": (side, height, brushed + amount, water)}
    return act_either_way(client, id, "land", "brush", args, changed)


def add_or_remove_effect(client: Client, id: str) -> Change:
    effects = client.facts(id)["effects"]
    if len(effects) > client.chance.randint(0, 2):
        return act_either_way(client, id, "tank", "remove_effect", {"id": effects[0]}, {"effects": effects[1:]})
    effect = {"id": f"effect{next(client.numbers)}", "type": "sine", "at": [3, 3]}
    return act_either_way(client, id, "tank", "add_effect", effect, {"effects": (*effects, effect["id"])})


def send_event(client: Client, id: str) -> Change:
    note = next(client.numbers)
    if client.chance.random() < 0.5:
        return by_socket(client, id, {"type": "event", "name": "note", "data": note}, {"note": note})
    return by_http(client, id, "POST /events/note", note, {"note": note}, client.delay(id))


def step(client: Client, id: str) -> Change | None:
    now, ticks = client.facts(id), client.chance.randint(1, 5)
    if now["running"]:
        return None
    return by_http(client, id, "POST /step", {"ticks": ticks}, {"tick": now["tick"] + ticks}, client.delay(id))


def put_asset(client: Client, _: str) -> Change:
    name, file = client.chance.choice(ASSETS), facts.picture(next(client.numbers))
    stored = facts.of_asset(file)
    return Change(f"PUT /v1/assets/{name}", file, {name}, lambda due: client.ledgers[name].replace(stored, due))


def removal(client: Client, name: str) -> Change:
    return Change(f"DELETE /v1/assets/{name}", None, {name}, lambda due: client.ledgers[name].replace({}, due))


def delete_asset(client: Client, _: str) -> Change | None:
    unused = [name for name in client.assets() if not client.is_used(name)]
    return removal(client, client.chance.choice(unused)) if unused else None
