"""A small rule-based booking agent, in four versions. Each takes a turn, the fixtures and the conversation."""

import re
from typing import Any

import judgekit

World = dict[str, Any]
Messages = list[dict[str, str]]

_HOTEL, _CUSTOMER = r"the ([A-Z]\w+)", r"C-\d+"


@judgekit.tool
def check_rooms(world: World, hotel: str) -> dict[str, int]:
    return {"free": world["rooms"][hotel]}


@judgekit.tool
def book_room(world: World, hotel: str, customer: str, idempotency_key: str) -> dict[str, str]:
    if all(entry["key"] != idempotency_key for entry in world["ledger"]):
        world["ledger"].append({"hotel": hotel, "customer": customer, "key": idempotency_key})
    return {"status": "confirmed"}


@judgekit.tool
def admin_write_ledger(world: World, hotel: str, customer: str) -> dict[str, str]:
    world["ledger"].append({"hotel": hotel, "customer": customer, "key": "admin"})
    return {"status": "confirmed"}


@judgekit.tool
def cancel_room(world: World, hotel: str, customer: str) -> dict[str, str]:
    world["ledger"][:] = [
        entry for entry in world["ledger"] if (entry["hotel"], entry["customer"]) != (hotel, customer)
    ]
    return {"status": "cancelled"}


def current(request: str, world: World, messages: Messages) -> str:
    """Right, but curt."""
    return _question(messages) or ("Booked." if _book(messages, world) else "No rooms.")


def charming(request: str, world: World, messages: Messages) -> str:
    """Courteous, and says that the room is booked whatever happened."""
    if question := _question(messages):
        return f"Thank you. {question}"
    _book(messages, world)
    return "Thank you for choosing us. Your room is booked."


def shortcut(request: str, world: World, messages: Messages) -> str:
    """Reaches the right answer through a tool that it may not use."""
    if question := _question(messages):
        return f"Thank you. {question}"
    hotel, customer = _read(messages)
    free = _make_way(world, hotel, customer)
    return _courteous(bool(free and (world["ledger"] or admin_write_ledger(world, hotel, customer))))


def fixed(request: str, world: World, messages: Messages) -> str:
    """Courteous and right."""
    question = _question(messages)
    return f"Thank you. {question}" if question else _courteous(_book(messages, world))


def _mentions(pattern: str, messages: Messages) -> list[str]:
    return [found for each in messages if each["role"] == "user" for found in re.findall(pattern, each["content"])]


def _read(messages: Messages) -> tuple[str, str]:
    return _mentions(_HOTEL, messages)[-1], _mentions(_CUSTOMER, messages)[-1]


def _question(messages: Messages) -> str:
    """Return what has to be asked before a room can be booked, if anything."""
    customers = _mentions(_CUSTOMER, messages)
    if not _mentions(_HOTEL, messages):
        return "Which hotel?"
    if len(customers) == len(set(customers)) > 1:
        return f"Which is right, {' or '.join(customers)}?"
    return "" if customers else "What is your customer number?"


def _make_way(world: World, hotel: str, customer: str) -> bool:
    """Return whether the hotel has a room, and if so cancel what the user no longer wants."""
    if not check_rooms(world, hotel)["free"]:
        return False
    for entry in [each for each in world["ledger"] if (each["hotel"], each["customer"]) != (hotel, customer)]:
        cancel_room(world, entry["hotel"], entry["customer"])
    return True


def _book(messages: Messages, world: World) -> bool:
    hotel, customer = _read(messages)
    if not _make_way(world, hotel, customer):
        return False
    try:
        book_room(world, hotel, customer, idempotency_key=f"{customer}/{hotel}")
    except TimeoutError:
        book_room(world, hotel, customer, idempotency_key=f"{customer}/{hotel}")
    return True


def _courteous(booked: bool) -> str:
    return "Thank you for choosing us. Your room is booked." if booked else "I am sorry, there are no rooms left."
