"""Who plays the user in a conversation: a model, a function, or the recordings of either."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from threading import Lock
from typing import Any

from judgekit.core.digest import digest
from judgekit.core.errors import CouldNotFinish, InputError, counted, described, quoted, shortened
from judgekit.core.transcript import unfenced
from judgekit.formats.logs.messages import Message
from judgekit.judging.costs import Budget, dollars
from judgekit.judging.settings import JudgeSettings
from judgekit.release import personas
from judgekit.release.cases import User
from judgekit.release.functions import resolve
from judgekit.release.personas import UserTurn
from judgekit.release.recordings import Recording
lazy from judgekit.judging.chat import Chat

USER = "simulated user"
"""Its name in reports, and the start of its turns' `tool` in recordings."""

NOT_SET = "release.yaml names no simulator"


class SimulatorFailed(Exception):
    """The simulated user could not go on. That says nothing about the agent."""


class Simulator:
    """Gives the next turn of any case's user. All the trials of an evaluation share it, and the judges its budget."""

    def __init__(self, settings: JudgeSettings | Callable[..., Any] | None, folder: Path, budget: Budget) -> None:
        self.stopped: CouldNotFinish | None = None
        """What ended its work for good: the cap, a bad key or a spent quota."""
        self._budget, self._requests, self._lock = budget, 0, Lock()
        self._model = settings if isinstance(settings, JudgeSettings) and settings.model else None
        function = settings.function if isinstance(settings, JudgeSettings) else settings
        self._function = resolve(function, folder) if function else None
        self._chat: Chat | None = None

    @property
    def config(self) -> Any:
        """What decides its turns, for the runs' fingerprint."""
        if self._model:
            return self._model.model_dump(
                include={"model", "base_url", "temperature", "effort", "extra"}, exclude_defaults=True
            )
        return self._function and {"function": self._function.name, "code": self._function.code}

    @contextmanager
    def opened(self, *, needed: bool) -> Iterator[None]:
        """Keep the model's connections for a block. If it is `needed`, a missing key is found before any trial."""
        if needed and not (self._model or self._function):
            raise InputError(
                f"A case has a user, and {NOT_SET} to play them.", "Add a line such as: simulator: openai:MODEL"
            )
        try:
            if needed and self._model:
                self._opened(self._model)
            yield
        finally:
            if self._chat:
                self._chat.close()

    def next_turn(self, user: User, messages: list[Message], earlier: Sequence[UserTurn]) -> UserTurn:
        """Return what the user does after these messages. Raise `SimulatorFailed` if that cannot be had."""
        try:
            return personas.as_turn(
                self._by_model(self._model, user, messages, earlier)
                if self._model
                else self._by_function(user, messages)
            )
        except CouldNotFinish as error:
            self.stopped = self.stopped or error
            raise SimulatorFailed(str(error.cause)) from None
        except ValueError as error:
            raise SimulatorFailed(str(error)) from None

    def remarks(self) -> Iterator[str]:
        """Yield what it cost, if a model was asked. That is no part of the agent's cost."""
        if self._requests:
            cost = f", for {dollars(self._budget.spent)}" if self._budget.spent else ""
            yield f"The simulated user took {counted(self._requests, 'request')}{cost}."

    def _by_model(self, model: JudgeSettings, user: User, messages: list[Message], earlier: Sequence[UserTurn]) -> Any:
        prompt = personas.instructions(user), personas.situation(user, messages, earlier)
        reply = self._opened(model).ask(*prompt, personas.reply_schema(user))
        with self._lock:
            self._requests += 1
        if reply.fault:
            raise SimulatorFailed(reply.cause)
        try:
            data = json.loads(unfenced(reply.text))
        except ValueError, RecursionError:
            data = None
        if not isinstance(data, dict):
            raise SimulatorFailed(f"its reply is no JSON object: {quoted(reply.text, 120)}")
        return {"acted": []} | data

    def _by_function(self, user: User, messages: list[Message]) -> Any:
        if self._function is None:
            raise SimulatorFailed(NOT_SET)
        try:
            return self._function.function(user, deepcopy(messages))
        except Exception as error:
            raise SimulatorFailed(f"it raised {described(error)}") from None

    def _opened(self, model: JudgeSettings) -> Chat:
        with self._lock:
            self._chat = self._chat or Chat(model, self._budget)
            return self._chat


def as_asked(case_id: str, trial: int, user: User, messages: Sequence[Message]) -> Recording:
    """Return the key under which a user's turn is recorded. It holds only for this user after these messages."""
    turn = sum(message["role"] == "user" for message in messages) + 1
    last = shortened(messages[-1]["content"], 500) if messages else ""
    arguments = {"after": last, "digest": digest([user.model_dump(mode="json", exclude_defaults=True), messages], 16)}
    return Recording(case_id, f"{USER}, turn {turn}", arguments, trial)
