"""A history as the page shows it."""

from goldset.model.draft import ObservedCall
from goldset.model.inputs import Message


def exchanges(history: list[Message]) -> list[Message | ObservedCall]:
    """What was said, with each call joined to the tool message that answers it."""
    items: list[Message | ObservedCall] = []
    unanswered: list[int] = []
    for message in history:
        if message.role != "tool":
            if message.content:
                items.append(message)
            unanswered = list(range(len(items), len(items) + len(message.tool_calls)))
            items += [ObservedCall(tool=call.tool, params=call.params) for call in message.tool_calls]
        elif fitting := [place for place in unanswered if message.tool in (None, items[place].tool)]:
            unanswered.remove(fitting[0])
            items[fitting[0]] = items[fitting[0]].replace(result=message.content)
        else:
            items.append(ObservedCall(tool=message.tool or "tool", result=message.content))
    return items
