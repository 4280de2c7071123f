"""Races and long work, and the choice of what to do next."""

import time
from collections.abc import Callable

from . import changes, facts
from .client import ASSETS, SCENES, Change, Client, Snapshot
from .ledger import ANYTHING, NEVER
from .server import Broken

# It does something to a scene, or gives a change that is yet to be sent.
Move = Callable[[Client, str], Change | None]


def delete_used_asset(client: Client, id: str) -> None:
    if (name := client.facts(id)["photo"]) != facts.BUILT_IN:
        change = changes.removal(client, name)
        if (answer := client.hear(change, client.send(change))).status != 409:
            raise Broken(f"{change} gave {answer}, though {id} uses it")


def race_for_asset(client: Client, id: str) -> None:
    """Deletes an asset while a PATCH takes it up."""
    if deleting := changes.delete_asset(client, id):
        (name,) = deleting.subjects
        both = [deleting, changes.by_http(client, id, "PATCH /layers/photo", {"source": name}, {"photo": name})]
        client.chance.shuffle(both)
        sent = [(change, client.send(change)) for change in both]
        statuses = sorted(client.hear(change, pending).status for change, pending in sent)
        if statuses not in ([200, 409], [204, 409], [204, 422]):
            raise Broken(f"exactly one of the two should be refused, but they gave {statuses}")


def take_snapshot(client: Client, id: str) -> None:
    now = client.facts(id)
    client.note(f"GET /v1/scenes/{id}/snapshot")
    asset = client.facts(now["photo"]) if now["photo"] in ASSETS else {}
    client.snapshots.append(Snapshot(client.server.read(f"GET /v1/scenes/{id}/snapshot"), now, asset))


def start_erosion(client: Client, id: str) -> None:
    client.note(line := f"POST /v1/scenes/{id}/layers/waste/actions/erode")
    client.eroding[id] = client.server.send(line, facts.ENDLESS)
    client.ledgers[id].change({"waste": ANYTHING}, NEVER)
    client.server.await_status(id, "erodes", lambda status: status["progress"] is not None)


def erode_briefly(client: Client, id: str) -> None:
    client.make(changes.by_http(client, id, "POST /layers/waste/actions/erode", {"method": "paths"}, {}))
    enter_waste(client, id)


def enter_waste(client: Client, id: str) -> None:
    """An erosion has just answered. What it did is read, since it cannot be foretold."""
    due = time.monotonic() + client.delay(id)
    client.ledgers[id].change({"waste": facts.read_waste(client.server, id)}, due)


def start_slowly(client: Client, id: str) -> None:
    change = changes.create(client, id, slow=True)
    client.starting[id] = change, client.send(change)
    change.enter(NEVER)
    client.server.await_status(
        id, "starts", lambda status: status["state"] == "starting" and status["progress"] is not None
    )


def cancel(client: Client, id: str) -> None:
    client.make(changes.by_http(client, id, "POST /cancel", None, {}))
    if id in client.starting:
        if not (answer := client.hear(*client.starting.pop(id))).ok:
            raise Broken(f"a create whose `on_start` was cancelled gave {answer}")
    elif (answer := client.eroding.pop(id)()).status != 409:
        raise Broken(f"a cancelled erosion gave {answer}")
    enter_waste(client, id)


def delete_busy(client: Client, id: str) -> None:
    client.make(changes.delete(client, id))
    pending = client.starting.pop(id)[1] if id in client.starting else client.eroding.pop(id)
    if (answer := pending()).status not in (404, 409):
        raise Broken(f"the work of a deleted scene gave {answer}")


# Moves with their weights. Those that give a change can also be in flight when the server ends.
SLOWLY_SAVED: dict[Move, int] = {
    changes.import_height: 2,
    changes.import_water: 2,
    changes.brush: 3,
    changes.add_or_remove_effect: 2,
    changes.send_event: 3,
    changes.step: 2,
}
CHANGES: dict[Move, int] = SLOWLY_SAVED | {
    changes.set_pond: 4,
    changes.drag_slider: 4,
    changes.resize: 1,
    changes.scale_time: 1,
    changes.set_photo: 4,
    changes.add_or_remove_layer: 3,
    changes.put_script: 3,
    changes.reseed: 1,
    changes.restart: 1,
    changes.restore: 3,
    changes.delete: 2,
    changes.put_asset: 4,
    changes.delete_asset: 2,
}
ON_IDLE = CHANGES | {race_for_asset: 4, delete_used_asset: 1, take_snapshot: 3, start_erosion: 2, erode_briefly: 1}
ON_BUSY: dict[Move, int] = {
    cancel: 2,
    delete_busy: 1,
    delete_used_asset: 2,
    changes.put_asset: 1,
    changes.delete_asset: 1,
}
CREATIONS: dict[Move, int] = {changes.create: 6, changes.restore: 2}
ON_ABSENT = CREATIONS | {start_slowly: 1}


def one_of(client: Client, moves: dict[Move, int], id: str) -> Change | None:
    (move,) = client.chance.choices(list(moves), list(moves.values()))
    return move(client, id)


def make_any(client: Client) -> None:
    id = client.chance.choice(SCENES)
    moves = ON_IDLE if id in client.idle_scenes() else ON_BUSY if client.facts(id) else ON_ABSENT
    if change := one_of(client, moves, id):
        client.make(change)


def last_changes(client: Client) -> list[Change]:
    """Some changes to have in flight, which share no scene or asset, so that their order does not matter."""
    chosen: list[Change] = []
    for id in client.chance.sample(SCENES, client.chance.randint(0, 3)):
        if id not in client.starting:
            change = one_of(client, CHANGES if client.facts(id) else CREATIONS, id)
            if change and not any(change.subjects & other.subjects for other in chosen):
                chosen.append(change)
    return chosen
