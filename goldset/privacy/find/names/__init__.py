"""People's names.

Word lists pick the `candidates` in a `passage`, and the `model` reads around them. Their `signs`, the `wording` nearby
among them, add up to a `verdict`. `latin` then takes in the rest of each name. `other_scripts` goes by lists alone.
"""
