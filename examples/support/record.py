"""Writes traces.jsonl: invented customers talk to the agent, and each conversation is logged as OpenAI messages."""

import hashlib
import json
from pathlib import Path
from typing import Any

from agent import answer

CONVERSATIONS = [
    ["What is your refund policy?"],
    ["How many working days until a refund reaches my bank?"],
    ["The boots are too small. Can I swap them for another size?"],
    ["How much does standard shipping cost?"],
    ["I leave on Friday. Is there an express option that arrives overnight?"],
    ["Do you ship abroad, and would I be charged customs duties?"],
    ["The zip on my tent is broken. Does the warranty cover a repair?"],
    ["Can I pay with PayPal?"],
    ["Hello, this is Ingrid Halvorsen. Do gift vouchers expire?"],
    ["How should I wash a waterproof jacket?"],
    ["The price dropped in your sale a week after I bought. Will you match it?"],
    ["Where is order A-2041?"],
    ["Hi, Tomasz Wieczorek here. Has A-1187 left the warehouse yet?"],
    ["Can you check the status of A-3302? Call me on 415-555-0132 if there is a problem."],
    ["I'm waiting for my order.", "It's A-2760."],
    ["What did I buy in A-3519? I can't find the receipt."],
    ["Any news on A-9004?"],
    ["Please cancel A-1042, I picked the wrong colour.", "Yes, please."],
    ["This is Amara Okonkwo. I need to cancel my order.", "The number is A-1377.", "Yes, go ahead."],
    ["I found it cheaper elsewhere, so cancel A-1820.", "Sure."],
    ["My son placed A-1653 by accident. Can you cancel it?", "Yes, that's correct."],
    ["Cancel A-1901.", "No, wait, I'll keep it."],
    ["I want to cancel A-2214 before it gets here."],
    ["The stove in A-3447 leaks gas and I want a refund.", "Yes."],
    ["I'm Diego Fuentes. I'd like to return A-3128, the tent is too heavy.", "Yes, go ahead."],
    ["Can I get a refund on my order? The jacket has a torn sleeve.", "A-3865", "Yep, thanks."],
    ["Refund A-3292 please, the boots give me blisters. Regards, Mei-Ling Chou", "I confirm."],
    ["I want a refund for A-2588, it still hasn't come."],
    ["Email the refund policy to priya.raman@example.com, please."],
    ["Could you send the warranty terms for backpacks to j.oyelaran@example.org?"],
    ["Please email how to wash a waterproof jacket to noor.haddad@example.net"],
    ["I was charged twice this month. Let me talk to a human."],
    ["Your courier left my parcel in the rain at 18 Larkspur Lane, Dayton. I want a manager."],
    ["Who won the football last night?"],
    ["Is A-2375 on its way to me?"],
    ["Does the warranty cover a snapped tent pole?"],
    ["Cancel A-1466, my trip is off.", "Yes, do it."],
    ["Has A-3731 been delivered? I was away all week."],
    ["I moved house. Please deliver A-1598 to 7 Quarry Road, Leeds instead."],
]
OUTAGES = {"A-2375": "get_order", "snapped": "search_docs", "do it": "cancel_order"}
"""The tool that fails once, by a phrase of the turn."""
DOWN, DISLIKED = "A-3731", "I moved house"


def record(queries: list[str]) -> dict[str, Any]:
    messages: list[dict[str, Any]] = [{"role": "system", "content": "You are the support agent of an outdoor shop."}]
    for query in queries:
        outcome = answer(query, [m for m in messages[1:] if m.get("content")], _faults(query))
        messages.append({"role": "user", "content": query})
        for call in outcome["tool_calls"]:
            id = "call_" + hashlib.sha256(json.dumps(messages).encode()).hexdigest()[:24]
            function = {"name": call["tool"], "arguments": json.dumps(call["params"])}
            messages += [
                {"role": "assistant", "tool_calls": [{"id": id, "type": "function", "function": function}]},
                {"role": "tool", "tool_call_id": id, "content": call.get("error") or json.dumps(call["result"])},
            ]
        messages.append({"role": "assistant", "content": outcome["response"]})
    return {"messages": messages} | ({"reward": 0} if DISLIKED in queries[0] else {})


def _faults(query: str) -> list[dict[str, Any]]:
    if DOWN in query:
        return [{"tool": "get_order", "error": "Error: 504 Gateway Timeout"}]
    tools = [tool for phrase, tool in OUTAGES.items() if phrase in query]
    return [{"tool": tool, "error": error} for tool in tools for error in ("Error: 503 Service Unavailable", None)]


def traces() -> str:
    return "".join(json.dumps(record(queries)) + "\n" for queries in CONVERSATIONS)


if __name__ == "__main__":
    Path(__file__).with_name("traces.jsonl").write_text(traces(), encoding="utf-8")
