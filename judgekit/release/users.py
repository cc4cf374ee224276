"""The user's side of one trial: the case's own turns, and then those of a simulated user."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from judgekit.core.transcript import as_text
from judgekit.formats.logs.messages import Message
from judgekit.release.cases import Case, User
from judgekit.release.conversation import Exchange, as_the_user_sees
from judgekit.release.personas import PERSONA, UserTurn, left_undone, too_easy
from judgekit.release.simulator import SimulatorFailed

NextTurn = Callable[[User, list[Message], Sequence[UserTurn]], UserTurn]


class UserSide:
    """Gives a trial its requests, and says afterwards how the conversation went."""

    def __init__(self, case: Case, next_turn: NextTurn) -> None:
        self._case, self._next_turn = case, next_turn
        self._sent: list[UserTurn] = []
        self.capped = False
        """The user had more to say when `max_turns` was reached."""
        self._left = False

    def requests(self, exchanges: Sequence[Exchange]) -> Iterator[Any]:
        """Yield each turn of the user's. The caller adds to `exchanges` before it takes the next.

        Raises:
            SimulatorFailed: The simulated user could not go on.
        """
        case = self._case
        yield from case.script[: case.most_turns]
        self.capped = len(case.script) > case.most_turns
        while case.user and not self._left and not self.capped:
            turn = self._next_turn(case.user, as_the_user_sees(exchanges), self._sent)
            if not (exchanges or turn.message):
                raise SimulatorFailed("it ended the conversation before it began")
            if turn.message and len(exchanges) < case.most_turns:
                self._sent.append(turn)
                yield turn.message
            else:
                self.capped = not turn.done
            self._left = turn.done

    def facts(self, exchanges: Sequence[Exchange]) -> dict[str, Any]:
        """Return what the run's record says of its simulated user, if that saw the conversation through."""
        user = self._case.user
        if not (user and (self._left or self.capped)):
            return {}
        written = [as_text(each.request) for each in exchanges]
        undone = left_undone(user, self._sent, written)
        easy = list(too_easy(user, undone, self._sent, written))
        # A persona may be a mere manner, which the outcome does not depend on, so it counts only if nothing was said.
        missed = [name for name in undone if name != PERSONA or not self._sent]
        return {"too_easy": easy, "user_left_early": self._left and bool(missed), "out_of_turns": self.capped}
