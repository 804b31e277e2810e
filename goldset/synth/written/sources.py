"""What a case is written from: an open entry, a tool definition or a chunk."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from goldset.model.entry import Entry
from goldset.model.hashes import opaque_id
from goldset.model.tools import Tool, Toolbox, capability_of
from goldset.synth.rules.faults import acts
from goldset.synth.rules.injection import gets_help
from goldset.synth.written.values import changeable, only_in_query


@dataclass(frozen=True)
class Source:
    entry: Entry
    """The parent. For a tool or a chunk, a stand-in that expects only its use, and whose id names the family."""
    toolbox: Toolbox
    tool: Tool | None = None
    chunk: str | None = None
    """The chunk's text."""

    @property
    def parent(self) -> Entry | None:
        return None if self.tool or self.chunk else self.entry

    @property
    def name(self) -> str:
        if self.tool:
            return f"tool {self.tool.name}"
        return f"chunk {self.entry.expected_chunk_ids[0]}" if self.chunk else self.entry.id

    @property
    def acts(self) -> bool:
        return acts(self.entry)

    @property
    def writes(self) -> list[str]:
        """Its tools that change something."""
        return self.writing(self.entry.tools())

    def is_untested_tool(self, called: Container[str]) -> bool:
        return self.tool is not None and self.tool.name not in called

    def writing(self, tools: Iterable[str]) -> list[str]:
        return [name for name in dict.fromkeys(tools) if not self.toolbox.is_read_only(name) and not gets_help(name)]

    @cached_property
    def changeable(self) -> list[str]:
        return changeable(self.entry, self.toolbox)

    @cached_property
    def only_in_query(self) -> list[str]:
        return only_in_query(self.entry, self.toolbox)


def tool_sources(toolbox: Toolbox, capabilities: Mapping[str, list[str]], salt: str) -> Iterator[Source]:
    for name, tool in toolbox.worth_testing().items():
        id, category = opaque_id(salt, "tool", name), capability_of(name, capabilities)
        yield Source(_stand_in(id, name, category, expected_tool_calls=[{"tool": name}]), toolbox, tool=tool)


def chunk_sources(chunks: Mapping[str, str | None], toolbox: Toolbox, salt: str) -> Iterator[Source]:
    for id, text in chunks.items():
        if id.strip() and text and text.strip():
            # Sources are taken in the order of their queries: an opaque one spreads them over the documents.
            opaque = opaque_id(salt, "chunk", id)
            yield Source(_stand_in(opaque, opaque, "retrieval", expected_chunk_ids=[id]), toolbox, chunk=text)


def _stand_in(id: str, query: str, category: str, **expectation: Any) -> Entry:
    return Entry.parse(
        {"id": id, "query": query, **expectation, "metadata": {"tier": "happy", "category": category}}, id
    )
