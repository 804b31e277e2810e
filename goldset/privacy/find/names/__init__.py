"""People's names. Word lists pick the `candidates`, the `model` reads them, and `signs` add up to a `verdict`."""
