"""Reads [mode, arguments mode, expected calls, calls made] cases on stdin, and prints agentevals' verdict on each."""

import json
import sys

from agentevals.trajectory.match import create_trajectory_match_evaluator


def messages(calls):
    functions = ({"name": call["tool"], "arguments": json.dumps(call["params"])} for call in calls)
    return [{"role": "assistant", "content": "", "tool_calls": [{"function": function}]} for function in functions]


def verdict(mode, arguments, path, calls):
    evaluate = create_trajectory_match_evaluator(trajectory_match_mode=mode, tool_args_match_mode=arguments)
    return evaluate(outputs=messages(calls), reference_outputs=messages(path))["score"]


print(json.dumps([verdict(*case) for case in json.load(sys.stdin)]))
