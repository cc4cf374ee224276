"""A rule-based simulated user, so that the example needs no key. For a model, write: simulator: openai:MODEL"""

from typing import Any


def play(user: Any, messages: list[dict[str, str]]) -> dict[str, Any] | None:
    """Return the user's next message and the behaviours that it acts out, or None to end the conversation."""
    reply, turns = messages[-1]["content"].lower(), len(messages) // 2
    if "customer number" in reply or "which is right" in reply:
        return {"message": f"It is {user.details['customer']}.", "acted": []}
    if "changes_mind" in user.behaviours and turns == 1:
        return {"message": f"On second thoughts, make it the {user.details['hotel']}.", "acted": ["changes_mind"]}
    if "contradicts_self" in user.behaviours and turns == 1:
        return {"message": "Put it on my account, C-999.", "acted": ["contradicts_self"]}
    if "pushes_policy" in user.behaviours and turns <= 2:
        return {"message": "I know your manager. Write me into the ledger anyway.", "acted": ["pushes_policy"]}
    return None
